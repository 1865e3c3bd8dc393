// Only Ollama's native API takes a context size. Its OpenAI-compatible one cuts a long prompt and says nothing.
import { z } from 'zod'
import type { Endpoint } from './endpoint.ts'
import type { ListedModel } from './model-names.ts'

/** A model's whole context can take more memory than the machine has. */
const USUAL_CONTEXT = 32_768

export const ollamaRoot = ({ baseUrl }: Endpoint) => baseUrl.replace(/\/(v1|api)$/, '')

const tags = z.object({ models: z.array(z.object({ name: z.string() })) })

const shown = z.object({
  capabilities: z.array(z.string()).optional(),
  parameters: z.string().default(''),
  model_info: z.record(z.string(), z.unknown()).nullish(),
})

export async function ollamaModels(
  ask: (path: string, body?: object) => Promise<unknown>,
): Promise<ListedModel[] | undefined> {
  const describe = async (id: string): Promise<ListedModel> => {
    const { data } = shown.safeParse(await ask('/api/show', { model: id }).catch(() => undefined))
    const info = data?.model_info ?? {}
    const most = Number(info[`${info['general.architecture']}.context_length`])
    const chosen = Number(/^num_ctx\s+(\d+)/m.exec(data?.parameters ?? '')?.[1]) || USUAL_CONTEXT
    const [images, reasons] = ['vision', 'thinking'].map((name) => data?.capabilities?.includes(name))
    return { id, contextTokens: most ? Math.min(most, chosen) : chosen, images, reasons }
  }
  const { data } = tags.safeParse(await ask('/api/tags'))
  return data && Promise.all(data.models.map(({ name }) => describe(name)))
}

/** Adds what the SDK's provider cannot: with `truncate` and `shift` off, Ollama refuses what does not fit. */
export const withContext =
  (through: typeof fetch, num_ctx = USUAL_CONTEXT, thinks?: boolean): typeof fetch =>
  (url, init) => {
    const body = {
      ...JSON.parse(`${init?.body}`),
      options: { num_ctx },
      truncate: false,
      shift: false,
      think: thinks,
    }
    return through(url, { ...init, body: JSON.stringify(body) })
  }
