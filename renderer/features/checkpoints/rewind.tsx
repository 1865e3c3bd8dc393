import { History } from 'lucide-react'
import type { RestoreStep } from '#shared/checkpoint.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { showToast } from '../../ui/toasts.tsx'

function report(what: string, steps: RestoreStep[]): void {
  const kept = steps.filter(({ action }) => action === 'keep')
  const leftAlone = kept[0]
    ? ` Left ${kept.length === 1 ? kept[0].path : count(kept.length, 'file')} alone, which no checkpoint covers.`
    : ''
  showToast({
    message: `${what} the conversation and ${count(steps.length - kept.length, 'file')}.${leftAlone}`,
  })
}

export async function restore(id: string, checkpointId: string): Promise<void> {
  report('Restored', await host().checkpoints.restore({ id, checkpointId }))
}

export function RedoBar({ session }: { session: Session }) {
  const canRedo = session.redo.length > 0
  const redo = async () => report('Brought back', await host().checkpoints.redo({ id: session.id }))
  useCommands([canRedo && { title: 'Redo: undo the last restore', run: redo }])
  if (!canRedo) return null
  return (
    <div className="flex items-center gap-2 rounded-lg border bg-card py-1.5 pr-1.5 pl-3 text-xs">
      <History aria-hidden size={13} className="shrink-0 text-muted" />
      <p className="flex-1">Restored to a checkpoint. Effects outside the worktree were not undone.</p>
      <ActionButton action={redo}>Redo</ActionButton>
    </div>
  )
}
