import { missingBaseOf, type Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { listed } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { links, navigate } from '../../state/route.ts'
import { useChecks } from '../../state/use-checks.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { useAttemptCount } from '../attempts/attempt-badge.tsx'
import { CollisionLines } from '../collisions/collision-notes.tsx'
import { LeftOutLine } from '../delivery/delivery-parts.tsx'
import { PullRequestButtons, PullRequestFindings } from '../delivery/pull-request-status.tsx'
import { Actions } from './card-actions.tsx'

/** What stands between a session and its base branch, and what can be done about it. */
export function CardFindings({ session }: { session: Session }) {
  const { id, attempts = '' } = session
  const { pullRequestStatus, pushedTree, changes } = session.workspace
  const { summary } = useChecks(session)
  const attemptCount = useAttemptCount(session)
  const atRest = !isActive(session)
  const failsHereOnly =
    summary?.tone === 'bad' && !pullRequestStatus?.checks.some(({ state }) => state === 'failed')
  return (
    <>
      <div className="space-y-0.5 empty:hidden">
        {atRest && session.chat.gaveUp && <FindingLine tone="warn" text={session.chat.gaveUp} />}
        {atRest && changes?.conflicted && (
          <FindingLine tone="bad" text={`Conflict markers remain in ${listed(changes.conflicted, 2)}`} />
        )}
        {atRest && <LeftOutLine session={session} />}
        {missingBaseOf(session) && (
          <FindingLine
            tone="warn"
            text={`Its base, ${session.workspace.baseRef}, is gone. Open it to choose another`}
          />
        )}
        {atRest && summary && <FindingLine {...summary} />}
        {atRest && pullRequestStatus?.state === 'open' && pushedTree !== changes?.workingTree && (
          <FindingLine tone="warn" text="These files differ from the pull request's" />
        )}
        {atRest && <PullRequestFindings session={session} />}
        <CollisionLines session={session} />
      </div>
      <Actions>
        {atRest && failsHereOnly && (
          <ActionButton action={() => host().checks.fix({ id })}>Fix checks</ActionButton>
        )}
        <PullRequestButtons session={session} />
        {attemptCount > 1 && (
          <Button onClick={() => navigate(links.attempts(attempts))}>Compare {attemptCount} attempts</Button>
        )}
      </Actions>
    </>
  )
}
