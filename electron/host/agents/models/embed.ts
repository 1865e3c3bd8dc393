import { embedMany } from 'ai'
import type { Usage } from '#shared/spending.ts'
import { explain } from './explain.ts'
import { embeddingModel } from './language-model.ts'
import type { ModelChoice } from './providers.ts'

export async function embed(
  model: ModelChoice,
  values: string[],
  signal: AbortSignal,
  through: typeof fetch,
): Promise<{ vectors: number[][]; usage: Usage }> {
  const request = { model: await embeddingModel(model, through), values, abortSignal: signal, maxRetries: 0 }
  const { embeddings, usage } = await embedMany(request).catch((error) => {
    signal.throwIfAborted()
    throw explain(model.endpoint, error)
  })
  return { vectors: embeddings, usage: { inputTokens: usage.tokens || 0, outputTokens: 0 } }
}
