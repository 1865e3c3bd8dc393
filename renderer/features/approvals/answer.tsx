import type { MouseEvent } from 'react'
import type { Answer } from '#shared/contract/sessions.ts'
import type { Approval } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { usualScope } from '#shared/wording.ts'
import { setDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'

export interface ApprovalProps {
  session: Session
  approval: Approval
}

export const reasonDraftOf = ({ session, approval }: ApprovalProps) => `reason.${session.id}.${approval.id}`

/** Names the approval, so that a click cannot land on one that has since taken its place. */
export async function answer(
  { session, approval }: ApprovalProps,
  choice: Omit<Answer, 'id' | 'approvalId'>,
): Promise<Session> {
  const answered = await host().sessions.answer({ id: session.id, approvalId: approval.id, ...choice })
  setDraft(reasonDraftOf({ session, approval }), '')
  return answered
}

/** The next request can appear under the pointer between the two clicks of a double click. */
export function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation()
}

export const allowLabels = {
  once: 'Allow once',
  session: 'Allow for session',
  repository: 'Allow for repository',
  always: 'Always allow',
}

export function AnswerButtons({ feedback, ...props }: ApprovalProps & { feedback?: string }) {
  const { approval } = props
  return (
    <>
      <ActionButton variant="primary" action={() => answer(props, { allow: true })}>
        {approval.request.kind === 'continue'
          ? 'Continue'
          : approval.request.kind === 'server'
            ? 'Trust and start'
            : approval.request.kind === 'push'
              ? 'Push'
              : allowLabels[usualScope(approval)]}
      </ActionButton>
      <ActionButton action={() => answer(props, { allow: false, feedback })}>Deny</ActionButton>
    </>
  )
}

export function QuestionButtons({ options, ...props }: ApprovalProps & { options: string[] }) {
  return [...new Set(options)].map((option) => (
    <ActionButton
      key={option}
      className="h-auto! min-h-[26px] max-w-full text-left whitespace-normal!"
      action={() => answer(props, { allow: true, feedback: option })}
    >
      {option}
    </ActionButton>
  ))
}
