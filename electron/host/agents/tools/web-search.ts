import { z } from 'zod'
import { shorten } from '#shared/words.ts'
import { networkAdvice } from '../../base/network/proxy.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import { refusedByFilter } from '../../runtime/policy/urls.ts'
import { Listing } from './listing.ts'
import { defineTool, ToolError } from './tool.ts'
import { describeResults, searchProviders } from './web/search-providers.ts'

const TIMEOUT_MS = 30_000
/** Brave and Tavily refuse a longer one. */
const LONGEST_QUERY = 400

export const webSearch = defineTool({
  name: 'web_search',
  source: 'web',
  reference: 'webSearch',
  kind: 'web',
  description:
    'Search the web for titles, addresses and excerpts. The query leaves this machine, so put no private code in it.',
  input: z.object({ query: z.string().min(1) }),
  isOffered: ({ settings }) => settings.get('coppice.webSearch') !== undefined,
  subject: ({ query }) => query,
  async prepare({ query }, { rules, signal, resultLimit }) {
    const setting = rules().settings.get('coppice.webSearch')
    if (!setting)
      throw new ToolError(
        'No web search provider is set up, so the web was not searched. Name one in the setting coppice.webSearch.',
      )
    const provider = searchProviders[setting.kind]
    const variable = provider.keyVariable && (setting.apiKeyEnv ?? provider.keyVariable)
    const key = variable ? rememberSecret(process.env[variable] ?? '') : ''
    if (variable && !key) throw new ToolError(`Web search needs a key in ${variable}, which is not set.`)
    const { path, ...init } = provider.request(shorten(query, LONGEST_QUERY), key)
    const url = new URL((setting.baseUrl ?? provider.baseUrl ?? '').replace(/\/$/, '') + path)
    const refusal = refusedByFilter(url, rules())
    if (refusal) throw new ToolError(`${url.host} cannot be searched. ${refusal}`)
    return {
      effect: { kind: 'none' },
      async run() {
        // A redirect would take the key to another host.
        const response = await fetch(url, {
          ...init,
          redirect: 'manual',
          signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
        }).catch((error) => {
          throw new ToolError(
            `The search provider at ${url.host} could not be reached. ${networkAdvice(url, error) ?? ''}`.trim(),
          )
        })
        const found = provider.reply.safeParse(await response.json().catch(() => undefined))
        if (!response.ok || !found.success) {
          const fix = variable
            ? `Check the key in ${variable}.`
            : 'Check that its settings list json among the search formats.'
          throw new ToolError(
            `The search provider at ${url.host} gave no results (${response.status}). ${fix}`,
          )
        }
        const listing = new Listing(resultLimit)
        listing.addAll(describeResults(found.data))
        return listing.result({ whenEmpty: 'Nothing was found.', whenCut: '' })
      },
    }
  },
})
