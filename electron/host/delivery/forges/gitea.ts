import { z } from 'zod'
import { messageOf } from '#shared/problem.ts'
import {
  type Credential,
  type Forge,
  ForgeError,
  type ForgeSite,
  type PullRequestFields,
  REQUEST_TIMEOUT_MS,
} from './forge.ts'

const pullRequest = z.object({
  html_url: z.string(),
  number: z.number(),
  draft: z.boolean().default(false),
  head: z.object({ ref: z.string(), repo_id: z.number() }),
  base: z.object({ repo_id: z.number() }),
})

const link = ({ html_url, number, draft }: z.infer<typeof pullRequest>) => ({ url: html_url, number, draft })

/** Gitea has no draft flag. It goes by the title. */
const titleOf = ({ title, draft }: PullRequestFields) =>
  draft && !/^WIP:/i.test(title) ? `WIP: ${title}` : title

export async function openGitea(site: ForgeSite, { secret, username }: Credential): Promise<Forge> {
  const authorization = username
    ? `Basic ${Buffer.from(`${username}:${secret}`).toString('base64')}`
    : `token ${secret}`

  async function request<Reply>(
    method: string,
    path: string,
    reply: z.ZodType<Reply>,
    body?: object,
  ): Promise<Reply> {
    const response = await fetch(`${site.apiUrl}/repos/${site.owner}/${site.repo}${path}`, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    }).catch((error) => {
      throw new ForgeError(site, undefined, messageOf(error.cause ?? error))
    })
    const json = await response.json().catch(() => undefined)
    const parsed = reply.safeParse(json)
    if (response.ok && parsed.success) return parsed.data
    const said = z.object({ message: z.string().min(1) }).safeParse(json).data?.message
    throw new ForgeError(
      site,
      response.status,
      said ?? (response.ok ? "the reply was not Gitea's" : response.statusText),
    )
  }

  return {
    async defaultBranch() {
      return (await request('GET', '', z.object({ default_branch: z.string() }))).default_branch
    },
    async findOpenPullRequest(branch) {
      for (let page = 1; ; page++) {
        const open = await request('GET', `/pulls?state=open&limit=50&page=${page}`, z.array(pullRequest))
        const found = open.find(({ head, base }) => head.ref === branch && head.repo_id === base.repo_id)
        if (found || open.length === 0) return found && link(found)
      }
    },
    async createPullRequest(fields) {
      const { head, base, body } = fields
      return link(await request('POST', '/pulls', pullRequest, { head, base, body, title: titleOf(fields) }))
    },
    async updatePullRequest(number, fields) {
      const { base, body } = fields
      return link(
        await request('PATCH', `/pulls/${number}`, pullRequest, { base, body, title: titleOf(fields) }),
      )
    },
  }
}
