// What a card and a row of the list both say of a session.

import {
  CalendarClock,
  Check,
  Container,
  House,
  type LucideIcon,
  Pin,
  Shield,
  ShieldOff,
  Unplug,
  X,
} from 'lucide-react'
import type { Finding } from '#shared/finding.ts'
import { levelWords } from '#shared/permission-wording.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { sizeOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { describePostponement } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { useRemote, useRepository } from '../../state/host-state.ts'
import { links } from '../../state/route.ts'
import { useChecks } from '../../state/use-checks.ts'
import { classes } from '../../ui/classes.ts'
import { DiffStat, WithCode } from '../../ui/code.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { useAttemptCount } from '../attempts/attempt-badge.tsx'
import { useWayName } from '../attempts/attempts-picker.tsx'
import { reviewProgress } from '../changes/progress.ts'
import { useContainment, useLevel, useUnusualTarget } from '../permissions/badges.tsx'
import { awaitsImplementation } from '../plan/plan-actions.tsx'
import { StackMark } from '../pull-request/stack.tsx'
import { isScripted } from '../setup/tour.tsx'
import { useSessionCost } from '../spending/use-cost.ts'
import { Activity } from '../status/activity.tsx'
import { INTERRUPTED } from '../status/recovery.tsx'
import { displacementHeadlines } from '../worktrees/recover.tsx'
import { RequestText } from './card-request.tsx'
import { toggleSelected } from './selection.tsx'

interface Props {
  session: Session
}

/** Its link covers the whole card. */
export function Title({ session: { id, title } }: Props) {
  return (
    <h3 className="truncate text-sm font-medium text-ink">
      <a
        href={links.session(id)}
        title={title}
        onClick={(event) => {
          if (!event.shiftKey && !event.metaKey && !event.ctrlKey) return
          event.preventDefault()
          toggleSelected(id)
        }}
        className="outline-none after:absolute after:inset-0 after:rounded-[7px] focus-visible:after:ring-2 focus-visible:after:ring-accent focus-visible:after:ring-inset"
      >
        {title}
      </a>
    </h3>
  )
}

/** What holds it up, if anything does. It may take several lines. */
export function obstacleOf(session: Session) {
  const { problem, outcome, chat, workspace } = session
  if (chat.approvals[0]) return <RequestText request={chat.approvals[0].request} />
  if (chat.postponed) return describePostponement(chat.postponed)
  if (isActive(session)) return undefined
  if (workspace.displacement)
    return <span className="text-danger">{displacementHeadlines[workspace.displacement.code]}</span>
  if (!problem) return outcome === 'interrupted' ? INTERRUPTED : undefined
  return (
    <span title={problem.message} className="line-clamp-2 break-words text-danger">
      <WithCode>
        {problem.message.replace(/^\/[^,:]*\//, '').split(/(?<=\.) (?=\p{Lu})/u, 1)[0] ?? ''}
      </WithCode>
    </span>
  )
}

export function PullRequestLink({ session: { status, workspace } }: Props) {
  const { pullRequest } = workspace
  return (
    pullRequest &&
    status !== 'merged' && (
      <ExternalLink href={pullRequest.url} className="relative shrink-0 hover:text-info hover:underline">
        {referenceOf(pullRequest)}
      </ExternalLink>
    )
  )
}

export function Summary({ session }: Props) {
  const { pullRequest, pushedBranch, pushedTree, changes, merged } = session.workspace
  if (isActive(session)) return <Activity session={session} />
  if (session.status === 'merged') return `Merged into ${merged?.into}`
  if (pullRequest)
    return ` into ${pullRequest.base}${pushedTree === changes?.workingTree ? '' : ', with changes to push'}`
  if (pushedBranch && pushedTree === changes?.workingTree) return `Pushed to ${pushedBranch.remote}`
  if (awaitsImplementation(session)) return 'The plan is ready'
  if (session.outcome === 'stopped') return 'Stopped before it finished'
  return <WithCode>{session.chat.answer || 'Waiting for a message'}</WithCode>
}

/** The first, and how many more there are. */
export function Findings({ findings: [first, ...others] }: { findings: Finding[] }) {
  if (!first) return null
  const rest = others.map(({ text }) => text).join('\n')
  return (
    <span
      title={`${first.text}\n${rest}`.trim()}
      className="relative flex min-w-0 gap-1.5 *:first:min-w-0 [&_span_span]:truncate"
    >
      <FindingLine {...first} />
      {rest && (
        <span className="shrink-0">
          +{others.length}
          <span className="sr-only"> {rest}</span>
        </span>
      )}
    </span>
  )
}

/** How far its plan is, or how its checks stand. */
export function Progress({ session }: Props) {
  const { all, summary } = useChecks(session)
  const plan = session.chat.planProgress
  if (isActive(session))
    return (
      plan && (
        <span className="shrink-0 tabular-nums">
          {plan.done} of {plan.of}
          <span className="sr-only"> steps</span>
        </span>
      )
    )
  if (!summary || session.status === 'merged') return null
  const failed = all.filter(({ state }) => state === 'failed').length
  const [Icon, look] = failed ? [X, 'text-danger'] : [Check, 'text-accent']
  const isSettled = failed > 0 || summary.tone === 'good'
  const words = summary.text.replaceAll('`', '')
  return (
    <span title={words} className={classes('relative flex shrink-0 items-center gap-0.5', isSettled && look)}>
      {isSettled && <Icon aria-hidden size={12} />}
      <span aria-hidden>{isSettled ? failed || all.length : 'Unchecked'}</span>
      <span className="sr-only">{words}</span>
    </span>
  )
}

export function Size({ session }: Props) {
  const [size, { changes }] = [sizeOf(session), session.workspace]
  if (!size.files) return null
  const words = `${count(size.files, 'file')}${changes && !session.parts ? ` · ${reviewProgress(changes)}` : ''}`
  return (
    <span title={words} className="relative flex shrink-0">
      <span className="sr-only">{words}</span>
      <DiffStat {...size} />
    </span>
  )
}

const Mark = ({ icon: Icon, name, warns }: { icon: LucideIcon; name: string; warns?: boolean }) => (
  <span title={name} className={classes('relative shrink-0', warns && 'text-warn')}>
    <Icon aria-hidden size={12} />
    <span className="sr-only">{name}</span>
  </span>
)

/** Whatever is unusual in how it runs. */
export function Marks({ session }: Props) {
  const [level, containment, remote] = [
    useLevel(session),
    useContainment(session),
    useRemote(session.machine),
  ]
  return (
    <>
      <StackMark session={session} />
      {session.pinned && <Mark icon={Pin} name="Pinned" />}
      {session.workspace.checkout && !session.workspace.onlyReads && (
        <Mark icon={House} name="In your checkout" />
      )}
      {session.automation && <Mark icon={CalendarClock} name="Automation" />}
      {session.workspace.container && <Mark icon={Container} name="Dev Container" />}
      {level !== 'default' && <Mark icon={Shield} name={levelWords[level].name} />}
      {containment?.warns && <Mark warns icon={ShieldOff} name={containment.name} />}
      {remote && remote.state !== 'connected' && <Mark warns icon={Unplug} name={`${remote.name} offline`} />}
    </>
  )
}

export function Place({ session }: Props) {
  const { machine, workspace } = session
  const repository = useRepository(workspace.repositoryId)?.name
  const [way, target, cost] = [useWayName(session.chat), useUnusualTarget(session), useSessionCost(session)]
  // Attempts at one task share a title and a repository.
  const parts =
    useAttemptCount(session) > 1
      ? [way]
      : isScripted(session)
        ? ['Scripted model']
        : [target, session.parts ? `${repository} +${session.parts.length}` : repository, machine]
  const shown = parts.filter(Boolean).join(' · ')
  return (
    <span
      title={[shown, workspace.checkout ?? workspace.branch, cost].join('\n').trim()}
      className="relative truncate"
    >
      {shown}
    </span>
  )
}
