import type { EventOf, LoggedEvent, ReplyPart, ToolResult } from '#shared/events.ts'
import type { CallResult, ConversationEntry } from '../../models/conversation.ts'
import { attachedText, blockOf, UntoldNotes } from '../notes.ts'
import { retell, sinceCleared } from '../retell.ts'
import { withoutMiddle } from './shortening.ts'

const NOT_FINISHED =
  'This call was interrupted and may not have run, or only in part. Check before you repeat it.'

/** `seq` is that of the event that it began with. A conversation can be cut before an entry that has one. */
export type HistoryEntry = ConversationEntry & { seq?: number }

/** Some servers give every call of a reply the same id, and Coppice's events need to tell them apart. */
export function withDistinctIds<Call extends { callId: string }>(calls: Call[]): Call[] {
  return calls.map((call, index) =>
    calls.findIndex(({ callId }) => callId === call.callId) === index
      ? call
      : { ...call, callId: `${call.callId}:${index}` },
  )
}

/** The summary that now stands for the start of the conversation, if one does. */
export function lastSummary(
  logged: LoggedEvent[],
): LoggedEvent<EventOf<'conversation.compacted'>> | undefined {
  const last = sinceCleared(logged).findLast(
    ({ type }) => type === 'conversation.compacted' || isForeign(type),
  )
  return last?.type === 'conversation.compacted' ? last : undefined
}

/**
 * The conversation as `model` is to see it. Every call has a result, however the turn was cut short.
 * `prefix` stands for the system prompt, the tools and the summary that it will follow.
 */
export function historyFrom(logged: LoggedEvent[], model: string, prefix?: string): HistoryEntry[] {
  const all = sinceCleared(logged)
  const summary = lastSummary(all)
  const entries = entriesOf(all, model, prefix)
  const kept = summary?.summary
    ? [
        { role: 'user' as const, text: summary.summary },
        ...entries.slice(indexFrom(entries, summary.keptFrom)),
      ]
    : entries
  // Providers refuse a conversation in which nothing follows the model's own words.
  const history: HistoryEntry[] = []
  kept.forEach((entry, index) => {
    history.push(entry)
    if (entry.role === 'assistant' && (kept[index + 1]?.role ?? 'assistant') === 'assistant')
      history.push({ role: 'user', text: 'Continue.' })
  })
  return history
}

/** These change what came before them. */
const REACHES_BACK = /^(conversation\.|context\.attached|message\.s|agent\.told|history\.)/

/** By a conversation's first event, so that each step replays only what is new. */
const replays = new WeakMap<
  LoggedEvent,
  { key: string; read: LoggedEvent[]; replay: ReturnType<typeof replay> }
>()

function entriesOf(all: LoggedEvent[], model: string, prefix?: string): HistoryEntry[] {
  if (!all[0]) return []
  const [known, key] = [replays.get(all[0]), `${model} ${prefix}`]
  const isContinued =
    known?.key === key && all[known.read.length - 1] === known.read.at(-1) && !known.replay.isAllForeign
  const added = isContinued ? all.slice(known.read.length) : undefined
  const goesOn = known && added && !added.some(({ type }) => REACHES_BACK.test(type))
  const current = goesOn ? known.replay : replay(all, (event) => replayable(event, model, prefix))
  if (goesOn) added.forEach(current.add)
  replays.set(all[0], { key, read: all, replay: current })
  return current.entries
}

function indexFrom(entries: HistoryEntry[], first: number): number {
  const index = entries.findIndex(({ seq = 0 }) => seq >= first)
  return index === -1 ? entries.length : index
}

function replay(all: LoggedEvent[], partsOf: (event: EventOf<'model.replied'>) => ReplyPart[]) {
  const foreign = all.slice(0, takeoverIndex(all))
  const events = [...foreign.filter(({ type }) => type === 'agent.noted'), ...all.slice(foreign.length)]
  const entries: HistoryEntry[] = foreign.length > 0 ? [{ role: 'user', text: retell(foreign) }] : []
  let unanswered: { callId: string; result: CallResult }[] = []
  let streamed = ''
  const notes = new UntoldNotes()
  const cuts = events.filter((event) => event.type === 'conversation.compacted')
  const shortened = (text: string, seq: number) =>
    withoutMiddle(
      text,
      Math.min(...cuts.map(({ cutTo, seq: at }) => (at > seq && cutTo) || text.length), text.length),
    )
  const attached = attachedText(events, shortened)
  const attachedImages = new Map(
    events.flatMap((event) =>
      event.type === 'context.attached' && event.references.some(({ images }) => images)
        ? [[event.messageId, event.references.flatMap(({ images = [] }) => images)]]
        : [],
    ),
  )
  function add(event: LoggedEvent): void {
    const { seq } = event
    switch (event.type) {
      case 'message.sent': {
        const { id, text, command } = event.message
        const all = [...(event.message.images ?? []), ...(attachedImages.get(id) ?? [])]
        const images = all[0] ? all : undefined
        if (!command)
          entries.push({ role: 'user', seq, text: notes.take() + (attached.get(id) ?? '') + text, images })
        break
      }
      case 'text.streamed':
        streamed += event.text
        break
      case 'model.replied': {
        streamed = ''
        const parts = partsOf(event)
        if (parts.some(({ type }) => type !== 'reasoning')) entries.push({ role: 'assistant', seq, parts })
        const results = parts.flatMap((part) =>
          part.type === 'tool-call'
            ? { callId: part.callId, name: part.name, ok: false, text: NOT_FINISHED }
            : [],
        )
        if (results.length > 0) entries.push({ role: 'tool', results })
        unanswered = withDistinctIds(results.map((result) => ({ callId: result.callId, result })))
        break
      }
      case 'tool.finished': {
        // Stored sessions have calls that share an id. Those finished in order.
        const [call] = unanswered.splice(
          Math.max(
            0,
            unanswered.findIndex(({ callId }) => callId === event.callId),
          ),
          1,
        )
        const at = entries.findLastIndex(({ role }) => role === 'tool')
        const entry = entries[at]
        if (!call || entry?.role !== 'tool') break
        const { ok, images } = event.result
        const text = notes.take() + shortened(resultText(event.result), seq)
        // A new entry, because an earlier request has the old one.
        entries[at] = {
          role: 'tool',
          results: entry.results.map((one) => (one === call.result ? { ...one, ok, text, images } : one)),
        }
        break
      }
      case 'turn.ended':
        if (event.outcome === 'stopped' && streamed.trim())
          entries.push({ role: 'assistant', seq, parts: [{ type: 'text', text: streamed }] })
        streamed = ''
        break
      case 'turn.steered':
        streamed = ''
        if (event.prompt) entries.push({ role: 'user', seq, text: event.prompt })
        break
      case 'agent.noted':
        notes.add(event.note)
        break
    }
  }
  events.forEach(add)
  return { entries, add, isAllForeign: foreign.length === all.length }
}

const isForeign = (type: LoggedEvent['type']) => type === 'agent.told' || type === 'history.imported'

/** Where the Local target took over. Another agent's calls mean nothing to it as calls, so they are retold. */
function takeoverIndex(events: LoggedEvent[]): number {
  const last = events.findLastIndex(({ type }) => isForeign(type))
  if (last === -1) return 0
  const next = events.findIndex(
    ({ type }, index) => index > last && (type === 'message.sent' || type === 'turn.started'),
  )
  return next === -1 ? events.length : next
}

/** Reasoning and its signatures mean something only to the model that made them, and Anthropic's only after the same prefix. */
function replayable(reply: EventOf<'model.replied'>, model: string, prefix?: string): ReplyPart[] {
  const said = reply.parts.filter((part) => part.type !== 'text' || part.text.trim() !== '')
  if (reply.model !== model)
    return said
      .filter(({ type }) => type !== 'reasoning')
      .map((part) => ({ ...part, providerData: undefined }))
  return reply.prefix === prefix
    ? said
    : said.filter(({ type, providerData }) => type !== 'reasoning' || !('anthropic' in Object(providerData)))
}

export function resultText({ output, note, guidance = [] }: ToolResult): string {
  const after = [...(note ? [`[${note}]`] : []), ...guidance.map(blockOf)]
  return after[0] ? [output.trimEnd(), ...after].join('\n').replace(/^\n+/, '') : output
}
