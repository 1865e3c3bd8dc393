import { useState } from 'react'
import type { Session } from '#shared/session.ts'
import type { Target } from '#shared/target.ts'
import { HOST_TERMINALS, type TerminalInfo } from '#shared/terminal.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host, useMachine, useSessions } from '../../state/host-state.ts'
import { Button } from '../../ui/button.tsx'
import { CodeBlock } from '../../ui/code.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { useAction } from '../../ui/use-action.ts'
import { actOnEach } from '../board/bulk-actions.ts'
import { useFormDraft } from '../drafts/use-form-draft.ts'
import { retry } from '../status/recovery.tsx'
import { TerminalScreen } from '../terminal/terminal-screen.tsx'
import { useHostTerminal } from '../terminal/use-terminals.ts'

interface RunDialogProps {
  title: string
  description: string
  shown?: string
  action: string
  start(): Promise<TerminalInfo>
  /** The sessions that have failed for want of this. They are tried again afterwards. */
  waiting: Session[]
  proceed?(): unknown
}

/** Runs one command in a terminal of its own, where it can be watched and typed into. */
function RunDialog({ title, description, shown, action, start, waiting, proceed }: RunDialogProps) {
  const [terminalId, setTerminalId] = useState<string>()
  const { busy, problem, run } = useAction()
  const terminal = useHostTerminal(terminalId)
  const succeeded = terminal?.exitCode === 0
  const submit = async () => {
    if (!succeeded) return setTerminalId((await start()).id)
    await actOnEach(waiting, (id) => retry({ id }))
    await proceed?.()
    closeDialog()
  }
  const done = waiting[0] ? `Retry ${count(waiting.length, 'session')}` : 'Done'
  const close = () => {
    if (terminalId && terminal?.running) void host().terminals.close({ id: HOST_TERMINALS, terminalId })
    closeDialog()
  }
  return (
    <FormDialog
      wide
      title={title}
      description={description}
      onClose={close}
      onSubmit={() => run(submit)}
      actions={
        <>
          {!succeeded && <Button onClick={close}>Cancel</Button>}
          <Button type="submit" variant="primary" busy={busy || terminal?.running}>
            {succeeded ? done : terminal && !terminal.running ? 'Try again' : action}
          </Button>
        </>
      }
    >
      {shown && <CodeBlock whole>{shown}</CodeBlock>}
      {terminalId && (
        <div className="h-72 overflow-hidden rounded-md border">
          <TerminalScreen key={terminalId} id={HOST_TERMINALS} terminalId={terminalId} focusRequest={1} />
        </div>
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}

function useFailedWith(code: string, { id }: Target): Session[] {
  const machine = useMachine()
  return useSessions().filter(
    (session) => session.machine === machine && session.chat.target === id && session.problem?.code === code,
  )
}

export function InstallAgentDialog({ target, proceed }: { target: Target; proceed?(): unknown }) {
  return (
    <RunDialog
      title={`Install ${target.name}`}
      description="npm downloads this package, a few hundred megabytes, into Coppice's data folder. It comes under its maker's licence. You sign in to it next, unless you have set its API key."
      shown={target.package}
      action="Install"
      start={() => host().targets.install({ target: target.id })}
      waiting={useFailedWith('agent-missing', target)}
      proceed={proceed}
    />
  )
}

export function SignInDialog({ target }: { target: Target }) {
  return (
    <RunDialog
      title={`Sign in to ${target.name}`}
      description={`Sign in once for all of Coppice's sessions. The login of your own ${target.name} stays as it is. Follow what the terminal says, and quit the program if it stays open.`}
      shown={`coppice login ${target.id}`}
      action="Sign in"
      start={() => host().targets.signIn({ target: target.id })}
      waiting={useFailedWith('agent-login', target)}
    />
  )
}

export function AddAgentDialog({ proceed }: { proceed?(target: string): unknown }) {
  const { edits, change, clear, discard } = useFormDraft<{ target: string; commandLine: string }>('add-agent')
  const { target = '', commandLine = '' } = edits
  const { busy, problem, run } = useAction()
  async function add() {
    await host().targets.add({ target: target.trim(), commandLine })
    clear()
    closeDialog()
    await proceed?.(target.trim())
  }
  return (
    <FormDialog
      title="Add an agent"
      description="Any program that speaks the Agent Client Protocol on its standard input and output."
      onClose={closeDialog}
      onDiscard={discard}
      onSubmit={() => run(add)}
      submit={{ label: 'Add', busy }}
    >
      <Field label="Name" value={target} onChange={(next) => change({ target: next })} placeholder="goose" />
      <Field
        label="Command line"
        value={commandLine}
        onChange={(next) => change({ commandLine: next })}
        placeholder="goose acp"
        className="font-mono"
        hint="It runs in the sandbox, and asks for each host. Name its login files and keys in its entry of coppice.targets, under Settings."
      />
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
