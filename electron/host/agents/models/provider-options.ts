// What each provider must be told in its own words: where to cache, and whether to keep or show reasoning.
import type { ProviderMetadata } from 'ai'
import type { Effort } from '#shared/local-agent.ts'
import type { ModelChoice } from './providers.ts'

/** These think unasked, but show it only when asked. Google's other models refuse the option. */
const THINKING_GEMINI = /^gemini-(?!1\.|2\.0)/

/** Bedrock refuses a cache point for a model that has no cache. */
export function cacheMarker({
  endpoint: { kind },
  modelId,
  facts,
}: ModelChoice): ProviderMetadata | undefined {
  if (kind === 'bedrock')
    return /anthropic\./.test(modelId) && facts.price?.cacheRead
      ? { bedrock: { cachePoint: { type: 'default' } } }
      : undefined
  if (kind === 'openrouter' && !/^~?anthropic\//.test(modelId)) return undefined
  return { anthropic: { cacheControl: { type: 'ephemeral' } } }
}

export function providerOptions(
  { modelId }: ModelChoice,
  effort?: Effort,
  cacheKey?: string,
): ProviderMetadata {
  // OpenAI otherwise keeps each reply and expects later requests to refer to it by id.
  const openai = { store: false, promptCacheKey: cacheKey }
  const google =
    THINKING_GEMINI.test(modelId) && effort !== 'none' ? { thinkingConfig: { includeThoughts: true } } : {}
  return {
    openai,
    azure: openai,
    google,
    vertex: google,
    openrouter: effort ? { reasoning: { effort } } : {},
  }
}
