import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { host, useParts } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { useChecks } from '../../state/use-checks.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { ignoreSecondClick } from '../approvals/answer.tsx'
import { useAttemptCount } from '../attempts/attempt-badge.tsx'
import { awaitsImplementation, implementHere } from '../plan/plan-actions.tsx'
import { PullRequestButtons } from '../pull-request/actions.tsx'
import { ResolveStackButton } from '../pull-request/stack.tsx'
import { canRetry, RecoveryActions, retry } from '../status/recovery.tsx'
import { PreviewButtons } from '../worktrees/preview.tsx'
import { RecoverButtons } from '../worktrees/recover.tsx'
import { RequestButtons } from './card-request.tsx'

/** Positioned, so that it sits above the link that covers the card. */
export function CardActions({ session }: { session: Session }) {
  const { id, attempts = '', workspace } = session
  const attemptCount = useAttemptCount(session)
  const parts = useParts(session)
  const isOpen = session.status !== 'merged' && !session.scratch
  const failsHereOnly =
    useChecks(session).summary?.tone === 'bad' &&
    !workspace.pullRequestStatus?.checks.some(({ state }) => state === 'failed')
  return (
    <div
      data-actions
      onClickCapture={ignoreSecondClick}
      className="relative flex min-w-0 flex-wrap gap-1.5 text-ink *:h-auto! *:min-h-[22px] *:px-2! empty:hidden"
    >
      <WaysOn session={session} />
      <PreviewButtons session={session} />
      {isOpen && <ResolveStackButton session={session} />}
      {isOpen && !isActive(session) && failsHereOnly && (
        <ActionButton action={() => host().checks.fix({ id })}>Fix checks</ActionButton>
      )}
      {isOpen &&
        !isActive(session) &&
        parts.map((part) => <PullRequestButtons key={part.id} session={part} named={parts.length > 1} />)}
      {isOpen && attemptCount > 1 && (
        <Button onClick={() => navigate(links.attempts(attempts))}>Compare {attemptCount} attempts</Button>
      )}
    </div>
  )
}

/** From whatever holds the session up. */
function WaysOn({ session }: { session: Session }) {
  const [approval] = session.chat.approvals
  const { displacement, pullRequest } = session.workspace
  if (approval) return <RequestButtons key={approval.id} session={session} approval={approval} />
  if (session.chat.postponed) return <ActionButton action={() => retry(session)}>Try now</ActionButton>
  if (isActive(session)) return null
  if (displacement) return <RecoverButtons session={session} problem={displacement} />
  if (canRetry(session)) return <RecoveryActions session={session} />
  if (session.status === 'merged' || pullRequest || !awaitsImplementation(session)) return null
  return (
    <>
      <Button variant="primary" onClick={() => navigate(links.session(session.id))}>
        Read it
      </Button>
      <ActionButton action={() => implementHere(session)}>Start Implementation</ActionButton>
    </>
  )
}
