import type { LoggedEvent } from '#shared/events.ts'
import { tagged } from '../../models/conversation.ts'
import { BYTES_PER_TOKEN, sum, tokensOf } from '../../models/tokens.ts'
import { blockOf } from '../notes.ts'
import { planText, sinceCleared } from '../retell.ts'
import { type HistoryEntry, lastSummary } from './history.ts'
import { fireHooks } from './hooks.ts'
import { draftFor, meter } from './request.ts'
import type { Run } from './run.ts'
import { fairLength, fitted, withoutMiddle } from './shortening.ts'
import { summarize } from './summarize.ts'

/** Shares of the room that the system prompt and the tools leave. */
const SHARES = { tail: 0.25, unread: 0.45, summary: 0.12, messages: 0.12 }
const LEAST_CHARACTERS = 2000

/** Replaces the older part of the conversation with a summary, and shortens what is kept if that is long. False if it would gain nothing. */
export async function compact(
  run: Run,
  model: string,
  size: number,
  { forced = false, whole = false, focus = '' } = {},
): Promise<boolean> {
  const { turn } = run
  const [before, events] = [draftFor(run, model), turn.events()]
  const { conversation, parts } = before
  const room = Math.max(0, size / run.scale - (before.estimate - sum(conversation.map(tokensOf))))
  const characters = (share: number) => Math.max(LEAST_CHARACTERS, Math.floor(room * share * BYTES_PER_TOKEN))
  const cut = cutIndex(conversation, whole ? 0 : room * SHARES.tail, room * SHARES.unread)
  const older = conversation.slice(0, cut)
  const keptFrom = conversation[cut]?.seq ?? (events.at(-1)?.seq ?? 0) + 1
  const cutTo = lengthToCutTo(conversation.slice(cut), events, keptFrom, characters(SHARES.unread))
  // Another target's work comes as one message, with no number.
  const hasWork = older
    .slice(parts.summary ? 1 : 0)
    .some(({ role, seq }) => role === 'assistant' || seq === undefined)
  const isWorthIt =
    hasWork && (forced || sum(older.map(tokensOf)) - (parts.summary ?? 0) >= room * SHARES.summary)
  if (!isWorthIt && !cutTo) return false
  if (isWorthIt) await fireHooks(run, { event: 'PreCompact', trigger: whole ? 'manual' : 'auto' })
  const write = async () =>
    [
      '[The earlier part of this conversation has been summarized. Go on from where it ends, and read a file again before you change it.]',
      standingOrders(events, keptFrom, characters(SHARES.messages)),
      tagged('user_messages', userMessages(events, keptFrom, characters(SHARES.messages))),
      tagged(
        'summary',
        await summarize(run, older, { size, model, most: characters(SHARES.summary), focus }),
      ),
      run.within.length === 0 && tagged('plan', run.context.memory.planOf(turn.session.id)),
      tagged('todo_list', todoList(events)),
    ]
      .filter(Boolean)
      .join('\n\n')
  const earlier = lastSummary(events)
  const kept = isWorthIt
    ? { summary: await write(), keptFrom }
    : { summary: earlier?.summary ?? '', keptFrom: earlier?.keptFrom ?? 0 }
  const event = {
    type: 'conversation.compacted',
    ...kept,
    cutTo,
    tokensBefore: before.tokens,
    tokensAfter: 0,
  } as const
  const after = draftFor(run, model, [...turn.events(), { ...event, seq: Number.MAX_SAFE_INTEGER, at: 0 }])
  turn.emit({ ...event, tokensAfter: after.tokens })
  await meter(run, model, after)
  return true
}

/** Keeps the latest whole steps that fit `room`, and in any case the messages and results that the model has yet to read. */
function cutIndex(conversation: HistoryEntry[], room: number, longestReply: number): number {
  const lastReply = conversation.findLastIndex(({ role }) => role === 'assistant')
  const reply = conversation[lastReply]
  // A call cannot be shortened as a result can.
  const keepsStep = reply && conversation[lastReply + 1]?.role === 'tool' && tokensOf(reply) <= longestReply
  const unread = keepsStep ? lastReply : conversation.findLastIndex(({ role }) => role !== 'user') + 1
  let [cut, kept] = [conversation.length, 0]
  for (const [index, entry] of [...conversation.entries()].reverse()) {
    kept += tokensOf(entry)
    if (kept > room && index < unread) break
    if (entry.seq !== undefined) cut = index
  }
  return cut
}

/** For the results and attachments that are kept, if they are too long. */
function lengthToCutTo(
  kept: HistoryEntry[],
  events: LoggedEvent[],
  keptFrom: number,
  room: number,
): number | undefined {
  const last = lastSummary(events)
  const attached = events.flatMap((event) =>
    event.type === 'context.attached' && event.messageId && event.seq >= keptFrom
      ? event.references.map(({ text = '' }) =>
          text.slice(0, last && event.seq < last.seq ? last.cutTo : undefined),
        )
      : [],
  )
  const texts = [
    ...attached,
    ...kept.flatMap((entry) => (entry.role === 'tool' ? entry.results.map(({ text }) => text) : [])),
  ]
  return sum(texts.map(({ length }) => length)) > room ? fairLength(texts, room) : undefined
}

function userMessages(events: LoggedEvent[], before: number, room: number): string {
  const texts = sinceCleared(events).flatMap((event) =>
    event.type === 'message.sent' && event.seq < before && !event.message.command && !event.message.automatic
      ? event.message.text
      : [],
  )
  return fitted(texts, room).join('\n---\n')
}

/** What a hook said at the start, and the latest prompt or skill that the user ran. */
function standingOrders(events: LoggedEvent[], before: number, room: number): string {
  const given = sinceCleared(events).flatMap((event) =>
    event.type === 'context.attached' && event.seq < before
      ? event.references.filter(({ binding }) => binding)
      : [],
  )
  const kept = [/^\w+Start hook$/, /^\//].flatMap(
    (name) => given.findLast(({ label }) => name.test(label)) ?? [],
  )
  return kept
    .map((one) => blockOf({ ...one, text: withoutMiddle(one.text ?? '', Math.floor(room / kept.length)) }))
    .join('\n')
}

function todoList(events: LoggedEvent[]): string {
  const last = sinceCleared(events).findLast((event) => event.type === 'plan.updated')
  return last ? planText({ steps: last.plan.steps }) : ''
}
