import { Check, FolderGit2 } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { needsDelivery, type Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useEveryRepository, useParts } from '../../state/host-state.ts'
import { focusReview } from '../../state/key-focus.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import { ActionMenu } from '../../ui/action-menu.tsx'
import { Button } from '../../ui/button.tsx'
import { DiffStat } from '../../ui/code.tsx'
import { updateFromBase } from '../collisions/collision-notes.tsx'
import { tryOutAction } from '../worktrees/try-out.tsx'
/** The repository whose files are shown. */
export function useShownPart(session: Session): Session {
  const { part } = useWorkView(session.id)
  const parts = useParts(session)
  return parts.find(({ id }) => id === part) ?? parts.find((one) => one.workspace.changes?.files) ?? session
}

export function PartTabs({ session, shown }: { session: Session; shown: Session }) {
  const [parts, repositories] = [useParts(session), useEveryRepository()]
  const nameOf = ({ workspace }: Session) =>
    repositories.find(({ id }) => id === workspace.repositoryId)?.name
  const show = ({ id }: Session) => setWorkView(session.id, { part: id })
  const next = parts[(parts.findIndex(({ id }) => id === shown.id) + 1) % parts.length] as Session
  useCommands([
    {
      title: `Show the next repository: ${nameOf(next)}`,
      keys: 'Shift+J',
      inReview: true,
      run: () => show(next),
    },
  ])
  // Review goes on in the next repository once this one's last hunk is decided.
  const waiting = parts.find(({ workspace }) => workspace.changes?.pendingHunks)
  const pending = shown.workspace.changes?.pendingHunks
  const { part: picked } = useWorkView(session.id)
  useEffect(() => {
    // Once there is something to read, the agent's later changes elsewhere must not take its place.
    if (!picked && shown.workspace.changes?.files) show(shown)
  })
  const last = useRef({ id: shown.id, pending })
  useEffect(() => {
    const isJustDone = last.current.id === shown.id && last.current.pending && !pending
    last.current = { id: shown.id, pending }
    if (!isJustDone || !waiting) return
    show(waiting)
    requestAnimationFrame(focusReview)
  })
  return (
    <nav
      aria-label="Repositories"
      className="flex h-9 shrink-0 items-center gap-0.5 overflow-x-auto border-b px-2 [scrollbar-width:none]"
    >
      {parts.map((part) => {
        const { changes } = part.workspace
        return (
          <Button
            key={part.id}
            variant="quiet"
            aria-current={part.id === shown.id}
            className="aria-[current=true]:bg-selected aria-[current=true]:text-ink"
            onClick={() => show(part)}
          >
            <FolderGit2 aria-hidden size={13} />
            {nameOf(part)} {changes?.files ? <DiffStat {...changes} /> : null}
            {changes?.files && !changes.pendingHunks ? (
              <Check role="img" aria-label="All reviewed" size={12} className="text-accent" />
            ) : null}
          </Button>
        )
      })}
      <span className="flex-1" />
      {needsDelivery(shown) && (
        <ActionMenu
          label={`More on ${nameOf(shown)}`}
          groups={[
            [
              {
                title: `Pull request for ${nameOf(shown)} alone…`,
                run: () => openDialog({ name: 'pull-request', sessionId: shown.id }),
              },
              {
                title: `Merge into ${shown.workspace.baseRef}…`,
                run: () => openDialog({ name: 'merge', sessionId: shown.id }),
              },
              { title: `Update from ${shown.workspace.baseRef}`, run: () => updateFromBase(shown) },
              tryOutAction(shown),
            ],
          ]}
        />
      )}
    </nav>
  )
}
