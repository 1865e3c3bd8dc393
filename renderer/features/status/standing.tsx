import { CircleAlert, CircleDot, GitMerge, GitPullRequest, LoaderCircle } from 'lucide-react'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { classes } from '../../ui/classes.ts'

export const standings = {
  'needs-you': { title: 'Needs you', Icon: CircleAlert, look: 'text-warn' },
  review: { title: 'Ready to review', Icon: CircleDot, look: 'text-accent' },
  working: { title: 'Working', Icon: LoaderCircle, look: 'text-info' },
  'pull-request': { title: 'Pull requests', Icon: GitPullRequest, look: 'text-(--keyword)' },
  merged: { title: 'Merged', Icon: GitMerge, look: 'text-muted' },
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
  const { stopped, needsUser } = session.workspace.seeThrough ?? {}
  if (isOpen && stopped) return 'needs-you'
  return isOpen && !needsUser && session.workspace.pushedTree === session.workspace.changes?.workingTree
    ? 'pull-request'
    : 'review'
}

/** Each standing has a shape of its own as well as a colour. */
export function StandingMark({ standing }: { standing: Standing }) {
  const { title, Icon, look } = standings[standing]
  return <Icon role="img" aria-label={title} size={14} className={classes('shrink-0', look)} />
}
