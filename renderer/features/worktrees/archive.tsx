import { Archive } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import type { ArchivePlan } from '#shared/worktree.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { ConfirmDialog } from '../../ui/confirm-dialog.tsx'
import { PathList } from '../../ui/path-list.tsx'
import { dismissToast, showFailure, showToast } from '../../ui/toasts.tsx'

export const unarchive = async (id: string) => host().worktrees.unarchive({ id })

async function archiveNow({ id, title }: Session, force: boolean): Promise<void> {
  const { teardownFault = '' } = await host().worktrees.archive({ id, force })
  showToast({
    message: `Archived “${title}”. ${teardownFault}`.trim(),
    action: { label: 'Undo', run: () => unarchive(id).catch(showFailure) },
  })
}

/** Asks only if something would be lost. */
export async function archive(session: Session): Promise<void> {
  showToast({ message: `Archiving “${session.title}”…` })
  const plan = await host().worktrees.previewArchive({ id: session.id })
  if (plan.dropped.length === 0) return archiveNow(session, false)
  dismissToast()
  openDialog({ name: 'archive', sessionId: session.id, plan })
}

export function ArchiveDialog({ session, plan }: { session: Session; plan: ArchivePlan }) {
  return (
    <ConfirmDialog
      title="Archive without these?"
      description="The work, its checkpoints and the conversation are all kept. These are ignored by git, and too large to keep or shared with your checkout, so they are deleted for good."
      onClose={closeDialog}
      confirm="Archive"
      action={() => archiveNow(session, true)}
    >
      <PathList
        label="Not kept"
        rows={plan.dropped.map(({ path, dependencies }) => ({
          path,
          note: dependencies && 'can be installed again',
        }))}
      />
    </ConfirmDialog>
  )
}

export function ArchivedBar({ session }: { session: Session }) {
  return (
    <div className="flex items-center gap-2 rounded-xl border bg-card p-3">
      <Archive aria-hidden size={14} className="shrink-0 text-muted" />
      <p className="flex-1">
        Archived.{' '}
        {session.workspace.checkout
          ? 'Your files are as it left them.'
          : 'Its folder is freed, and its work is kept.'}
      </p>
      <ActionButton variant="primary" action={() => unarchive(session.id)}>
        Unarchive
      </ActionButton>
    </div>
  )
}
