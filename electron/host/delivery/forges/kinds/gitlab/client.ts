import { Gitlab } from '@gitbeaker/core'
import { createRequesterFn, type RequestOptions } from '@gitbeaker/requester-utils'
import { type Credential, ForgeError, type ForgeSite } from '../../forge.ts'
import { askForge, MOST_PAGES } from '../../polite-fetch.ts'

export const EVERY_PAGE = { perPage: 100, maxPages: MOST_PAGES }

/** Its errors are a sentence, a list of them, or lists by field. */
function saidIn(body: unknown): string {
  if (typeof body !== 'object' || !body) return `${body ?? ''}`
  if (Array.isArray(body)) return body.map(saidIn).join('. ')
  const { message, error, error_description = error } = body as Record<string, unknown>
  if (message ?? error_description) return saidIn(message ?? error_description)
  return Object.entries(body)
    .map(([field, said]) => `${field} ${saidIn(said)}`)
    .join('. ')
}

/** GitLab's typed client, sending through Coppice's own fetch for its proxy, its cache and its rate limits. */
export function gitLabClient(site: ForgeSite, { secret }: Credential) {
  async function send(
    endpoint: string,
    { method, headers, body, searchParams, prefixUrl = '' }: RequestOptions = {},
  ) {
    // Some resources are under a prefix, which comes after the client's own idea of the API's root.
    const prefix = prefixUrl.replace(/^.*\/api\/v4\/?/, '')
    const url = `${[site.apiUrl, prefix, endpoint].filter(Boolean).join('/')}${searchParams ? `?${searchParams}` : ''}`
    const response = await askForge(site, url, { method, headers, body })
    const isJson = response.headers.get('content-type')?.includes('json')
    const answer = await (isJson ? response.json() : response.text())
    if (!response.ok)
      throw new ForgeError(site, response.status, (isJson && saidIn(answer)) || response.statusText)
    return { body: answer as string, headers: Object.fromEntries(response.headers), status: response.status }
  }
  // A personal token is taken as a bearer too, and the one from glab or git may be OAuth's.
  return new Gitlab({
    oauthToken: secret,
    requesterFn: createRequesterFn(async (_, options) => options, send),
  })
}

export type GitLabClient = ReturnType<typeof gitLabClient>
