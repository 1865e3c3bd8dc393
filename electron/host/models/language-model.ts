import type { LanguageModel } from 'ai'
import type { ModelChoice } from './providers.ts'

export async function languageModel({ endpoint, modelId }: ModelChoice): Promise<LanguageModel> {
  const options = { baseURL: endpoint.baseUrl, apiKey: endpoint.apiKey }
  switch (endpoint.kind) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options)(modelId)
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options).responses(modelId)
    case 'google':
      return (await import('@ai-sdk/google')).createGoogle(options)(modelId)
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible')
      return createOpenAICompatible({ ...options, name: 'compatible', includeUsage: true })(modelId)
    }
  }
}
