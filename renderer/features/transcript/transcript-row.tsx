import { GitPullRequest } from 'lucide-react'
import { memo } from 'react'
import { referenceOf } from '#shared/pull-request.ts'
import type { PastMessage } from '#shared/target.ts'
import type { ToolItem } from '#shared/transcript.ts'
import { count, figure } from '#shared/words.ts'
import { CodeBlock, WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { ExternalLink } from '../../ui/external-link.tsx'
import { Markdown } from '../markdown/markdown.tsx'
import { BlockedList } from '../permissions/blocked-list.tsx'
import { AnswerNote } from './answer-note.tsx'
import { HookRow } from './hook-run.tsx'
import { PlanCard } from './plan.tsx'
import { References } from './references.tsx'
import { type Row, toRows } from './rows.ts'
import { SavedImages } from './saved-images.tsx'
import { Bubble, Divider, Note } from './shapes.tsx'
import { SubagentCall } from './subagent-call.tsx'
import { ToolCall } from './tool-call.tsx'
import { UserMessage } from './user-message.tsx'

const endingWords = { stopped: 'Stopped', interrupted: 'Interrupted', failed: 'Failed' }

export const TranscriptRow = memo(function TranscriptRow({
  row,
  sessionId,
}: {
  row: Row
  sessionId: string
}) {
  switch (row.kind) {
    case 'user':
      return <UserMessage row={row} sessionId={sessionId} />
    case 'text':
      return <Markdown text={row.text} />
    case 'reasoning':
      return (
        <Disclosure summary={row.complete ? 'Thought' : 'Thinking'}>
          <p className="text-xs break-words whitespace-pre-wrap text-muted">{row.text.trim()}</p>
        </Disclosure>
      )
    case 'references':
      return <References references={row.references} sessionId={sessionId} />
    case 'hook':
      return <HookRow hook={row.hook} ending={row.ending} />
    case 'summary':
      return (
        <Disclosure
          summary={`Summarized the conversation, from about ${figure(row.tokensBefore)} to ${count(row.tokensAfter, 'token')}`}
        >
          <CodeBlock>{row.text}</CodeBlock>
        </Disclosure>
      )
    case 'tool':
      if (row.summary.kind !== 'subagent') return <ToolCall tool={row} sessionId={sessionId} />
      return (
        <SubagentCall tool={row}>
          {toRows(row.nested ?? []).map((inner) => (
            <TranscriptRow key={inner.key} row={inner} sessionId={sessionId} />
          ))}
        </SubagentCall>
      )
    case 'lookups':
      return (
        <Disclosure summary={describeLookups(row.tools)}>
          <div className="space-y-1.5">
            {row.tools.map((tool) => (
              <ToolCall key={tool.key} tool={tool} sessionId={sessionId} />
            ))}
          </div>
        </Disclosure>
      )
    case 'approval':
      return <AnswerNote row={row} />
    case 'ending':
      return (
        <Disclosure summary={endingWords[row.outcome]}>
          <p className="text-xs break-words text-muted">
            <WithCode>{row.problem?.message ?? 'The turn ended before the agent had finished.'}</WithCode>
          </p>
        </Disclosure>
      )
    case 'blocked':
      return (
        <div className="rounded-xl border bg-card text-xs">
          <p className="px-3 py-2 break-words text-muted">
            <WithCode>{row.from}</WithCode>
          </p>
          <BlockedList blocked={row.blocked} sessionId={sessionId} />
        </div>
      )
    case 'plan':
      return <PlanCard plan={row.plan} />
    case 'image':
      return <SavedImages sessionId={sessionId} names={[row.image]} />
    case 'history':
      return (
        <Disclosure summary={`Earlier conversation with ${row.from}`}>
          <div className="space-y-2">
            {[...row.messages.entries()].map(([position, message]) => (
              <PastRow key={position} {...message} />
            ))}
          </div>
        </Disclosure>
      )
    case 'milestone':
      return (
        <Divider>
          <WithCode>{row.text}</WithCode>
        </Divider>
      )
    case 'pull-request':
      return (
        <Note icon={<GitPullRequest aria-hidden size={13} />}>
          Pushed to{' '}
          <ExternalLink href={row.pullRequest.url} className="text-info underline underline-offset-2">
            {referenceOf(row.pullRequest)} {row.pullRequest.title}
          </ExternalLink>
        </Note>
      )
  }
})

function PastRow({ role, text }: PastMessage) {
  if (role === 'tool') return <p className="truncate text-xs text-muted">{text}</p>
  return role === 'user' ? <Bubble>{text}</Bubble> : <Markdown text={text} />
}

function describeLookups(tools: ToolItem[]): string {
  const phrase = (kind: string, verb: string, noun: string) => {
    const amount = tools.filter(({ summary }) => summary.kind === kind).length
    return amount > 0 ? `${verb} ${count(amount, noun)}` : []
  }
  const words = [
    phrase('read', 'read', 'file'),
    phrase('list', 'listed', 'folder'),
    phrase('search', 'searched', 'pattern'),
  ]
    .flat()
    .join(', ')
  return words.charAt(0).toUpperCase() + words.slice(1)
}
