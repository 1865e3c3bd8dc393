import type { Approval } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { describeRequest } from '#shared/wording.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'

export interface ApprovalProps {
  session: Session
  approval: Approval
}

/** Names the approval, so that a click cannot land on one that has since taken its place. */
export function answer(
  { session, approval }: ApprovalProps,
  allow: boolean,
  feedback?: string,
): Promise<Session> {
  return host().sessions.answer({ id: session.id, approvalId: approval.id, allow, feedback })
}

export function AnswerButtons({ feedback, ...props }: ApprovalProps & { feedback?: string }) {
  return (
    <>
      <ActionButton variant="primary" action={() => answer(props, true)}>
        {describeRequest(props.approval.request).allow}
      </ActionButton>
      <ActionButton action={() => answer(props, false, feedback)}>Deny</ActionButton>
    </>
  )
}
