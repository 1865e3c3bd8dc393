import { Ellipsis } from 'lucide-react'
import type { ApprovalRequest } from '#shared/events.ts'
import { describeRequest, headingOf } from '#shared/wording.ts'
import { openDialog } from '../../state/dialogs.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { AnswerButtons, type ApprovalProps, QuestionButtons } from '../approvals/answer.tsx'

const LONGEST_ON_CARD = 120

/** Whether a card can show all that it would do. The others come with a diff, a page or a risk to read first. */
function fitsOnCard(request: ApprovalRequest): boolean {
  const { subject } = describeRequest(request)
  return (
    subject.length <= LONGEST_ON_CARD &&
    !subject.includes('\n') &&
    !['write', 'result', 'opening', 'server', 'form', 'push', 'split'].includes(request.kind)
  )
}

export function RequestText({ request }: { request: ApprovalRequest }) {
  const { action, subject } = describeRequest(request)
  return (
    <span className={fitsOnCard(request) ? 'break-words' : 'line-clamp-2 break-words'}>
      {request.kind === 'question' ? (
        subject
      ) : request.kind === 'form' ? (
        `${headingOf(request)}: ${subject}`
      ) : (
        <>
          Wants to {request.kind === 'network' ? 'reach' : `${action}:`}{' '}
          {request.kind === 'continue' ? (
            subject
          ) : (
            <code
              className={classes(
                'whitespace-pre-wrap text-ink',
                fitsOnCard(request) && 'inline-block max-w-full',
              )}
            >
              {subject}
            </code>
          )}
        </>
      )}
    </span>
  )
}

function openingLabel(request: ApprovalRequest): string {
  if (request.kind === 'form') return request.signIn ? 'Sign in…' : 'Answer…'
  return request.kind === 'question' ? 'Answer…' : 'Review request…'
}

export function RequestButtons(props: ApprovalProps) {
  const { request, id: approvalId } = props.approval
  const open = () => openDialog({ name: 'request', sessionId: props.session.id, approvalId })
  const fits = fitsOnCard(request)
  if (!fits || (request.kind === 'question' && !request.options[0]))
    return (
      <Button variant="primary" onClick={open}>
        {openingLabel(request)}
      </Button>
    )
  return (
    <>
      {request.kind === 'question' ? (
        <QuestionButtons {...props} options={request.options} />
      ) : (
        <AnswerButtons {...props} />
      )}
      {request.kind === 'question' ? (
        <Button onClick={open}>Reply…</Button>
      ) : (
        <Button variant="quiet" aria-label="More ways to answer" title="More ways to answer" onClick={open}>
          <Ellipsis aria-hidden size={13} />
        </Button>
      )}
    </>
  )
}
