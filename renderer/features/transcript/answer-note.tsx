import { MessageCircleQuestion, ShieldCheck, ShieldX } from 'lucide-react'
import { scopeWords } from '#shared/permission-wording.ts'
import { describeRequest } from '#shared/wording.ts'
import type { Row } from './rows.ts'
import { Note } from './shapes.tsx'

const outcomeWords = {
  allowed: 'You allowed it to',
  denied: 'You did not let it',
  withdrawn: 'It no longer asks to',
}

export function AnswerNote({ row }: { row: Extract<Row, { kind: 'approval' }> }) {
  const { request } = row.approval
  const { action, subject } = describeRequest(request)
  if (request.kind === 'question') {
    const wordless = {
      allowed: request.yesOrNo ? 'You agreed' : 'You left it to the agent',
      denied: request.yesOrNo ? 'You declined' : 'You left it to the agent',
      withdrawn: 'It no longer waits for an answer',
    }
    return (
      <Note icon={<MessageCircleQuestion aria-hidden size={13} />}>
        {row.feedback ? `You answered: “${row.feedback}”` : wordless[row.outcome]}
      </Note>
    )
  }
  if (request.kind === 'form') {
    const words = {
      allowed: 'You answered',
      denied: 'You declined',
      withdrawn: 'It no longer waits for an answer to',
    }
    return (
      <Note icon={<MessageCircleQuestion aria-hidden size={13} />}>
        {request.signIn
          ? `${row.outcome === 'denied' ? 'You did not' : 'It asked you to'} sign in to ${request.server}`
          : `${words[row.outcome]} ${request.server}: “${subject}”`}
      </Note>
    )
  }
  const Icon = row.outcome === 'allowed' ? ShieldCheck : ShieldX
  return (
    <Note icon={<Icon aria-hidden size={13} />}>
      {outcomeWords[row.outcome]} {action}
      {(request.kind === 'network' || request.kind === 'continue') && ` (${subject})`}
      {row.scope && `, ${scopeWords[row.scope]}`}
      {row.feedback && `: “${row.feedback}”`}
    </Note>
  )
}
