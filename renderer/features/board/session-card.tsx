import { GitPullRequest } from 'lucide-react'
import { memo } from 'react'
import type { ChangeTotals } from '#shared/review.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { describePostponement } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { useRepository } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Age } from '../../ui/age.tsx'
import { Badge } from '../../ui/badge.tsx'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { DiffStat, WithCode } from '../../ui/code.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { AttemptBadge, useAttemptCount } from '../attempts/attempt-badge.tsx'
import { reviewProgress } from '../changes/progress.ts'
import { LevelBadge, SandboxBadge, TargetBadge } from '../permissions/badges.tsx'
import { awaitsImplementation, implementHere } from '../plan/plan-actions.tsx'
import { MachineBadge } from '../remotes/machine-status.tsx'
import { ScriptedBadge } from '../setup/tour.tsx'
import { useSessionCost } from '../spending/use-cost.ts'
import { Activity } from '../status/activity.tsx'
import { INTERRUPTED, RecoveryActions, retry } from '../status/recovery.tsx'
import { standingOf } from '../status/standing.tsx'
import { PreviewButtons } from '../worktrees/preview.tsx'
import { displacementHeadlines, RecoverButtons } from '../worktrees/recover.tsx'
import { SelectBox } from './board-bar.tsx'
import { Actions } from './card-actions.tsx'
import { CardFindings } from './card-findings.tsx'
import { CardRequest } from './card-request.tsx'

export const SessionCard = memo(function SessionCard({ session }: { session: Session }) {
  const repository = useRepository(session.workspace.repositoryId)
  const standing = standingOf(session)
  const cost = useSessionCost(session)
  const isAttempt = useAttemptCount(session) > 1
  return (
    <article
      aria-label={session.title}
      className={classes(
        'relative flex flex-col gap-2 rounded-xl border bg-card p-3 text-xs [contain-intrinsic-size:auto_110px] [content-visibility:auto]',
        standing === 'needs-you' ? 'border-warn-line' : 'hover:border-line-strong',
      )}
    >
      <header>
        <div className="flex items-baseline justify-between gap-2">
          <SelectBox session={session} />
          <h3 className="line-clamp-2 min-w-0 flex-1 text-sm font-semibold break-words">
            <a
              href={links.session(session.id)}
              className="outline-none after:absolute after:inset-0 after:rounded-[11px] focus-visible:after:ring-2 focus-visible:after:ring-accent focus-visible:after:ring-inset"
            >
              {session.title}
            </a>
          </h3>
          <Age since={session.statusSince} />
        </div>
        <p className="flex justify-between gap-2 text-muted">
          <span className="truncate">
            {repository?.name} · {session.workspace.branch}
          </span>
          {/\d/.test(cost) && <span className="shrink-0 tabular-nums">{cost}</span>}
        </p>
      </header>
      <p className="flex flex-wrap gap-1.5 empty:hidden">
        {session.pinned && <Badge>Pinned</Badge>}
        {session.automation && <Badge>Automation</Badge>}
        <ScriptedBadge session={session} />
        <MachineBadge session={session} />
        {isAttempt ? <AttemptBadge session={session} /> : <TargetBadge session={session} />}
        <LevelBadge session={session} />
        <SandboxBadge session={session} />
      </p>
      <CardBody session={session} />
      <Actions>
        <PreviewButtons session={session} />
      </Actions>
      {standing !== 'merged' && !session.scratch && <CardFindings session={session} />}
      {standing !== 'needs-you' && session.workspace.changes?.files ? (
        <Totals totals={session.workspace.changes} reviewing={standing === 'review'} />
      ) : null}
    </article>
  )
})

function CardBody({ session }: { session: Session }) {
  const { problem, outcome } = session
  const { approvals } = session.chat
  const { pullRequest, displacement } = session.workspace
  if (approvals[0]) return <CardRequest key={approvals[0].id} session={session} approval={approvals[0]} />
  if (session.chat.postponed) {
    return (
      <>
        <p>{describePostponement(session.chat.postponed)}</p>
        <Actions>
          <ActionButton action={() => retry(session)}>Try now</ActionButton>
        </Actions>
      </>
    )
  }
  if (isActive(session)) {
    const { planProgress: plan } = session.chat
    return (
      <>
        <p className="flex justify-between gap-2">
          <span className="truncate">
            <Activity session={session} />
          </span>
          {plan && (
            <span className="shrink-0 text-muted">
              {plan.done} of {count(plan.of, 'step')}
            </span>
          )}
        </p>
        <div className="h-[3px] overflow-hidden rounded-full bg-line">
          {plan ? (
            <div
              className="h-full rounded-full bg-info transition-[width]"
              style={{ width: `${Math.max(3, (100 * plan.done) / plan.of)}%` }}
            />
          ) : (
            session.status !== 'queued' && (
              <div className="h-full w-1/3 rounded-full bg-info motion-safe:animate-sweep" />
            )
          )}
        </div>
      </>
    )
  }
  if (displacement) {
    return (
      <>
        <p className="text-danger">{displacementHeadlines[displacement.code]}</p>
        <Actions>
          <RecoverButtons session={session} problem={displacement} />
        </Actions>
      </>
    )
  }
  if (problem || outcome === 'interrupted') {
    return (
      <>
        <p className={classes('line-clamp-4 break-words', problem && 'text-danger')}>
          <WithCode>{problem?.message ?? INTERRUPTED}</WithCode>
        </p>
        <Actions>
          <RecoveryActions session={session} />
        </Actions>
      </>
    )
  }
  if (session.status === 'merged')
    return <p className="text-muted">Merged into {session.workspace.merged?.into}</p>
  if (pullRequest) {
    return (
      <ExternalLink
        href={pullRequest.url}
        className="relative flex items-center gap-1.5 self-start text-info hover:underline"
      >
        <GitPullRequest aria-hidden size={13} />#{pullRequest.number} into {pullRequest.base}
        {session.workspace.pushedTree !== session.workspace.changes?.workingTree && ', with changes to push'}
      </ExternalLink>
    )
  }
  if (awaitsImplementation(session)) {
    return (
      <>
        <p>The plan is ready</p>
        <Actions>
          <Button variant="primary" onClick={() => navigate(links.session(session.id))}>
            Read it
          </Button>
          <ActionButton action={() => implementHere(session)}>Start Implementation</ActionButton>
        </Actions>
      </>
    )
  }
  if (outcome === 'stopped') return <p className="text-muted">Stopped before it finished</p>
  return <p className="line-clamp-2 break-words">{session.chat.answer || 'Waiting for a message'}</p>
}

function Totals({ totals, reviewing }: { totals: ChangeTotals; reviewing: boolean }) {
  return (
    <footer className="flex justify-between gap-2 text-muted">
      <span className="truncate">
        {count(totals.files, 'file')}
        {reviewing && ` · ${reviewProgress(totals)}`}
      </span>
      <DiffStat {...totals} />
    </footer>
  )
}
