import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { sizeOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview, useRepository } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { useUpstream } from '../collisions/base-lag.tsx'
import { pullRequestActions } from '../pull-request/actions.tsx'
import { archive } from '../worktrees/archive.tsx'

function obstacleTo(session: Session): string | undefined {
  if (isActive(session)) return 'Wait for the agent, or stop it'
  if (session.status === 'archived') return 'Unarchive the session first'
  return sizeOf(session).files || session.workspace.pullRequest ? undefined : 'There are no changes yet'
}

/** The ways on from review, with the likeliest one as the primary button. */
export function DeliveryButtons({ session }: { session: Session }) {
  const repository = useRepository(session.workspace.repositoryId)
  if (session.parts && session.status !== 'merged') return <PartsButton session={session} />
  if (!session.workspace.checkout && !repository?.isEmpty) return <BranchButtons session={session} />
  return (
    session.status !== 'archived' && (
      <ActionButton
        variant="primary"
        disabled={isActive(session)}
        title="Your files stay as they are"
        action={() => archive(session)}
      >
        Archive
      </ActionButton>
    )
  )
}

function PartsButton({ session }: { session: Session }) {
  const obstacle = obstacleTo(session)
  const deliver = () => openDialog({ name: 'pull-requests', sessionId: session.id })
  useCommands([!obstacle && { title: 'Create pull requests', keys: 'D', inReview: true, run: deliver }])
  return (
    <Button variant="primary" disabled={obstacle !== undefined} title={obstacle} onClick={deliver}>
      Pull requests…
    </Button>
  )
}

function BranchButtons({ session }: { session: Session }) {
  const { id: sessionId, status } = session
  const { repositoryId, pullRequest } = session.workspace
  const obstacle = obstacleTo(session)
  // The tour's sample has no forge to send a pull request to.
  const isSample = useOverview().tourRepositoryId === repositoryId
  const isLocalOnly = useUpstream(repositoryId)?.hasRemote === false || isSample
  const deliver = () => openDialog({ name: 'pull-request', sessionId })
  const merge = () => openDialog({ name: 'merge', sessionId })
  const deliverTitle =
    pullRequest && (session.workspace.pullRequestStatus?.state ?? 'open') === 'open'
      ? 'Update PR'
      : 'Create PR'
  useCommands([
    !obstacle && !isSample && { title: deliverTitle, run: deliver },
    !obstacle &&
      status !== 'merged' && {
        title: 'Deliver this session',
        keys: 'D',
        inReview: true,
        run: isLocalOnly ? merge : deliver,
      },
    ...pullRequestActions(session).map(({ title, run }) => ({ title: `Pull request: ${title}`, run })),
  ])
  const held = { disabled: obstacle !== undefined, title: obstacle }
  return (
    <>
      {pullRequest && (
        <ExternalLink href={pullRequest.url} className="text-xs text-info hover:underline">
          {referenceOf(pullRequest)}
        </ExternalLink>
      )}
      {status === 'merged' ? (
        <ActionButton variant="primary" title="Frees its worktree" action={() => archive(session)}>
          Archive
        </ActionButton>
      ) : (
        <>
          {!pullRequest && (
            <Button
              {...held}
              variant={isLocalOnly ? 'primary' : 'secondary'}
              className={isLocalOnly ? '' : '@max-xl:hidden'}
              onClick={merge}
            >
              Merge…
            </Button>
          )}
          {!isSample && (
            <Button
              {...held}
              variant={isLocalOnly ? 'secondary' : 'primary'}
              className={isLocalOnly ? '@max-xl:hidden' : ''}
              onClick={deliver}
            >
              {deliverTitle}
            </Button>
          )}
        </>
      )}
    </>
  )
}
