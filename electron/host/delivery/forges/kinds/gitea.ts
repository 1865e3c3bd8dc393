import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { ForgeType } from '../forge.ts'
import { type Credential, type Forge, ForgeError, type ForgeSite, type PullRequestFields } from '../forge.ts'
import { allPages, politeFetch } from '../polite-fetch.ts'

/** After a push, Gitea calls a pull request unmergeable until it has tried the merge. */
const RECHECKS = 4
const RECHECK_MS = 1000

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '')
const user = z.object({ login: z.string() }).nullish()
const said = z.object({ id: z.number(), user, body: text })

const pullRequest = z.object({
  html_url: z.string(),
  number: z.number(),
  title: z.string(),
  body: text,
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  merged: z.boolean(),
  mergeable: z.boolean(),
  merge_commit_sha: text,
  head: z.object({ label: z.string(), sha: z.string(), repo: z.object({ owner: user }).nullish() }),
  base: z.object({ ref: z.string() }),
})

const issue = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: text,
    pull_request: z.unknown(),
  })
  .transform(({ html_url, pull_request, ...rest }) => ({
    ...rest,
    url: html_url,
    isPullRequest: Boolean(pull_request),
  }))

const status = z.object({ context: z.string(), status: z.string(), description: text, target_url: text })
const review = said.extend({ state: z.string(), dismissed: z.boolean(), comments_count: z.number() })
const lineComment = said.extend({ path: z.string(), position: z.number(), resolver: user })

const link = ({ html_url, number, draft }: z.infer<typeof pullRequest>) => ({ url: html_url, number, draft })

/** Gitea has no draft flag. It goes by the title. */
const titleOf = ({ title, draft }: PullRequestFields) =>
  draft && !/^WIP:/i.test(title) ? `WIP: ${title}` : title

export const forgeType: ForgeType = {
  name: 'Gitea',
  apiPath: '/api/v1',
  async recognize(get) {
    const { status, headers } = await get('/version')
    return [200, 401, 403].includes(status) && Boolean(headers.get('content-type')?.includes('json'))
  },
  tokenVariables: () => ['GITEA_TOKEN', 'FORGEJO_TOKEN'],
  open,
}

async function open(site: ForgeSite, { secret, username }: Credential): Promise<Forge> {
  const authorization = username
    ? `Basic ${Buffer.from(`${username}:${secret}`).toString('base64')}`
    : `token ${secret}`

  async function request<Reply>(method: string, path: string, reply: z.ZodType<Reply>, body?: object) {
    const response = await politeFetch(`${site.apiUrl}/repos/${site.owner}/${site.repo}${path}`, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    }).catch((error) => {
      throw error instanceof CoppiceError
        ? error
        : new ForgeError(site, undefined, messageOf(error.cause ?? error))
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

  /** Not every list has a `Link` header, and the server may allow shorter pages, so this reads to an empty one. */
  const paged = <Item>(path: string, items: z.ZodType<Item[]>) =>
    allPages(async (page) => {
      const data = await request(
        'GET',
        `${path}${path.includes('?') ? '&' : '?'}limit=50&page=${page}`,
        items,
      )
      return { items: data, more: data.length > 0 }
    })

  async function settled(number: number) {
    for (let asked = 0; ; asked++) {
      const pull = await request('GET', `/pulls/${number}`, pullRequest)
      if (pull.mergeable || pull.draft || pull.state !== 'open' || asked === RECHECKS) return pull
      await sleep(RECHECK_MS)
    }
  }

  return {
    async repository() {
      const shape = z.object({
        default_branch: z.string(),
        parent: z.object({ full_name: z.string() }).nullish(),
      })
      const { default_branch, parent } = await request('GET', '', shape)
      return { defaultBranch: default_branch, parent: parent?.full_name }
    },
    async findOpenPullRequest({ owner, branch }) {
      const open = await paged('/pulls?state=open', z.array(pullRequest))
      const found = open.find(
        ({ head }) => head.label === branch && head.repo?.owner?.login.toLowerCase() === owner.toLowerCase(),
      )
      return found && link(found)
    },
    async createPullRequest(fields) {
      const {
        base,
        body,
        head: { owner, branch },
      } = fields
      const head = owner === site.owner ? branch : `${owner}:${branch}`
      return link(await request('POST', '/pulls', pullRequest, { head, base, body, title: titleOf(fields) }))
    },
    async updatePullRequest(number, fields) {
      const { base, body } = fields
      return link(
        await request('PATCH', `/pulls/${number}`, pullRequest, { base, body, title: titleOf(fields) }),
      )
    },
    async pullRequest(number) {
      const pull = await settled(number)
      const { title, body, head, merged, state, draft } = pull
      return {
        ...link(pull),
        title: title.replace(/^WIP: */i, ''),
        body,
        base: pull.base.ref,
        head: { owner: head.repo?.owner?.login ?? '', branch: head.label, commit: head.sha },
        state: merged ? 'merged' : state,
        // A draft is never mergeable there.
        conflicts: state === 'open' && !draft && !pull.mergeable,
        mergeCommit: pull.merge_commit_sha || undefined,
      }
    },
    async checks(commit) {
      const latest = z
        .object({ statuses: z.array(status).nullish() })
        .transform(({ statuses }) => statuses ?? [])
      return (await paged(`/commits/${commit}/status`, latest)).map((one) => ({
        name: one.context,
        state:
          one.status === 'pending'
            ? 'pending'
            : one.status === 'failure' || one.status === 'error'
              ? 'failed'
              : 'passed',
        log: async () => [one.description, one.target_url].filter(Boolean).join('\n'),
      }))
    },
    async reviews(number) {
      const reviews = (await paged(`/pulls/${number}/reviews`, z.array(review))).filter(
        ({ state, dismissed }) => state !== 'PENDING' && !dismissed,
      )
      const remark = (kind: string, one: z.infer<typeof said>) => ({
        id: `${kind} ${one.id}`,
        author: one.user?.login ?? 'someone',
        body: one.body,
      })
      const onLines = []
      for (const { id } of reviews.filter(({ comments_count }) => comments_count > 0))
        onLines.push(
          ...(await request('GET', `/pulls/${number}/reviews/${id}/comments`, z.array(lineComment))),
        )
      const general = await request('GET', `/issues/${number}/comments`, z.array(said))
      return {
        verdicts: reviews
          .filter(({ state }) => state === 'APPROVED' || state === 'REQUEST_CHANGES')
          .map((one) => ({ author: one.user?.login ?? '', approves: one.state === 'APPROVED' })),
        remarks: [
          ...reviews.map((one) => remark('review', one)),
          ...onLines
            .filter(({ resolver }) => !resolver)
            .map((one) => ({
              ...remark('line', one),
              place: one.position ? `${one.path}:${one.position}` : one.path,
            })),
          ...general.map((one) => remark('comment', one)),
        ],
      }
    },
    async merge(number, method, commit) {
      const body = { Do: method, head_commit_id: commit }
      for (let asked = 0; ; asked++) {
        try {
          return void (await request('POST', `/pulls/${number}/merge`, z.unknown(), body))
        } catch (error) {
          if (asked === RECHECKS || !/try again later/i.test(messageOf(error))) throw error
          await sleep(RECHECK_MS)
        }
      }
    },
    issue: (number) => request('GET', `/issues/${number}`, issue),
    openIssues: () => request('GET', '/issues?state=open&limit=50', z.array(issue)),
  }
}
