import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Session } from '#shared/session.ts'
import { sizeOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { describePostponement } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Spinner } from '../../ui/waiting.tsx'
import { awaitsImplementation, PlanActions } from '../plan/plan-actions.tsx'
import { Activity } from '../status/activity.tsx'
import { INTERRUPTED, RecoveryActions, retry } from '../status/recovery.tsx'
import { Preparing } from '../worktrees/readiness.tsx'
import { Handoffs } from './handoffs.tsx'
import { Bubble, Divider } from './shapes.tsx'

/** Below the conversation: what is happening now or how the turn ended, then the messages that wait. */
export function TranscriptEnd({ session }: { session: Session }) {
  const { id } = session
  const { queue } = session.chat
  const ready = session.workspace.readiness !== undefined
  const canSteer = capabilitiesOf(session.chat.target).steering && isActive(session)
  const waiting = queue.map((message, index) => (
    <div key={message.id} className="space-y-1">
      <Bubble>{message.text}</Bubble>
      {(ready || index > 0) && (
        <p className="flex items-center justify-end gap-1 text-xs text-muted">
          {message.steer ? 'Goes at the next step' : 'Queued'} ·
          {canSteer && !message.steer && !message.command && (
            <ActionButton
              variant="quiet"
              title="Deliver it at the agent's next step"
              action={async () => host().sessions.steer({ id, messageId: message.id })}
            >
              Send sooner
            </ActionButton>
          )}
          <ActionButton
            variant="quiet"
            action={async () => host().sessions.withdraw({ id, messageId: message.id })}
          >
            Remove
          </ActionButton>
        </p>
      )}
    </div>
  ))
  // Until the worktree is ready, the task itself is still in the queue.
  return (
    <>
      {!ready && waiting}
      <TurnState session={session} />
      {ready && waiting}
    </>
  )
}

function TurnState({ session }: { session: Session }) {
  const { status, problem, outcome } = session
  const { activity } = session.chat
  const changes = sizeOf(session)
  if (session.workspace.preparing) return <Preparing id={session.id} progress={session.workspace.preparing} />
  if (session.chat.postponed) {
    return (
      <div role="status" className="flex items-center justify-between gap-3 rounded-lg border px-3 py-2">
        <p className="text-muted">
          {describePostponement(session.chat.postponed)} To go on now, pick another target below.
        </p>
        <ActionButton action={() => retry(session)}>Try now</ActionButton>
      </div>
    )
  }
  if (isActive(session)) {
    const shownAbove =
      status === 'needs-input' || typeof activity === 'object' || session.chat.subagents?.length
    return shownAbove ? null : (
      <p className="flex items-center gap-1.5 text-muted">
        <Spinner />
        <Activity session={session} />
      </p>
    )
  }
  if (problem) {
    return (
      <ProblemNote problem={problem}>
        <RecoveryActions session={session} />
      </ProblemNote>
    )
  }
  if (status === 'interrupted') {
    return (
      <div className="flex items-center justify-between gap-3 rounded-lg border px-3 py-2">
        <p className="text-muted">
          {outcome === 'stopped' ? 'Stopped, with everything it had started.' : INTERRUPTED}
        </p>
        <RecoveryActions session={session} />
      </div>
    )
  }
  return (
    <>
      {status !== 'archived' && <Handoffs session={session} />}
      {awaitsImplementation(session) ? (
        <PlanActions session={session} />
      ) : (
        <Divider>{changes.files ? `${count(changes.files, 'file')} changed` : 'No files changed'}</Divider>
      )}
    </>
  )
}
