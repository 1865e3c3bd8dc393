import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { invalidInput, messageOf } from '#shared/problem.ts'
import {
  type Credential,
  differenceOf,
  type Forge,
  type ForgeSite,
  type ForgeType,
  ifDenied,
  isRefusal,
  ownerAndRepo,
  type PullRequestFields,
} from '../../forge.ts'
import {
  type GiteaClient,
  giteaClient,
  listOf,
  loginsOf,
  pullRequest,
  repository,
  text,
  user,
} from './client.ts'
import { inspect } from './inspect.ts'

/** After a push, Gitea calls a pull request unmergeable until it has tried the merge. */
const RECHECKS = 4
const RECHECK_MS = 1000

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

const named = z.object({ name: z.string() })
const made = z.object({ id: z.number() })

const link = ({ html_url, number, draft }: z.infer<typeof pullRequest>) => ({ url: html_url, number, draft })

/** Gitea has no draft flag. It goes by the title. */
const DRAFT = /^(WIP:|\[WIP\]) */i
const titleOf = ({ title, draft }: PullRequestFields) =>
  draft && !DRAFT.test(title) ? `WIP: ${title}` : title

export const forgeType: ForgeType = {
  name: 'Gitea',
  apiPath: '/api/v1',
  async recognize(get) {
    const { status, headers } = await get('/version')
    return [200, 401, 403].includes(status) && Boolean(headers.get('content-type')?.includes('json'))
  },
  tokenVariables: () => ['GITEA_TOKEN', 'FORGEJO_TOKEN'],
  pullRef: (number) => `refs/pull/${number}/head`,
  open,
}

/** Only a repository's administrator may ask for someone's access. Anyone may list who can be assigned. */
async function mayWrite({ request }: GiteaClient, login: string): Promise<boolean> {
  const path = `/collaborators/${encodeURIComponent(login)}/permission`
  try {
    const { permission } = await request('GET', path, z.object({ permission: z.string() }))
    return ['write', 'admin', 'owner'].includes(permission)
  } catch (error) {
    if (!isRefusal(error, 403)) return ifDenied(false)(error)
  }
  if (!loginsOf(await request('GET', '/assignees', listOf(user))).includes(login)) return false
  // That list also has the members of teams that only read. A person's repository has no teams, and answers 405.
  const team = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() })
  return request('GET', '/teams', listOf(team)).then(
    (teams) =>
      teams.every(({ permission, units_map }) =>
        /write|admin|owner/.test(units_map?.['repo.code'] ?? permission),
      ),
    (error) => isRefusal(error, 405) || ifDenied(false)(error),
  )
}

async function open(site: ForgeSite, credential: Credential): Promise<Forge> {
  const client = giteaClient(site, credential)
  const { request, paged, call } = client
  const labels = async () => {
    const label = z.array(named.extend({ id: z.number() }))
    const shared = paged(`/orgs/${ownerAndRepo(site.fullName).owner}/labels`, label, call)
    return [...(await shared.catch(ifDenied([]))), ...(await paged('/labels', label))]
  }

  async function settled(number: number) {
    for (let asked = 0; ; asked++) {
      const pull = await request('GET', `/pulls/${number}`, pullRequest)
      if (pull.mergeable || pull.draft || pull.state !== 'open' || asked === RECHECKS) return pull
      await sleep(RECHECK_MS)
    }
  }

  return {
    async repository() {
      const { default_branch, parent, permissions } = await request('GET', '', repository)
      return { defaultBranch: default_branch, parent: parent?.full_name, canPush: permissions?.push ?? false }
    },
    async findOpenPullRequest({ fullName, branch }) {
      const open = await paged('/pulls?state=open', z.array(pullRequest))
      const found = open.find(
        ({ head }) => head.label === branch && head.repo?.full_name.toLowerCase() === fullName.toLowerCase(),
      )
      return found && link(found)
    },
    async createPullRequest(fields) {
      const { base, body } = fields
      const { fullName, branch } = fields.head
      const head = fullName === site.fullName ? branch : `${ownerAndRepo(fullName).owner}:${branch}`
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
        title: title.replace(DRAFT, ''),
        body,
        base: pull.base.ref,
        head: { fullName: head.repo?.full_name ?? '', branch: head.label, commit: head.sha },
        state: merged ? 'merged' : state,
        // A draft is never mergeable there.
        conflicts: state === 'open' && !draft && !pull.mergeable,
        mergeCommit: pull.merge_commit_sha || undefined,
      }
    },
    inspect: (pull) => inspect(client, pull),
    async merge(number, method, commit, whenAllowed) {
      if (whenAllowed)
        throw invalidInput(
          'Coppice cannot leave a merge to Gitea. Have it see the pull request through instead.',
        )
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
    cancelMerge: async (number) => void (await request('DELETE', `/pulls/${number}/merge`, z.unknown())),
    async markReady(number) {
      const { title } = await request('GET', `/pulls/${number}`, pullRequest)
      await request('PATCH', `/pulls/${number}`, pullRequest, { title: title.replace(DRAFT, '') })
    },
    assignable: async () => ({
      reviewers: loginsOf(await request('GET', '/reviewers', listOf(user))),
      labels: (await labels()).map(({ name }) => name),
    }),
    async assign(number, wanted) {
      if (wanted.labels) {
        const ids = (await labels()).flatMap(({ id, name }) => (wanted.labels?.includes(name) ? id : []))
        await request('PUT', `/issues/${number}/labels`, z.unknown(), { labels: ids })
      }
      if (!wanted.reviewers) return
      const now = loginsOf((await request('GET', `/pulls/${number}`, pullRequest)).requested_reviewers)
      const { added, removed } = differenceOf(now, wanted.reviewers)
      const path = `/pulls/${number}/requested_reviewers`
      if (added[0]) await request('POST', path, z.unknown(), { reviewers: added })
      if (removed[0]) await request('DELETE', path, z.unknown(), { reviewers: removed })
    },
    async reply(number, { path, line, commit }, body) {
      if (!line) return `comment ${(await request('POST', `/issues/${number}/comments`, made, { body })).id}`
      const review = { event: 'COMMENT', commit_id: commit, comments: [{ path, new_position: line, body }] }
      const { id } = await request('POST', `/pulls/${number}/reviews`, made, review)
      const [comment] = await request('GET', `/pulls/${number}/reviews/${id}/comments`, z.array(made))
      return `line ${comment?.id}`
    },
    async resolve(_number, { id }) {
      await request('POST', `/pulls/comments/${id.replace('line ', '')}/resolve`, z.unknown())
    },
    mayWrite: (login) => mayWrite(client, login),
    async labelled(label, since) {
      const query = new URLSearchParams({ state: 'open', type: 'issues', since: since.toISOString() })
      // Asked for a label that the repository lacks, Gitea lists every issue.
      const issues = await paged(
        `/issues?${query}`,
        z.array(z.object({ number: z.number(), labels: listOf(named) })),
      )
      return issues.flatMap((one) => (one.labels.some(({ name }) => name === label) ? one.number : []))
    },
    async labelling(number, label) {
      const event = z.object({ type: z.string(), body: text, user, created_at: text, label: named.nullish() })
      // The body is 1 for a label that was added.
      const last = (await paged(`/issues/${number}/timeline`, listOf(event))).findLast(
        (one) => one.type === 'label' && one.label?.name === label && one.body === '1',
      )
      return last?.user ? { by: last.user.login, at: Date.parse(last.created_at) } : undefined
    },
    issue: (number) => request('GET', `/issues/${number}`, issue),
    openIssues: () => request('GET', '/issues?state=open&limit=50', z.array(issue)),
  }
}
