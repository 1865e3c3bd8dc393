import { z } from 'zod'
import { type Credential, ForgeError, type ForgeSite } from '../../forge.ts'
import { allPages, askForge } from '../../polite-fetch.ts'

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '')
export const user = z.object({ login: z.string() }).nullish()
export const listOf = <Item>(item: z.ZodType<Item>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? [])

export const pullRequest = z.object({
  html_url: z.string(),
  number: z.number(),
  title: z.string(),
  body: text,
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  merged: z.boolean(),
  mergeable: z.boolean(),
  merge_commit_sha: text,
  head: z.object({ label: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ ref: z.string() }),
  labels: listOf(z.object({ name: z.string() })),
  requested_reviewers: listOf(user),
})

export const repository = z.object({
  default_branch: z.string(),
  parent: z.object({ full_name: z.string() }).nullish(),
  permissions: z.object({ push: z.boolean() }).nullish(),
  allow_merge_commits: z.boolean(),
  allow_squash_merge: z.boolean(),
  allow_rebase: z.boolean(),
})

export const loginsOf = (users: z.infer<typeof user>[]) => users.flatMap((one) => one?.login ?? [])

export function giteaClient(site: ForgeSite, { secret, username }: Credential) {
  const authorization = username
    ? `Basic ${Buffer.from(`${username}:${secret}`).toString('base64')}`
    : `token ${secret}`

  async function call<Reply>(method: string, path: string, reply: z.ZodType<Reply>, body?: object) {
    const response = await askForge(site, site.apiUrl + path, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    })
    const json = await response.json().catch(() => undefined)
    const parsed = reply.safeParse(json)
    if (response.ok && parsed.success) return parsed.data
    const message = z.object({ message: z.string().min(1) }).safeParse(json).data?.message
    throw new ForgeError(
      site,
      response.status,
      message ?? (response.ok ? "the reply was not Gitea's" : response.statusText),
    )
  }

  /** On the repository. */
  const request: typeof call = (method, path, ...rest) =>
    call(method, `/repos/${site.fullName}${path}`, ...rest)

  /** Not every list has a `Link` header, and the server may allow shorter pages, so this reads to an empty one. */
  const paged = <Item>(path: string, items: z.ZodType<Item[]>, send = request) =>
    allPages(async (page) => {
      const data = await send('GET', `${path}${path.includes('?') ? '&' : '?'}limit=50&page=${page}`, items)
      return { items: data, more: data.length > 0 }
    })

  return { call, request, paged }
}

export type GiteaClient = ReturnType<typeof giteaClient>
