import { z } from 'zod'
import { CoppiceError } from '#shared/problem.ts'
import type { Endpoint } from './endpoint.ts'
import { refusal, unreachable } from './failures.ts'

export interface ListedModel {
  id: string
  contextTokens?: number
}

const tokens = z.int().positive().optional().catch(undefined)

/** Anthropic, OpenRouter, vLLM and llama.cpp each have their own name for the context's size. OpenAI has none. */
const openAiStyle = z
  .object({
    data: z
      .array(
        z.object({
          id: z.string(),
          max_input_tokens: tokens,
          context_length: tokens,
          max_model_len: tokens,
          meta: z.object({ n_ctx: tokens }).optional().catch(undefined),
        }),
      )
      .nullable(),
  })
  .transform(({ data }) =>
    (data ?? []).map(({ id, meta, ...sizes }) => ({
      id,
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

function requestFor({ kind, apiKey = '' }: Endpoint): { query: string; headers: Record<string, string> } {
  if (kind === 'anthropic')
    return { query: '?limit=1000', headers: { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' } }
  if (kind === 'google') return { query: '?pageSize=1000', headers: { 'x-goog-api-key': apiKey } }
  return { query: '', headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {} }
}

/** Also the cheapest proof that the address and the key are right. */
export async function listModels(endpoint: Endpoint, timeoutMs = 15_000): Promise<ListedModel[]> {
  const { query, headers } = requestFor(endpoint)
  const url = `${endpoint.baseUrl}/models`
  const response = await fetch(url + query, { headers, signal: AbortSignal.timeout(timeoutMs) }).catch(
    (error) => {
      throw unreachable(endpoint, error)
    },
  )
  if (!response.ok && response.status !== 404)
    throw refusal(endpoint, response.status, response.statusText, await response.text())
  const listed = z.union([openAiStyle, googleStyle]).safeParse(await response.json().catch(() => undefined))
  if (response.ok && listed.success) return listed.data
  throw new CoppiceError(
    'model-list-missing',
    `${url} did not answer with a list of models. Check the address: it usually ends in /v1.`,
  )
}
