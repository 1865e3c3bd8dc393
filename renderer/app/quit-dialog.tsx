import { useEffect, useState } from 'react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { ShellBridge } from '#shared/shell-bridge.ts'
import { isActive } from '#shared/task.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../state/dialogs.ts'
import { hostOn, useHost } from '../state/host-state.ts'
import { shell } from '../state/shell.ts'
import { Button } from '../ui/button.tsx'
import { ConfirmDialog } from '../ui/confirm-dialog.tsx'
import { FormDialog } from '../ui/dialog.tsx'
import { ProblemNote } from '../ui/problem-note.tsx'
import { useAction } from '../ui/use-action.ts'

/** It stands apart from the other dialogs, so that cancelling returns to one that is half filled in. */
export function QuitDialog({ shell }: { shell: ShellBridge }) {
  const working = useHost(({ sessions = {}, connection }) =>
    connection
      ? Object.values(sessions).filter(
          (one) => isActive(one) && !one.machine && !capabilitiesOf(one.chat.target).remote,
        ).length
      : 0,
  )
  const [isAsking, setAsking] = useState(false)
  const { busy, problem, run } = useAction()
  const isHeld = working > 0 && !isAsking
  useEffect(() => void shell.holdQuit(isHeld), [shell, isHeld])
  useEffect(() => shell.onRequest((request) => request === 'ask-to-quit' && setAsking(true)), [shell])
  if (!isAsking) return null

  const quit = () => shell.holdQuit(false).then(shell.quit)
  const stopAndQuit = () => hostOn(undefined).host.shutdown().then(quit)
  return (
    <FormDialog
      title={`Quit with ${count(working, 'session')} under way?`}
      description="Agents can go on without the window. One that needs you waits until you are back."
      submit={{ label: 'Quit and keep working', autoFocus: true }}
      actions={
        <Button busy={busy} onClick={() => run(stopAndQuit)} className="mr-auto">
          Stop them and quit
        </Button>
      }
      onSubmit={quit}
      onClose={() => setAsking(false)}
    >
      <p className="text-muted">
        If you stop them, automations wait too, and you can resume each session later.
      </p>
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}

export function ShutDownDialog() {
  async function shutDown() {
    await hostOn(undefined).host.shutdown()
    await shell?.holdQuit(false)
    await shell?.quit()
  }
  return (
    <ConfirmDialog
      title="Shut Coppice down?"
      description="Agents, terminals and automations on this machine stop, and you can resume each session later. When you start Coppice again, it reads your environment afresh."
      confirm="Shut down"
      action={shutDown}
      onClose={closeDialog}
    />
  )
}
