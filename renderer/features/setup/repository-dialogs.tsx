import { useEffect, useRef, useState } from 'react'
import type { Repository } from '#shared/contract/repositories.ts'
import { isRepositoryUrl } from '#shared/contract/repositories.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host, hostOn, useEveryRepository, useMachine } from '../../state/host-state.ts'
import { shell } from '../../state/shell.ts'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { MachinePicker } from '../remotes/machine-picker.tsx'
import { Transfers } from '../status/transfers.tsx'
import { chooseRepository, openFolder } from './choose-repository.ts'
import { useNeeds } from './needs.tsx'

export function AddRepositoryDialog() {
  const [path, setPath] = useDraft('repository.path')
  const [machine, setMachine] = useState(useMachine())
  const { busy, problem, run } = useAction()
  const [into, setInto] = useState('')
  const clones = isRepositoryUrl(path)
  const cloning = useRef<AbortController>(undefined)
  useEffect(() => () => cloning.current?.abort(), [])
  const open = (folder: string) => openFolder(folder, machine).then(() => setPath(''))
  async function clone() {
    cloning.current = new AbortController()
    const repository = await hostOn(machine).repositories.clone(
      { url: path, path: into.trim() || undefined },
      cloning.current,
    )
    setPath('')
    chooseRepository(repository)
  }
  async function browse() {
    const picked = await shell?.pickFolder()
    if (!picked) return
    setPath(picked)
    await open(picked)
  }
  return (
    <FormDialog
      title="Add a repository"
      description="Agents work in worktrees of their own. Your checkout, index and stash stay as they are."
      onClose={closeDialog}
      onSubmit={() => run(clones ? clone : () => open(path))}
      submit={{ label: clones ? 'Clone and add' : 'Add repository', busy }}
    >
      <Field
        label="Folder"
        placeholder="~/code/my-project"
        hint="Or paste an address, such as https://github.com/owner/name, to clone it."
        value={path}
        onChange={setPath}
        autoFocus
        beside={shell && !machine && <Button onClick={() => run(browse)}>Browse…</Button>}
      />
      {clones && (
        <Field
          label="Clone into"
          placeholder="Beside your other repositories"
          value={into}
          onChange={setInto}
        />
      )}
      {busy && <Transfers className="block text-xs text-muted" />}
      <MachinePicker machine={machine} onChange={setMachine} />
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}

export function TrustDialog({ repository }: { repository: Repository }) {
  const { busy, problem, run } = useAction()
  const machine = useEveryRepository().find(({ id }) => id === repository.id)?.machine
  const needs = useNeeds(repository.id)
  async function trust() {
    await needs.save()
    chooseRepository(await host().repositories.setTrust({ repositoryId: repository.id, trusted: true }))
  }
  return (
    <FormDialog
      wide={needs.wide}
      title={`Trust ${repository.name}${machine ? ` on ${machine}` : ''}?`}
      description="Agents can start only in a repository that you trust."
      onClose={closeDialog}
      onSubmit={() => run(trust)}
      actions={
        <>
          <Button onClick={closeDialog}>Not now</Button>
          <Button type="submit" variant="primary" busy={busy}>
            Trust repository
          </Button>
        </>
      }
    >
      <CodeBlock>{repository.path}</CodeBlock>
      <ul className="list-disc space-y-1 pl-5">
        {repository.plain && (
          <li>
            It has no git commits, so agents work in the folder itself. You can review and undo their changes.
          </li>
        )}
        <li>What agents read in it is sent to the model that you choose.</li>
        <li>Its code, tests and git hooks run in a sandbox.</li>
        <li>Its git configuration and filters run as you, outside the sandbox.</li>
        <li>Its .vscode/settings.json counts, and can approve commands or loosen the sandbox.</li>
      </ul>
      {needs.fields}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
