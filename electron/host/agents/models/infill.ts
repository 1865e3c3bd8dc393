// Fill-in-the-middle. No server says whether it has it, so each way is tried once for a model.

import { z } from 'zod'
import type { Usage } from '#shared/spending.ts'
import { refusal, unreachable } from './failures.ts'
import { ollamaRoot } from './ollama.ts'
import type { ModelChoice } from './providers.ts'

const MOST_TOKENS = 128

/** A gateway may forbid the paths that it does not know. If the key is bad, the chat request says so. */
const NOT_OFFERED = [400, 401, 403, 404, 405, 422, 501]

export interface Gap {
  prefix: string
  suffix: string
}

const tokens = z.number().default(0)

const llamaReply = z
  .object({ content: z.string(), tokens_evaluated: tokens, tokens_predicted: tokens })
  .transform((reply) => ({
    text: reply.content,
    usage: { inputTokens: reply.tokens_evaluated, outputTokens: reply.tokens_predicted },
  }))

const choice = z.union([
  z.object({ text: z.string() }).transform(({ text }) => text),
  z.object({ message: z.object({ content: z.string() }) }).transform(({ message }) => message.content),
])

const completionReply = z
  .object({
    choices: z.tuple([choice], z.unknown()),
    usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens }).prefault({}),
  })
  .transform(({ choices: [text], usage }) => ({
    text,
    usage: { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens },
  }))

const completion = (path: string) => ({
  url: (base: string) => `${base}/${path}`,
  body: ({ prefix, suffix }: Gap) => ({ prompt: prefix, suffix, max_tokens: MOST_TOKENS }),
  reply: completionReply,
})

/** llama.cpp's, Mistral's, and the one of Ollama and DeepSeek. */
const WAYS = [
  {
    url: (base: string) => `${base.replace(/\/v1$/, '')}/infill`,
    body: ({ prefix, suffix }: Gap) => ({
      input_prefix: prefix,
      input_suffix: suffix,
      n_predict: MOST_TOKENS,
    }),
    reply: llamaReply,
  },
  completion('fim/completions'),
  completion('completions'),
]

export class Infill {
  /** The ways that are left to try, by address and model. Once one has worked, it is the only one. */
  readonly #ways = new Map<string, { left: typeof WAYS; proven?: boolean }>()

  /** Undefined if the server does not offer it for this model. */
  async fill(
    { endpoint, modelId }: ModelChoice,
    gap: Gap,
    signal: AbortSignal,
  ): Promise<{ text: string; usage: Usage } | undefined> {
    if (!['openai-compatible', 'ollama'].includes(endpoint.kind)) return undefined
    const root = endpoint.kind === 'ollama' ? `${ollamaRoot(endpoint)}/v1` : endpoint.baseUrl
    const key = `${endpoint.baseUrl} ${modelId}`
    const { left, proven } = this.#ways.get(key) ?? { left: WAYS }
    for (const [index, way] of left.entries()) {
      const response = await fetch(way.url(root), {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          ...(endpoint.apiKey && { authorization: `Bearer ${endpoint.apiKey}` }),
        },
        body: JSON.stringify({ model: modelId, temperature: 0, ...way.body(gap) }),
        signal,
      }).catch((error) => {
        signal.throwIfAborted()
        throw unreachable(endpoint, error)
      })
      const body = await response.text()
      const { data } = way.reply.safeParse(await new Response(body).json().catch(() => undefined))
      const isAbsent = response.ok || NOT_OFFERED.includes(response.status)
      if (!data && (proven || !isAbsent)) throw refusal(endpoint, response.status, body)
      this.#ways.set(key, data ? { left: [way], proven: true } : { left: left.slice(index + 1) })
      if (data) return data
    }
    return undefined
  }
}
