import { currentEvents } from './current-events.ts'
import type { LoggedEvent } from './events.ts'
import { describeBlocked } from './permission-wording.ts'
import type { Session } from './session.ts'
import { extendTranscript, type TranscriptItem } from './transcript.ts'
import { describeHook, describeRequest, toolVerbs } from './wording.ts'

export const exportFormats = ['markdown', 'json'] as const

export type ExportFormat = (typeof exportFormats)[number]

/** Longer than any run of backticks inside, so that no output can end it. */
export function fenced(text: string, language = ''): string {
  const fence = '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length + 1), 3),
  )
  return text.trim() && `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

const quoted = (text: string) => text.replace(/^/gm, '> ')

function blocksOf(item: TranscriptItem): string[] {
  switch (item.kind) {
    case 'user':
      return [`## You${item.agent ? `, to ${item.agent}` : ''}`, quoted(item.text)]
    case 'text':
      return [item.text.trim()]
    case 'tool': {
      const { summary, result, nested = [] } = item
      const verb =
        toolVerbs[summary.kind][!result ? 'doing' : result.ok || result.command ? 'done' : 'failed']
      const shown =
        result?.command || !result?.ok || summary.kind === 'other' ? [result?.output, result?.note] : []
      return [
        `**${verb}**`,
        fenced([summary.subject, ...shown].filter(Boolean).join('\n')),
        fenced(result?.edit?.diff ?? '', 'diff'),
        nested[0] ? quoted(paragraphs(nested)) : '',
      ]
    }
    case 'hook':
      return [
        `**${describeHook(item.hook, item.ending)}**`,
        fenced([item.hook.command, item.ending?.output].filter(Boolean).join('\n')),
      ]
    case 'approval':
      return [
        `*Asked to ${describeRequest(item.approval.request).action}: ${item.outcome}*`,
        quoted(item.feedback ?? '').replace(/^> $/, ''),
      ]
    case 'ending':
      return [
        `*The turn ${item.outcome === 'failed' ? 'failed' : `was ${item.outcome}`}.* ${item.problem?.message ?? ''}`.trim(),
      ]
    case 'blocked':
      return [`*${item.from}.* ${describeBlocked(item.blocked)}`]
    case 'milestone':
      return [`*${item.text}*`]
    case 'history':
      return item.messages.map(({ role, text }) => quoted(`${role}: ${text}`))
    case 'pull-request':
      return [`Pull request: ${item.pullRequest.url}`]
    default:
      return []
  }
}

const paragraphs = (items: TranscriptItem[]) => items.flatMap(blocksOf).filter(Boolean).join('\n\n')

/** The conversation as it now stands, without what a restore has set aside. */
export function conversationOf(session: Session, events: LoggedEvent[]) {
  const { id, title, status, createdAt, usage } = session
  const { target, model } = session.chat
  const { branch, baseRef: base } = session.workspace
  const transcript = extendTranscript([], currentEvents(events))
  return { id, title, status, branch, base, target, model, createdAt, usage, transcript }
}

export function formatExport(conversation: ReturnType<typeof conversationOf>, format: ExportFormat): string {
  if (format === 'json') return `${JSON.stringify(conversation, null, 2)}\n`
  const { title, branch, base, createdAt, transcript } = conversation
  return `# ${title}\n\n${branch}, from ${base}, started ${new Date(createdAt).toISOString()}\n\n${paragraphs(transcript)}\n`
}
