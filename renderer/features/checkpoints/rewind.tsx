import { History } from 'lucide-react'
import type { RestorePart, RestoreStep } from '#shared/checkpoint.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { showToast } from '../../ui/toasts.tsx'
import { returnMessages } from '../composer/return-messages.ts'

const partNames = { both: 'Files and conversation', files: 'Files', conversation: 'Conversation' }

export function reportRestore(verb: string, part: RestorePart, steps: RestoreStep[]): void {
  const kept = steps.filter(({ action }) => action === 'keep')
  const what = [
    part !== 'files' && 'the conversation',
    part !== 'conversation' && count(steps.length - kept.length, 'file'),
  ]
  const leftAlone = kept[0]
    ? ` Left ${kept.length === 1 ? kept[0].path : count(kept.length, 'file')} alone, which no checkpoint covers.`
    : ''
  showToast({ message: `${verb} ${what.filter(Boolean).join(' and ')}.${leftAlone}` })
}

/** The message that followed the checkpoint waits in the fork's composer. */
export async function fork(id: string, checkpointId: string): Promise<void> {
  const { sent } = await host().checkpoints.takenBack({ id, checkpointId })
  const forked = await host().checkpoints.fork({ id, checkpointId })
  navigate(links.session(forked.id))
  if (sent) await returnMessages(id, [sent], forked.id)
}

export async function redo({ id, workspace: { redo: stack } }: Session): Promise<void> {
  reportRestore('Brought back', stack.at(-1)?.part ?? 'both', await host().checkpoints.redo({ id }))
}

export function RedoBar({ session }: { session: Session }) {
  const target = session.workspace.gitDir ? session.workspace.redo.at(-1) : undefined
  /** Asks only if it would take back something that was done since the restore. */
  async function redoOrAsk() {
    if (!target) return
    const plan = await host().checkpoints.preview({ id: session.id, checkpointId: target.checkpointId })
    if (target.part !== 'conversation' && plan.steps.some(({ by }) => by.length > 0))
      openDialog({ name: 'redo', sessionId: session.id, plan })
    else await redo(session)
  }
  useCommands([target && { title: 'Redo: undo the last restore', run: redoOrAsk }])
  if (!target) return null
  return (
    <div className="flex items-center gap-2 rounded-lg border bg-card py-1.5 pr-1.5 pl-3 text-xs">
      <History aria-hidden size={13} className="shrink-0 text-muted" />
      <p className="flex-1">{partNames[target.part]} restored to a checkpoint.</p>
      <ActionButton action={redoOrAsk}>Redo</ActionButton>
    </div>
  )
}
