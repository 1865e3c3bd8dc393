import { CoppiceError, toProblem } from '#shared/problem.ts'
import { readImage } from '../../../base/store/images.ts'
import type { Reply } from '../../models/request-reply.ts'
import { memoryTool } from '../../tools/memory.ts'
import { HeldStream } from '../reply-stream.ts'
import { compact } from './compaction.ts'
import { withoutImages, withoutSchemas } from './refused-parts.ts'
import { contextSize, draftFor, keyOfRequest, meter, send } from './request.ts'
import { modelFor, type Work, withRetries } from './retries.ts'
import type { Drafter, EarlyRequest, Run } from './run.ts'
import { readTextCalls } from './text-calls.ts'

/** The rest is room for the reply, and for the error of the estimate. */
const COMPACT_AT = 0.8
const MOST_OVERFLOWS = 3

/** `unclear` is for a reply with a tool call as text that was not run. */
type Step = Reply & { unclear?: boolean }

/** Ask is the one read-only agent that writes no plan. */
export const isLight = ({ within, readOnly, tools }: Drafter) =>
  within.length > 0 || (readOnly && !tools.includes(memoryTool))

/** Gets the model's next reply, summarizing the conversation first if that is what it takes. */
export async function takeStep(run: Run, mayBeEmpty: boolean): Promise<Step> {
  if (run.shared.ending) throw run.shared.ending
  for (let overflows = 0; ; overflows++) {
    const likely = run.picked ?? run.turn.events().findLast((event) => event.type === 'model.replied')?.model
    const work: Work = { light: isLight(run), tokens: draftFor(run, likely ?? '').tokens }
    const { model } = await modelFor(run, work)
    const size = await contextSize(run, model)
    const compacted =
      size !== undefined && work.tokens > size * COMPACT_AT && (await compact(run, model, size))
    if (compacted) work.tokens = draftFor(run, model).tokens
    try {
      return await withRetries(run, work, (picked) => streamReply(run, picked, mayBeEmpty))
    } catch (error) {
      if (toProblem(error).code !== 'model-context-full' || overflows === MOST_OVERFLOWS) throw error
      const smaller = Math.min(work.tokens, size ?? work.tokens)
      if (!(await compact(run, model, smaller, { forced: true }))) throw error
      run.overflowedAt.set(model, smaller)
    }
  }
}

async function streamReply(run: Run, model: string, mayBeEmpty: boolean): Promise<Step> {
  const { turn, within } = run
  const draft = draftFor(run, model)
  const stream = new HeldStream(turn)
  const onText = stream.add.bind(stream)
  const replying =
    takeEarly(run, model)?.claim(onText) ??
    send(run, model, within.length > 0 ? 'subagent' : 'step', {
      ...draft,
      readImage: (name) => readImage(turn.workspace.folders, name),
      effort: run.choice.effort,
      cacheKey: turn.session.id,
      onText,
    })
  const reply = await replying
    .finally(() => stream.end())
    .catch((error) => {
      const change = withoutImages(run, model, draft, error) ?? withoutSchemas(run, model, error)
      if (!change) throw error
      turn.emit({ type: 'turn.steered', text: change })
    })
  if (!reply) return streamReply(run, model, mayBeEmpty)
  const { usage } = reply
  const written = reply.cutShort ? {} : readTextCalls(reply.parts, run.tools, draft.conversation)
  const parts = written.parts ?? reply.parts
  const revised = reply.revised || Boolean(written.parts) || undefined
  turn.emit({ type: 'model.replied', model, parts, usage, prefix: draft.prefix, revised })
  // Some servers count only what they had not cached, so a low count is not believed.
  run.scale = Math.max(1, usage.inputTokens / draft.estimate)
  await meter(run, model, draft, usage.inputTokens ? usage.inputTokens + usage.outputTokens : undefined)
  if (!mayBeEmpty && !parts.some(({ type }) => type === 'tool-call')) requireAnswer(reply)
  return { ...reply, parts, unclear: written.unclear }
}

function takeEarly(run: Run, model: string): EarlyRequest | undefined {
  const { early } = run
  run.early = undefined
  return early && early.key !== keyOfRequest(run, model) ? void early.abandon() : early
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
