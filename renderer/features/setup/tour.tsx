import { Footprints } from 'lucide-react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Session } from '#shared/session.ts'
import { TOUR_MODEL } from '#shared/tour.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'

export async function startTour(): Promise<void> {
  await host().host.startTour()
  navigate(links.board)
}

export const isScripted = ({ chat }: Session) =>
  chat.model === TOUR_MODEL && capabilitiesOf(chat.target).chatModel

export function ScriptedBadge({ session }: { session: Session }) {
  if (!isScripted(session)) return null
  return <Badge title="What it says is written in advance. What it does is real.">Scripted model</Badge>
}

export function TourBar({ onSetUp }: { onSetUp?(): void }) {
  return (
    <section aria-label="Tour" className="flex items-center gap-3 rounded-xl border bg-card px-5 py-4">
      <Footprints aria-hidden size={18} className="shrink-0 text-accent" />
      <div className="min-w-0 flex-1">
        <h2 className="font-semibold">The tour uses a scripted model</h2>
        <p className="text-xs text-muted">
          Its worktrees, sandbox, review and checkpoints are the real ones. Open each session: it says what to
          try.
        </p>
      </div>
      <Button onClick={() => openDialog({ name: 'end-tour' })}>End the tour</Button>
      {onSetUp && (
        <Button variant="primary" onClick={onSetUp}>
          Set up my own
        </Button>
      )}
    </section>
  )
}

export function EndTourDialog() {
  return (
    <ConfirmDialog
      title="End the tour?"
      description="The sample repository is deleted, with every session in it. You can take the tour again from the command palette."
      confirm="End the tour"
      danger
      action={() => host().host.endTour()}
      onClose={closeDialog}
    />
  )
}
