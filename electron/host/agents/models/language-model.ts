import type { EmbeddingModel, LanguageModel } from 'ai'
import type { Effort } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import { awsCredentials, googleLogin } from './cloud-logins.ts'
import type { Endpoint } from './endpoint.ts'
import { azureRoot } from './endpoint.ts'
import { ollamaRoot, withContext } from './ollama.ts'
import type { ModelChoice } from './providers.ts'

interface Models {
  languageModel(id: string): LanguageModel
  embeddingModel(id: string): EmbeddingModel
}

async function providerFor({ endpoint, modelId }: ModelChoice, through: typeof fetch): Promise<Models> {
  const { kind, baseUrl, apiKey } = endpoint
  const options = { baseURL: baseUrl, apiKey, fetch: through }
  switch (kind) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options)
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options)
    case 'google':
      return (await import('@ai-sdk/google')).createGoogle(options)
    case 'azure':
      return (await import('@ai-sdk/azure')).createAzure({ ...options, baseURL: `${azureRoot(endpoint)}/v1` })
    case 'bedrock': {
      const login = apiKey ? undefined : await awsCredentials(endpoint)
      const { createAmazonBedrock } = await import('@ai-sdk/amazon-bedrock')
      // An empty key keeps it from taking one from the environment.
      return createAmazonBedrock({
        ...options,
        apiKey: apiKey ?? '',
        region: endpoint.region,
        credentialProvider: login && (async () => login),
      })
    }
    case 'vertex':
      return vertexFor(endpoint, modelId, through)
    case 'openrouter': {
      const openRouter = (await import('@openrouter/ai-sdk-provider')).createOpenRouter({
        ...options,
        compatibility: 'strict',
        // It would otherwise cut the middle out of a prompt that is too long for a small model.
        extraBody: { plugins: [{ id: 'context-compression', enabled: false }] },
      })
      return {
        languageModel: (id) => openRouter.chat(id),
        embeddingModel: (id) => openRouter.textEmbeddingModel(id),
      }
    }
    case 'ollama':
      return (await import('ollama-ai-provider-v2')).createOllama({
        baseURL: `${ollamaRoot(endpoint)}/api`,
        headers: apiKey ? { authorization: `Bearer ${apiKey}` } : undefined,
        fetch: through,
      })
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible')
      return createOpenAICompatible({ ...options, name: 'compatible', includeUsage: true })
    }
  }
}

async function vertexFor(endpoint: Endpoint, modelId: string, through: typeof fetch): Promise<Models> {
  const { token, client, project } = await googleLogin(endpoint)
  const location = endpoint.region
  const at = (version: string, publisher: string) =>
    `${endpoint.baseUrl}/${version}/projects/${project}/locations/${location}/publishers/${publisher}`
  const options = { project, location, fetch: through }
  if (modelId.startsWith('claude'))
    return (await import('@ai-sdk/google-vertex/anthropic')).createVertexAnthropic({
      ...options,
      baseURL: at('v1', 'anthropic/models'),
      generateAuthToken: async () => token,
    })
  return (await import('@ai-sdk/google-vertex')).createGoogleVertex({
    ...options,
    apiKey: '',
    baseURL: at('v1beta1', 'google'),
    googleAuthOptions: { authClient: client },
  })
}

export async function languageModel(
  model: ModelChoice,
  through: typeof fetch,
  effort?: Effort,
): Promise<LanguageModel> {
  const { endpoint, facts } = model
  const thinks = effort && effort !== 'none'
  const sending = endpoint.kind === 'ollama' ? withContext(through, facts.contextTokens, thinks) : through
  return (await providerFor(model, sending)).languageModel(model.modelId)
}

export async function embeddingModel(model: ModelChoice, through: typeof fetch): Promise<EmbeddingModel> {
  if (model.endpoint.kind === 'anthropic')
    throw new CoppiceError(
      'model-refused',
      `${model.endpoint.name} has no embedding models. Change coppice.embeddingModel.`,
    )
  return (await providerFor(model, through)).embeddingModel(model.modelId)
}
