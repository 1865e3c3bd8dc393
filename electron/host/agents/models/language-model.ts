import type { EmbeddingModel, LanguageModel } from 'ai'
import { CoppiceError } from '#shared/problem.ts'
import type { Endpoint } from './endpoint.ts'
import type { ModelChoice } from './providers.ts'

async function providerFor({ kind, baseUrl, apiKey }: Endpoint, through: typeof fetch) {
  const options = { baseURL: baseUrl, apiKey, fetch: through }
  switch (kind) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options)
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options)
    case 'google':
      return (await import('@ai-sdk/google')).createGoogle(options)
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible')
      return createOpenAICompatible({ ...options, name: 'compatible', includeUsage: true })
    }
  }
}

export async function languageModel(
  { endpoint, modelId }: ModelChoice,
  through: typeof fetch,
): Promise<LanguageModel> {
  return (await providerFor(endpoint, through)).languageModel(modelId)
}

export async function embeddingModel(
  { endpoint, modelId }: ModelChoice,
  through: typeof fetch,
): Promise<EmbeddingModel> {
  if (endpoint.kind === 'anthropic')
    throw new CoppiceError(
      'model-refused',
      `${endpoint.name} has no embedding models. Change coppice.embeddingModel.`,
    )
  return (await providerFor(endpoint, through)).embeddingModel(modelId)
}
