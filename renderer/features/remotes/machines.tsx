import type { RemoteStatus } from '#shared/contract/host.ts'
import { listed } from '#shared/words.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host, useRemotes } from '../../state/host-state.ts'
import { pickMachine } from '../../state/machine.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { WithCode } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { ReconnectButton } from './machine-status.tsx'

function describe({ state, problem, overview }: RemoteStatus): string {
  const repositories = listed(overview?.repositories.map(({ name }) => name) ?? [])
  if (state === 'connected') return `Connected · ${repositories || 'no repository yet'}`
  return state === 'connecting' ? 'Connecting…' : (problem?.message ?? '')
}

async function remove({ name, command }: RemoteStatus): Promise<void> {
  await host().remotes.remove({ name })
  showToast({
    message: `Removed ${name} from the board. Its sessions stay there, and its agents go on.`,
    action: { label: 'Add it again', run: () => host().remotes.add({ name, command }).catch(showFailure) },
  })
}

export function MachineList() {
  const remotes = useRemotes()
  return (
    <Section
      title="Machines"
      action={<Button onClick={() => openDialog({ name: 'add-machine' })}>Add a machine</Button>}
    >
      {remotes.map((remote) => (
        <Entry key={remote.name} title={remote.name} detail={<WithCode>{describe(remote)}</WithCode>}>
          {remote.problem && <ReconnectButton remote={remote} />}
          <ActionButton action={() => remove(remote)}>Remove</ActionButton>
        </Entry>
      ))}
      {remotes.length === 0 && (
        <Entry
          title="Only this computer"
          detail="Add one that you reach with ssh, and its sessions share the board."
        />
      )}
    </Section>
  )
}

export function AddMachineDialog() {
  const [name, setName] = useDraft('machine.name')
  const [command, setCommand] = useDraft('machine.command')
  const { busy, problem, run } = useAction()
  async function add() {
    const added = await host().remotes.add({ name: name.trim(), command })
    setName('')
    setCommand('')
    closeDialog()
    // Its models and repositories are what the user needs next.
    navigate(links.settings)
    pickMachine(added.name)
  }
  return (
    <FormDialog
      title="Add a machine"
      description="Coppice connects with your own ssh and its config. Agents there keep working while this computer sleeps."
      onClose={closeDialog}
      onSubmit={() => run(add)}
      submit={{ label: 'Connect', busy }}
    >
      <Field label="SSH name" placeholder="devbox" value={name} onChange={setName} autoFocus />
      <Field
        label="Command"
        placeholder="coppice"
        hint="Coppice must be installed there. Fill this in only if your login shell does not find it."
        value={command}
        onChange={setCommand}
      />
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
