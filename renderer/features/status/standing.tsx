import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { classes } from '../../ui/classes.ts'

export const standings = {
  'needs-you': { title: 'Needs you', look: 'rounded-[2px] rotate-45 bg-warn' },
  working: { title: 'Working', look: 'rounded-full border-[1.5px] border-info' },
  review: { title: 'Ready to review', look: 'rounded-full bg-accent' },
  'pull-request': { title: 'Pull requests', look: 'rounded-[2px] bg-muted' },
  merged: { title: 'Merged', look: 'rounded-[2px] border-[1.5px] border-muted' },
}

/** Which of the board's columns a session is in. */
export type Standing = keyof typeof standings

export function standingOf(session: Session): Standing {
  if (
    session.workspace.displacement ||
    session.status === 'needs-input' ||
    session.status === 'failed' ||
    session.outcome === 'interrupted'
  )
    return 'needs-you'
  if (isActive(session)) return 'working'
  if (session.status === 'merged') return 'merged'
  const isOpen =
    session.workspace.pullRequest && (session.workspace.pullRequestStatus?.state ?? 'open') === 'open'
  return isOpen && session.workspace.pushedTree === session.workspace.changes?.workingTree
    ? 'pull-request'
    : 'review'
}

/** Each standing has a shape of its own as well as a colour. */
export function StandingMark({ standing }: { standing: Standing }) {
  const { title, look } = standings[standing]
  return <span role="img" aria-label={title} title={title} className={classes('size-2 shrink-0', look)} />
}
