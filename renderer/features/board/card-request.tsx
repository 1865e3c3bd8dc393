import { describeRequest, headingOf } from '#shared/wording.ts'
import { links, navigate } from '../../state/route.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { AnswerButtons, type ApprovalProps, QuestionButtons } from '../approvals/answer.tsx'
import { Actions } from './card-actions.tsx'

/** A request longer than this is answered in the session, where all of it can be read. */
const LONGEST_ON_CARD = 120

export function CardRequest({ session, approval }: ApprovalProps) {
  const { request } = approval
  const { action, subject } = describeRequest(request)
  const isShort = subject.length <= LONGEST_ON_CARD && !subject.includes('\n')
  const open = (
    <Button variant="primary" onClick={() => navigate(links.session(session.id))}>
      {request.kind === 'question' || request.kind === 'form' ? 'Answer' : 'Review request'}
    </Button>
  )
  if (request.kind === 'question') {
    return (
      <>
        <p className="line-clamp-4 break-words">{subject}</p>
        <Actions>
          {isShort && request.options[0] ? (
            <QuestionButtons session={session} approval={approval} options={request.options} />
          ) : (
            open
          )}
        </Actions>
      </>
    )
  }
  // These come with a diff, a page or a risk to read first.
  const isSimple = isShort && !['write', 'result', 'opening', 'server', 'form', 'push'].includes(request.kind)
  return (
    <>
      <p>{request.kind === 'form' ? headingOf(request) : `Wants to ${action}`}</p>
      <p
        className={classes(
          'rounded-md bg-canvas px-2 py-1.5',
          request.kind !== 'continue' && 'font-mono break-all',
        )}
      >
        <span className={classes(!isSimple && 'line-clamp-2')}>{subject}</span>
      </p>
      <Actions>{isSimple ? <AnswerButtons session={session} approval={approval} /> : open}</Actions>
    </>
  )
}
