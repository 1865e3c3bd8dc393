import { z } from 'zod'
import type { WebSearchSetting } from '../../../base/settings/agent-schema.ts'

const MOST_RESULTS = 8

const page = z.object({
  title: z.string(),
  url: z.string(),
  content: z.string().nullish(),
  description: z.string().nullish(),
})
const results = z.object({ results: z.array(page) })

interface SearchProvider {
  baseUrl?: string
  keyVariable?: string
  request(query: string, key: string): { path: string } & RequestInit
  reply: z.ZodType<z.infer<typeof results>>
}

export const searchProviders: Record<WebSearchSetting['kind'], SearchProvider> = {
  searxng: {
    request: (q) => ({ path: `/search?${new URLSearchParams({ q, format: 'json' })}` }),
    reply: results,
  },
  brave: {
    baseUrl: 'https://api.search.brave.com',
    keyVariable: 'BRAVE_API_KEY',
    request: (q, key) => ({
      path: `/res/v1/web/search?${new URLSearchParams({ q, count: `${MOST_RESULTS}`, text_decorations: 'false' })}`,
      headers: { accept: 'application/json', 'x-subscription-token': key },
    }),
    reply: z.object({ web: results.nullish() }).transform(({ web }) => web ?? { results: [] }),
  },
  tavily: {
    baseUrl: 'https://api.tavily.com',
    keyVariable: 'TAVILY_API_KEY',
    request: (query, key) => ({
      path: '/search',
      method: 'POST',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, max_results: MOST_RESULTS }),
    }),
    reply: results,
  },
}

export const describeResults = (found: z.infer<typeof results>) =>
  found.results
    .slice(0, MOST_RESULTS)
    .map(({ title, url, content, description }) => `${title}\n${url}\n${content ?? description ?? ''}\n`)
