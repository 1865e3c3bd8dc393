import { z } from 'zod'
import { CoppiceError } from '#shared/problem.ts'
import { isCloud } from '#shared/providers.ts'
import { modelsIn } from './catalogue.ts'
import { awsCredentials, googleLogin } from './cloud-logins.ts'
import type { Endpoint } from './endpoint.ts'
import { azureRoot } from './endpoint.ts'
import { refusal, unreachable } from './failures.ts'
import type { ListedModel } from './model-names.ts'
import { ollamaModels, ollamaRoot } from './ollama.ts'

const tokens = z.int().positive().optional().catch(undefined)

/** Anthropic, OpenRouter, vLLM and llama.cpp each have their own name for the context's size. OpenAI has none. */
const openAiStyle = z
  .object({
    data: z
      .array(
        z.object({
          id: z.string(),
          model: z.string().optional().catch(undefined),
          max_input_tokens: tokens,
          context_length: tokens,
          max_model_len: tokens,
          meta: z.object({ n_ctx: tokens }).optional().catch(undefined),
        }),
      )
      .nullable(),
  })
  .transform(({ data }) =>
    (data ?? []).map(({ id, model, meta, ...sizes }) => ({
      id,
      model,
      contextTokens: Object.values(sizes).find(Boolean) ?? meta?.n_ctx,
    })),
  )

const googleStyle = z
  .object({
    models: z.array(
      z.object({
        name: z.string(),
        supportedGenerationMethods: z.array(z.string()).optional(),
        inputTokenLimit: tokens,
      }),
    ),
  })
  .transform(({ models }) =>
    models
      .filter((model) => model.supportedGenerationMethods?.includes('generateContent') ?? true)
      .map(({ name, inputTokenLimit }) => ({
        id: name.replace(/^models\//, ''),
        contextTokens: inputTokenLimit,
      })),
  )

const usualList = z.union([openAiStyle, googleStyle])

function headersFor({ kind, apiKey = '' }: Endpoint): Record<string, string> {
  if (kind === 'anthropic') return { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }
  if (kind === 'google') return { 'x-goog-api-key': apiKey }
  if (kind === 'azure') return { 'api-key': apiKey }
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {}
}

/** Also the cheapest proof that the address and the key are right. */
export async function listModels(endpoint: Endpoint, timeoutMs = 15_000): Promise<ListedModel[]> {
  const { kind, baseUrl } = endpoint
  if (isCloud(kind)) return (await cloudModels(endpoint)).map((id) => ({ id }))
  const root = kind === 'ollama' ? ollamaRoot(endpoint) : kind === 'azure' ? azureRoot(endpoint) : baseUrl
  async function ask(path: string, body?: object): Promise<unknown> {
    const response = await fetch(root + path, {
      headers: headersFor(endpoint),
      signal: AbortSignal.timeout(timeoutMs),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    }).catch((error) => {
      throw unreachable(endpoint, error)
    })
    if (response.status === 404) return undefined
    if (!response.ok) throw refusal(endpoint, response.status, response.statusText, await response.text())
    return response.json().catch(() => undefined)
  }
  const usual = async (path: string) => usualList.safeParse(await ask(path)).data
  // OpenRouter lists its models to anyone.
  if (kind === 'openrouter') await ask('/key')
  const listed =
    kind === 'ollama'
      ? await ollamaModels(ask)
      : kind === 'azure'
        ? // Only this older version lists the deployments, whose names requests take.
          ((await usual('/deployments?api-version=2023-03-15-preview')) ?? (await usual('/v1/models')))
        : await usual(
            `/models${kind === 'anthropic' ? '?limit=1000' : kind === 'google' ? '?pageSize=1000' : ''}`,
          )
  if (listed) return listed
  const hint = kind === 'openai-compatible' ? ': it usually ends in /v1' : ''
  throw new CoppiceError(
    'model-list-missing',
    `${root} did not answer with a list of models. Check the address${hint}.`,
  )
}

/** Listing them there takes a permission that those who may use them often lack. */
async function cloudModels(endpoint: Endpoint): Promise<string[]> {
  if (endpoint.kind === 'bedrock') {
    if (!endpoint.apiKey) await awsCredentials(endpoint)
    return modelsIn('amazon-bedrock')
  }
  await googleLogin(endpoint)
  return [...modelsIn('google-vertex'), ...modelsIn('anthropic').map((id) => id.replace(/-(?=\d{8}$)/, '@'))]
}
