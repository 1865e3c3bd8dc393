import { ChevronLeft, ChevronRight, ListChecks } from 'lucide-react'
import { useEffect, useRef } from 'react'
import type { Session } from '#shared/session.ts'
import { useCommands } from '../../state/commands.ts'
import { useDialog } from '../../state/dialogs.ts'
import { useSessions } from '../../state/host-state.ts'
import { focusReview } from '../../state/key-focus.ts'
import { links, navigate } from '../../state/route.ts'
import { Button } from '../../ui/button.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { focusNewTask } from '../composer/task-composer.tsx'
import { standingOf } from '../status/standing.tsx'
import { archive } from '../worktrees/archive.tsx'
import { SessionView } from './session-view.tsx'

/** Every ready session in turn, the oldest first. One that is delivered, archived or sent back gives way to the next. */
export function ReviewQueue({ sessionId }: { sessionId?: string }) {
  const ready = useSessions()
    .filter((one) => standingOf(one) === 'review' && !one.scratch)
    .sort((a, b) => a.createdAt - b.createdAt)
  const last = useRef<Session>(undefined)
  const current = ready.find(({ id }) => id === sessionId)
  if (current) last.current = current
  // A dialog may still have something to say of the one that has left.
  const isCovered = useDialog(({ dialog }) => dialog !== undefined)
  const next = current
    ? undefined
    : (ready.find((one) => one.createdAt > (last.current?.createdAt ?? 0)) ?? ready[0])?.id
  useEffect(() => {
    if (next && !isCovered) location.replace(links.inReview(next))
  }, [next, isCovered])
  const shownId = current?.id
  useEffect(() => void (shownId && focusReview()), [shownId])
  if (current)
    return (
      <SessionView key={current.id} session={current} queue={<Steps ready={ready} current={current} />} />
    )
  return (
    !next && (
      <EmptyState icon={ListChecks} title="Nothing to review">
        <p>Finished sessions wait here for your review.</p>
        <Button onClick={focusNewTask}>Start a task</Button>
      </EmptyState>
    )
  )
}

function Steps({ ready, current }: { ready: Session[]; current: Session }) {
  const index = ready.indexOf(current)
  const step = (by: number) => () =>
    navigate(links.inReview((ready.at((index + by) % ready.length) ?? current).id))
  useCommands([
    { title: 'Review the next session', keys: ']', inReview: true, run: step(1) },
    { title: 'Review the previous session', keys: '[', inReview: true, run: step(-1) },
    { title: 'Archive, and review the next', keys: 'X', inReview: true, run: () => archive(current) },
  ])
  return (
    <div className="flex shrink-0 items-center text-xs text-muted">
      <IconButton
        icon={ChevronLeft}
        label="Previous session"
        title="Previous session ([)"
        className="@max-2xl:hidden"
        onClick={step(-1)}
      />
      {index + 1} of {ready.length}
      <IconButton icon={ChevronRight} label="Next session" title="Next session (])" onClick={step(1)} />
    </div>
  )
}
