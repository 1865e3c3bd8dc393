import { GitPullRequest } from 'lucide-react'
import { useState } from 'react'
import type { PullRequest } from '#shared/events.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Checkbox } from '../../ui/checkbox.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { FindingLine } from '../../ui/finding.tsx'
import { Section } from '../../ui/section.tsx'
import { PullRequestButtons, PullRequestFindings } from './actions.tsx'
import { AssignmentPicker } from './assignment-picker.tsx'
import { SeeThroughSwitch } from './see-through.tsx'
import { StackSection } from './stack.tsx'
import { ThreadView, useThreads } from './threads.tsx'

const tones = { passed: 'good', failed: 'bad', pending: 'plain' } as const
const CHECK_ORDER = ['failed', 'pending', 'passed']

export function PullRequestPanel({ session }: { session: Session }) {
  const { pullRequest, pushedBranch } = session.workspace
  return (
    <div className="h-full space-y-5 overflow-y-auto p-4">
      {pullRequest ? (
        <Summary session={session} pullRequest={pullRequest} />
      ) : (
        <div className="h-40">
          <EmptyState
            icon={GitPullRequest}
            title={pushedBranch ? `Pushed to ${pushedBranch.remote}` : 'No pull request yet'}
          >
            {pushedBranch?.url ? (
              <ExternalLink href={pushedBranch.url} className="text-info underline underline-offset-2">
                Make its pull request in the browser
              </ExternalLink>
            ) : (
              <p>Create PR opens one, and its checks and comments then show here.</p>
            )}
          </EmptyState>
        </div>
      )}
      <StackSection session={session} />
      <Threads session={session} />
      <Checks session={session} />
    </div>
  )
}

function Summary({ session, pullRequest }: { session: Session; pullRequest: PullRequest }) {
  const { id, status, workspace } = session
  const isOpen = (workspace.pullRequestStatus?.state ?? 'open') === 'open' && status !== 'archived'
  return (
    <Section
      title={`Pull request ${referenceOf(pullRequest)}`}
      action={<ActionButton action={() => host().delivery.refresh({ id })}>Refresh</ActionButton>}
    >
      <li className="space-y-1.5 px-3.5 py-2.5">
        <p className="text-xs text-muted">
          <ExternalLink href={pullRequest.url} className="text-info underline underline-offset-2">
            {pullRequest.title}
          </ExternalLink>
          , into {pullRequest.base}
        </p>
        <PullRequestFindings session={session} />
        <div className="flex flex-wrap gap-2 pt-1 empty:hidden">
          <PullRequestButtons session={session} />
        </div>
      </li>
      {isOpen && workspace.pullRequestStatus && (
        <li className="flex flex-wrap gap-2 px-2 py-1.5">
          <AssignmentPicker session={session} kind="reviewers" />
          <AssignmentPicker session={session} kind="labels" />
        </li>
      )}
      {(isOpen || workspace.seeThrough?.did[0]) && (
        <li className="px-3.5 py-2.5">
          <SeeThroughSwitch session={session} />
        </li>
      )}
    </Section>
  )
}

function Threads({ session }: { session: Session }) {
  const threads = useThreads(session)
  const [showsAll, setShowsAll] = useState(false)
  const resolved = threads.filter((one) => one.resolved).length
  if (!threads[0]) return null
  return (
    <Section
      title="Comments"
      action={
        resolved > 0 && (
          <Checkbox label={`Show the ${resolved} resolved`} checked={showsAll} onChange={setShowsAll} />
        )
      }
    >
      {threads.map(
        (thread) =>
          (showsAll || !thread.resolved) && (
            <li key={thread.id}>
              <ThreadView session={session} thread={thread} />
            </li>
          ),
      )}
      {!showsAll && resolved === threads.length && (
        <li className="px-3.5 py-2.5 text-xs text-muted">All are resolved.</li>
      )}
    </Section>
  )
}

function Checks({ session }: { session: Session }) {
  const checks = [...(session.workspace.pullRequestStatus?.checks ?? []).entries()].sort(
    ([, a], [, b]) => CHECK_ORDER.indexOf(a.state) - CHECK_ORDER.indexOf(b.state),
  )
  if (!checks[0]) return null
  return (
    <Section title="Checks on the forge">
      {checks.map(([position, { name, state }]) => (
        <li key={position} className="px-3.5 py-2">
          <FindingLine tone={tones[state]} text={`${name}: ${state}`} />
        </li>
      ))}
    </Section>
  )
}
