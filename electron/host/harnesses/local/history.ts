import type { LoggedEvent, ReplyPart, ToolResult } from '#shared/events.ts'
import type { CallResult, ConversationEntry } from '../../models/conversation.ts'
import { UntoldNotes } from '../notes.ts'
import { retell, sinceCleared } from '../retell.ts'

const NOT_FINISHED =
  'This call was interrupted and may not have run, or only in part. Check before you repeat it.'

/** The conversation as `model` is to see it. Every call has a result, however the turn was cut short. */
export function historyFrom(logged: LoggedEvent[], model: string): ConversationEntry[] {
  const all = sinceCleared(logged)
  const foreign = all.slice(0, takeoverIndex(all))
  const events = [...foreign.filter(({ type }) => type === 'agent.noted'), ...all.slice(foreign.length)]
  const entries: ConversationEntry[] = foreign.length > 0 ? [{ role: 'user', text: retell(foreign) }] : []
  let unanswered: CallResult[] = []
  let streamed = ''
  const notes = new UntoldNotes()
  for (const event of events) {
    switch (event.type) {
      case 'message.sent':
        entries.push({
          role: 'user',
          text: notes.take() + event.message.text,
          images: event.message.images,
        })
        break
      case 'text.streamed':
        streamed += event.text
        break
      case 'model.replied': {
        streamed = ''
        const parts = replayable(event.parts, event.model === model)
        if (parts.some(({ type }) => type !== 'reasoning')) entries.push({ role: 'assistant', parts })
        unanswered = parts.flatMap((part) =>
          part.type === 'tool-call'
            ? { callId: part.callId, name: part.name, ok: false, text: NOT_FINISHED }
            : [],
        )
        if (unanswered.length > 0) entries.push({ role: 'tool', results: [...unanswered] })
        break
      }
      case 'tool.finished': {
        // Calls finish in order. Their ids cannot be relied on: some servers give every call the same one.
        const call = unanswered.shift()
        if (call) Object.assign(call, { ok: event.result.ok, text: notes.take() + resultText(event.result) })
        break
      }
      case 'turn.ended':
        if (event.outcome === 'stopped' && streamed.trim())
          entries.push({ role: 'assistant', parts: [{ type: 'text', text: streamed }] })
        streamed = ''
        break
      case 'turn.steered':
        streamed = ''
        if (event.prompt) entries.push({ role: 'user', text: event.prompt })
        break
      case 'agent.noted':
        notes.add(event.note)
        break
    }
  }
  // Providers refuse a conversation that ends on the model's own words.
  return entries.at(-1)?.role === 'assistant' ? [...entries, { role: 'user', text: 'Continue.' }] : entries
}

/** Where the Local target took over. Another agent's calls mean nothing to it as calls, so they are retold. */
function takeoverIndex(events: LoggedEvent[]): number {
  const last = events.findLastIndex(({ type }) => type === 'agent.told' || type === 'history.imported')
  if (last === -1) return 0
  const next = events.findIndex(
    ({ type }, index) => index > last && (type === 'message.sent' || type === 'turn.started'),
  )
  return next === -1 ? events.length : next
}

/** Reasoning and its signatures mean something only to the model that made them. */
function replayable(parts: ReplyPart[], sameModel: boolean): ReplyPart[] {
  const said = parts.filter((part) => part.type !== 'text' || part.text.trim() !== '')
  return sameModel
    ? said
    : said.filter(({ type }) => type !== 'reasoning').map((part) => ({ ...part, providerData: undefined }))
}

function resultText({ output, note }: ToolResult): string {
  return note ? `${output.trimEnd()}\n[${note}]`.replace(/^\n+/, '') : output
}
