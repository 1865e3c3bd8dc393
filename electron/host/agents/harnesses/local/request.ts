import { hash } from 'node:crypto'
import type { LoggedEvent } from '#shared/events.ts'
import type { ContextParts, Exchange } from '#shared/local-agent.ts'
import { TOUR_MODEL } from '#shared/tour.ts'
import { defineForModel, type ToolDefinition } from '../../models/conversation.ts'
import type { Reply, ReplyRequest } from '../../models/request-reply.ts'
import { estimateParts, sum } from '../../models/tokens.ts'
import { withSchemaInWords } from '../../models/tool-schemas.ts'
import { tourReply } from '../../models/tour-model.ts'
import type { Tool } from '../../tools/tool.ts'
import { type HistoryEntry, historyFrom, lastSummary } from './history.ts'
import type { Drafter, Run } from './run.ts'

export interface Draft {
  instructions: string
  tools: ToolDefinition[]
  conversation: HistoryEntry[]
  prefix: string
  parts: ContextParts
  /** The sum of `parts`, and that as the provider is likely to count it. */
  estimate: number
  tokens: number
}

const definitions = new WeakMap<Tool, ToolDefinition>()

export function definitionOf(tool: Tool): ToolDefinition {
  const { name, description, schema } = tool
  const definition = definitions.get(tool) ?? (schema ? { name, description, schema } : defineForModel(tool))
  definitions.set(tool, definition)
  return definition
}

const withoutResultImages = (entry: HistoryEntry): HistoryEntry =>
  entry.role === 'tool'
    ? { ...entry, results: entry.results.map(({ images: _images, ...result }) => result) }
    : entry

/** A step drafts its request once to measure it, and again to send it. */
const drafts = new WeakMap<LoggedEvent[], { key: string; draft: Draft }>()

/** The next request, as it would be for `model`. */
export function draftFor(run: Drafter, model: string, events = run.turn.events()): Draft {
  const prompt = run.prompt()
  const instructions = [prompt.instructions, prompt.memory].filter(Boolean).join('\n\n')
  const tools = run.offered
    .map(definitionOf)
    .map((one) => (run.context.refusedSchemas.has(`${model} ${one.name}`) ? withSchemaInWords(one) : one))
  const { summary, seq } = lastSummary(events) ?? {}
  const prefix = hash('sha1', JSON.stringify([instructions, tools, seq])).slice(0, 12)
  const isBlind = run.context.blind.has(model) || run.context.providers.factsOf(model).images === false
  // A subagent's list grows in place.
  const key = JSON.stringify([events.length, model, prefix, isBlind, run.scale])
  const known = drafts.get(events)
  if (known?.key === key) return known.draft
  const whole = historyFrom(events, model, prefix)
  const conversation = isBlind ? whole.map(withoutResultImages) : whole
  const parts = estimateParts(prompt, tools, conversation, Boolean(summary))
  const estimate = sum(Object.values(parts))
  const draft = {
    instructions,
    tools,
    conversation,
    prefix,
    parts,
    estimate,
    tokens: Math.round(estimate * run.scale),
  }
  drafts.set(events, { key, draft })
  return draft
}

/** All that the next request holds but the name of the branch, which a written title may change meanwhile. */
export function keyOfRequest(run: Drafter, model: string): string {
  const events = run.turn
    .events()
    .filter((event) => event.type !== 'agent.noted' || event.note.key !== 'branch')
  const { instructions, tools, conversation } = draftFor(run, model, events)
  const said = conversation.map(({ seq: _seq, ...entry }) => entry)
  const unnamed = instructions.replace(`branch ${run.turn.session.workspace.branch},`, '')
  return JSON.stringify([model, run.choice.effort, unnamed, tools, said])
}

export async function contextSize(run: Drafter, model: string): Promise<number | undefined> {
  const sizes = [(await run.context.providers.learn(model)).contextTokens, run.overflowedAt.get(model)]
  return sizes.filter((size) => size !== undefined).sort((a, b) => a - b)[0]
}

export async function send(
  { context, turn, within, chain }: Drafter,
  model: string,
  purpose: Exchange['purpose'],
  request: Omit<ReplyRequest, 'model' | 'signal'>,
): Promise<Reply> {
  if (model === TOUR_MODEL && purpose !== 'summary') return tourReply({ ...request, signal: turn.signal })
  const [{ requestReply }, choice] = await Promise.all([
    import('../../models/request-reply.ts'),
    context.providers.resolve(model),
  ])
  const origin = {
    sessionId: turn.session.id,
    model,
    purpose,
    within: within.length > 0 ? within : undefined,
    chain: purpose === 'summary' ? undefined : chain,
  }
  return context.exchanges.record(origin, (through) =>
    requestReply({ ...request, model: choice, signal: turn.signal }, through),
  )
}

/** Shows what fills the session's context. `used` is the provider's count, if it has given one. */
export async function meter(
  run: Run,
  model: string,
  { parts, estimate, tokens }: Draft,
  used = tokens,
): Promise<void> {
  if (run.within.length > 0) return
  const shares = Object.entries(parts).map(([name, part]) => [name, Math.round((part * used) / estimate)])
  const size = (await contextSize(run, model)) ?? 0
  run.turn.emit({ type: 'agent.metered', context: { used, size, parts: Object.fromEntries(shares) } })
}
