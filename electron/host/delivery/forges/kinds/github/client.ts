import { CoppiceError, messageOf } from '#shared/problem.ts'
import { type Credential, ForgeError, type ForgeSite, ownerAndRepo } from '../../forge.ts'
import { allPages, politeFetch } from '../../polite-fetch.ts'

/** GraphQL answers 200 whatever has gone wrong. */
const STATUSES: Record<string, number> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  RATE_LIMITED: 429,
}

export async function gitHubClient(site: ForgeSite, { secret }: Credential) {
  const { Octokit } = await import('@octokit/core')
  const octokit = new Octokit({
    auth: secret,
    baseUrl: site.apiUrl,
    userAgent: 'coppice',
    request: { fetch: politeFetch },
  })
  octokit.hook.error('request', (error) => {
    if (error.cause instanceof CoppiceError) throw error.cause
    const response = 'response' in error ? error.response : undefined
    const page = /url=(\S+)/.exec(`${response?.headers['x-github-sso']}`)?.[1]
    const said = page
      ? `its organization requires single sign-on. Authorize the token at ${page}`
      : (Object(response?.data).details?.message ?? messageOf(error))
    throw new ForgeError(site, response?.status, said)
  })
  const at = ownerAndRepo(site.fullName)
  return {
    at,
    request: octokit.request,
    graphql: <Data>(query: string, variables: Record<string, unknown>) =>
      octokit.graphql<Data>(query, variables).catch((error) => {
        const [first] = error.errors ?? []
        throw first ? new ForgeError(site, STATUSES[first.type] ?? 422, first.message) : error
      }),
    paged: <Data, Item>(
      read: (
        page: typeof at & { page: number; per_page: number },
      ) => Promise<{ data: Data; headers: { link?: string } }>,
      itemsOf: (data: Data) => Item[],
    ) =>
      allPages(async (page) => {
        const { data, headers } = await read({ ...at, page, per_page: 100 })
        return { items: itemsOf(data), more: headers.link?.includes('rel="next"') }
      }),
  }
}

export type GitHubClient = Awaited<ReturnType<typeof gitHubClient>>

export const whole = <Item>(data: Item[]) => data
