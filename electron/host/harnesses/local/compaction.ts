import type { LoggedEvent } from '#shared/events.ts'
import { planText, sinceCleared } from '../retell.ts'
import type { HistoryEntry } from './history.ts'
import { draftFor, meter } from './request.ts'
import type { Run } from './run.ts'
import { fitted, summarize, tagged } from './summarize.ts'
import { BYTES_PER_TOKEN, sum, tokensOf } from './tokens.ts'

/** Shares of the room that the system prompt and the tools leave. */
const SHARES = { tail: 0.25, summary: 0.15, messages: 0.15 }
const LEAST_CHARACTERS = 2000

/** Replaces the older part of the conversation with a summary. False if that would gain nothing. */
export async function compact(
  run: Run,
  model: string,
  size: number,
  { forced = false, whole = false, focus = '' } = {},
): Promise<boolean> {
  const { turn } = run
  const before = draftFor(run, model)
  const { conversation, parts } = before
  const room = Math.max(0, size / run.scale - (before.estimate - sum(conversation.map(tokensOf))))
  const cut = cutIndex(conversation, whole ? 0 : room * SHARES.tail)
  const older = conversation.slice(0, cut)
  const gain = sum(older.map(tokensOf)) - (parts.summary ?? 0)
  // Another target's work comes as one message, with no number.
  const hasWork = older
    .slice(parts.summary ? 1 : 0)
    .some(({ role, seq }) => role === 'assistant' || seq === undefined)
  if (!hasWork || (!forced && gain < room * SHARES.summary)) return false
  const characters = (share: number) => Math.max(LEAST_CHARACTERS, Math.floor(room * share * BYTES_PER_TOKEN))
  const events = turn.events()
  const keptFrom = conversation[cut]?.seq ?? (events.at(-1)?.seq ?? 0) + 1
  const written = await summarize(run, older, { size, model, most: characters(SHARES.summary), focus })
  const summary = [
    '[The earlier part of this conversation has been summarized. Go on from where it ends, and read a file again before you change it.]',
    tagged('user_messages', userMessages(events, keptFrom, characters(SHARES.messages))),
    tagged('summary', written),
    run.within.length === 0 && tagged('plan', run.context.memory.planOf(turn.session.id)),
    tagged('todo_list', todoList(events)),
  ]
    .filter(Boolean)
    .join('\n\n')
  const tokensAfter =
    before.tokens -
    Math.round((sum(older.map(tokensOf)) - tokensOf({ role: 'user', text: summary })) * run.scale)
  turn.emit({ type: 'conversation.compacted', summary, keptFrom, tokensBefore: before.tokens, tokensAfter })
  await meter(run, model, draftFor(run, model))
  return true
}

/** Keeps the latest whole steps that fit. A message that has had no answer yet is kept whatever its size. */
function cutIndex(conversation: HistoryEntry[], room: number): number {
  let [cut, kept] = [conversation.length, 0]
  let unanswered = true
  for (const [index, entry] of [...conversation.entries()].reverse()) {
    kept += tokensOf(entry)
    unanswered &&= entry.role === 'user'
    if (kept > room && !unanswered) break
    if (entry.seq !== undefined) cut = index
  }
  return cut
}

function userMessages(events: LoggedEvent[], before: number, room: number): string {
  const texts = sinceCleared(events).flatMap((event) =>
    event.type === 'message.sent' && event.seq < before && !event.message.command && !event.message.automatic
      ? event.message.text
      : [],
  )
  return fitted(texts, room).join('\n---\n')
}

function todoList(events: LoggedEvent[]): string {
  const last = sinceCleared(events).findLast((event) => event.type === 'plan.updated')
  return last ? planText({ steps: last.plan.steps }) : ''
}
