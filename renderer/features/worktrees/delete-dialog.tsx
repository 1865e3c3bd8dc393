import type { Session } from '#shared/session.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { links, navigate, useRoute } from '../../state/route.ts'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { FormDialog } from '../../ui/dialog.tsx'
import { PathList } from '../../ui/path-list.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { Waiting } from '../../ui/waiting.tsx'
import { archive } from './archive.tsx'

export function DeleteDialog({ session }: { session: Session }) {
  const { id, title, status } = session
  const { branch, baseRef } = session.workspace
  const isShown = useRoute().sessionId === id
  const check = useHostQuery((api) => api.worktrees.previewDelete.queryOptions({ input: { id } }))
  // Work that cannot be looked at may be anything.
  const { unmerged, irreplaceable } = check.data ?? {
    unmerged: check.problem !== undefined,
    irreplaceable: [],
  }
  const loses = unmerged || irreplaceable.length > 0
  const { busy, problem, run } = useAction(check.reload)
  const submit = () =>
    run(async () => {
      await host().worktrees.delete({ id, force: loses })
      closeDialog()
      if (isShown) navigate(links.board)
      showToast({ message: `Deleted “${title}”.` })
    })
  function archiveInstead() {
    closeDialog()
    archive(session).catch(showFailure)
  }
  return (
    <FormDialog
      title={`Delete “${title}”?`}
      description={`This removes its worktree, the local branch ${branch}, its checkpoints and its conversation. It cannot be undone.`}
      onClose={closeDialog}
      onSubmit={submit}
      actions={
        <>
          <Button autoFocus onClick={closeDialog}>
            Cancel
          </Button>
          {loses && status !== 'archived' && <Button onClick={archiveInstead}>Archive instead</Button>}
          <Button type="submit" variant="danger" busy={busy} disabled={check.loading}>
            {unmerged ? 'Delete unmerged work' : 'Delete'}
          </Button>
        </>
      }
    >
      {check.loading ? (
        <Waiting>Looking for unmerged work</Waiting>
      ) : unmerged ? (
        <Caution>This session has work that is not in {baseRef}.</Caution>
      ) : (
        <p className="text-xs text-muted">It has no work that {baseRef} lacks.</p>
      )}
      {irreplaceable.length > 0 && (
        <>
          <Caution>No commit holds these, and no build makes them again.</Caution>
          <PathList label="Lost for good" rows={irreplaceable.map((path) => ({ path }))} />
        </>
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
