import type { Embedder } from '../../../extensions/codebase/search.ts'
import { type ToolContext, ToolError } from '../../tools/tool.ts'
import { serverUseOf } from '../servers.ts'
import type { TextBatcher } from '../text-batcher.ts'
import type { Caller } from './run.ts'
import { lastSeen } from './seen.ts'

/** About a fifth of the context, at four bytes to a token. */
const RESULT_BYTES_PER_TOKEN = 0.8

export function contextFor(
  callId: string,
  caller: Caller,
  live: TextBatcher,
  authorize: ToolContext['authorize'],
): ToolContext {
  const { turn, context, delegate, together = 1 } = caller
  const session = turn.latest()
  const size =
    session.chat.meter?.context?.size ||
    context.providers.factsOf(session.chat.agentModel ?? session.chat.model).contextTokens
  // Results that come together may take twice what one may.
  const share = Math.floor(
    ((size ?? Number.POSITIVE_INFINITY) * RESULT_BYTES_PER_TOKEN) / Math.max(1, together / 2),
  )
  return {
    ...context,
    session,
    catalog: caller.catalog,
    tools: caller.tools,
    inSubagent: caller.within.length > 0,
    use: serverUseOf(turn),
    workspace: turn.workspace,
    parts: turn.parts,
    tasks: turn.tasks,
    signal: turn.signal,
    resultLimit: Math.min(context.settings.get('coppice.limits.toolResultBytes'), share),
    embedder: embedderFor(caller),
    rules: turn.rules,
    emit: turn.emit,
    tell: (note) =>
      context.log.find(session.id) && context.log.append(session.id, { type: 'agent.noted', note }),
    seen: (path) => lastSeen(turn, path),
    onOutput: (text) => live.add(text),
    onTerminal(terminal) {
      live.flush()
      turn.emit({ type: 'terminal.opened', callId, ...terminal })
    },
    authorize,
    delegate: (task) =>
      delegate?.(task, callId) ?? Promise.reject(new ToolError('No subagent can be run here.')),
    async askUser(question, options) {
      const { outcome, feedback } = await turn.ask(
        { kind: 'question', question, options },
        'The agent waits for your answer.',
      )
      turn.signal.throwIfAborted()
      if (outcome === 'withdrawn')
        return 'The user is away, and Autopilot is on. Make the most sensible choice, and say which you made.'
      return feedback ? `The user answered: ${feedback}` : 'The user left this to you.'
    },
  }
}

function embedderFor({
  context: { settings, providers, exchanges },
  turn,
  within,
}: Caller): Embedder | undefined {
  const model = settings.get('coppice.embeddingModel')
  if (!model) return undefined
  return {
    model,
    async embed(values) {
      const [{ embed }, choice] = await Promise.all([
        import('../../models/embed.ts'),
        providers.resolve(model),
      ])
      const origin = { sessionId: turn.session.id, model, purpose: 'embedding', within } as const
      return (await exchanges.record(origin, (through) => embed(choice, values, turn.signal, through)))
        .vectors
    },
  }
}
