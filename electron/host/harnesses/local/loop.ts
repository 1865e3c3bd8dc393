import { CoppiceError } from '#shared/problem.ts'
import type { Providers } from '../../models/providers.ts'
import type { Reply } from '../../models/request-reply.ts'
import { readImage } from '../../store/images.ts'
import { taskComplete } from '../../tools/task-complete.ts'
import { Autopilot } from '../autopilot.ts'
import type { Harness, Turn } from '../harness.ts'
import { TextBatcher } from '../text-batcher.ts'
import { type GateContext, passGate } from './gate.ts'
import { historyFrom } from './history.ts'
import { instructionsFor } from './instructions.ts'
import { withRetries } from './retries.ts'

export interface LocalContext extends GateContext {
  providers: Providers
}

export function createLocalHarness(context: LocalContext): Harness {
  return { runTurn: (turn) => loop(turn, context) }
}

async function loop(turn: Turn, context: LocalContext): Promise<void> {
  const autopilot = new Autopilot(turn, `call ${taskComplete.name}`)
  for (let steps = 1; ; steps++) {
    const calls = await withRetries(turn, async () => {
      const reply = await streamReply(turn, context)
      turn.emit({ type: 'model.replied', model: turn.session.model, parts: reply.parts, usage: reply.usage })
      const made = reply.parts.filter((part) => part.type === 'tool-call')
      if (made.length === 0 && !autopilot.complete) requireAnswer(reply)
      return made
    })
    if (calls.length === 0 && !autopilot.reminder()) return
    for (const call of calls) {
      await passGate(call, turn, context)
      turn.signal.throwIfAborted()
      autopilot.complete ||= call.name === taskComplete.name
    }
    if (steps % context.settings.get('coppice.limits.stepsPerTurn') === 0) {
      const { outcome } = await turn.ask(
        { kind: 'continue', steps },
        'This turn has reached the limit in coppice.limits.stepsPerTurn.',
      )
      turn.signal.throwIfAborted()
      if (outcome !== 'allowed') return
    }
  }
}

async function streamReply(turn: Turn, { providers, tools }: LocalContext): Promise<Reply> {
  const { requestReply } = await import('../../models/request-reply.ts')
  const text = new TextBatcher((batch) => turn.emit({ type: 'text.streamed', text: batch }))
  const reasoning = new TextBatcher((batch) => turn.emit({ type: 'reasoning.streamed', text: batch }))
  const rules = turn.rules()
  try {
    return await requestReply({
      model: await providers.resolve(turn.session.model),
      instructions: instructionsFor(turn.session, rules),
      conversation: historyFrom(turn.events(), turn.session.model),
      readImage: (name) => readImage(turn.workspace.folders, name),
      tools: tools.filter((tool) => tool.isOffered?.(rules) ?? true),
      signal: turn.signal,
      onText(kind, delta) {
        const [current, other] = kind === 'text' ? [text, reasoning] : [reasoning, text]
        other.flush()
        current.add(delta)
      },
    })
  } finally {
    reasoning.flush()
    text.flush()
  }
}

function requireAnswer({ parts, cutShort }: Reply): void {
  if (cutShort === 'length') {
    throw new CoppiceError(
      'model-reply-cut',
      "The reply was cut at the model's length limit. Retry to let it go on, or choose a model with a larger context.",
    )
  }
  if (cutShort === 'content-filter') {
    throw new CoppiceError(
      'model-reply-filtered',
      "The provider's content filter stopped the reply. Reword the message, or choose another model.",
    )
  }
  if (!parts.some((part) => part.type === 'text' && part.text.trim())) {
    throw new CoppiceError(
      'model-reply-empty',
      'The model ended its turn without an answer. Retry, or choose a model that can call tools.',
    )
  }
}
