import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import {
  type Credential,
  type Forge,
  type ForgeCheck,
  ForgeError,
  type ForgeSite,
  type ForgeType,
  type Issue,
  LOOKUP_TIMEOUT_MS,
  type PullRequestLink,
} from '../forge.ts'
import { allPages, politeFetch } from '../polite-fetch.ts'

function link(pull: { html_url: string; number: number; draft?: boolean }): PullRequestLink {
  return { url: pull.html_url, number: pull.number, draft: pull.draft ?? false }
}

function issueOf(issue: {
  number: number
  html_url: string
  title: string
  body?: string | null
  pull_request?: object
}): Issue {
  const { number, html_url: url, title, body, pull_request } = issue
  return { number, url, title, body: body ?? '', isPullRequest: pull_request !== undefined }
}

const PASSING = ['success', 'neutral', 'skipped']

export async function gitHubRequests(site: ForgeSite, { secret }: Credential) {
  const { Octokit } = await import('@octokit/core')
  const octokit = new Octokit({
    auth: secret,
    baseUrl: site.apiUrl,
    userAgent: 'coppice',
    request: { fetch: politeFetch },
  })
  octokit.hook.error('request', (error) => {
    if (error.cause instanceof CoppiceError) throw error.cause
    throw new ForgeError(site, 'response' in error ? error.response?.status : undefined, messageOf(error))
  })
  return octokit.request
}

export const forgeType: ForgeType = {
  name: 'GitHub',
  apiPath: '/api/v3',
  hosted: { host: 'github.com', apiUrl: 'https://api.github.com' },
  recognize: async (get) => (await get('/meta')).headers.has('x-github-enterprise-version'),
  tokenVariables: (host) =>
    host === 'github.com' ? ['GH_TOKEN', 'GITHUB_TOKEN'] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  cli: { name: 'gh', login: 'gh auth login', token: tokenFromGh },
  open,
}

async function tokenFromGh(host: string): Promise<string> {
  // gh would only hand back these variables, which have been tried already.
  const env = { ...process.env, GH_TOKEN: undefined, GITHUB_TOKEN: undefined, GH_NO_UPDATE_NOTIFIER: '1' }
  const options = { env, timeout: LOOKUP_TIMEOUT_MS }
  return (await promisify(execFile)('gh', ['auth', 'token', '--hostname', host], options)).stdout
}

async function open(site: ForgeSite, credential: Credential): Promise<Forge> {
  const request = await gitHubRequests(site, credential)
  const { owner, repo } = site
  const paged = <Data, Item>(
    read: (page: {
      owner: string
      repo: string
      page: number
      per_page: number
    }) => Promise<{ data: Data; headers: { link?: string } }>,
    itemsOf: (data: Data) => Item[],
  ) =>
    allPages(async (page) => {
      const { data, headers } = await read({ owner, repo, page, per_page: 100 })
      return { items: itemsOf(data), more: headers.link?.includes('rel="next"') }
    })
  const jobLog = async (job_id: number) =>
    String(
      (await request('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs', { owner, repo, job_id })).data,
    )

  return {
    async repository() {
      const { data } = await request('GET /repos/{owner}/{repo}', { owner, repo })
      return { defaultBranch: data.default_branch, parent: data.parent?.full_name }
    },
    async findOpenPullRequest(head) {
      const query = { owner, repo, head: `${head.owner}:${head.branch}`, state: 'open' } as const
      const { data } = await request('GET /repos/{owner}/{repo}/pulls', query)
      return data[0] && link(data[0])
    },
    async createPullRequest({ head, ...fields }) {
      const name = head.owner === owner ? head.branch : `${head.owner}:${head.branch}`
      return link(
        (await request('POST /repos/{owner}/{repo}/pulls', { owner, repo, head: name, ...fields })).data,
      )
    },
    async updatePullRequest(number, { title, body, base }) {
      const changes = { owner, repo, pull_number: number, title, body, base }
      return link((await request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', changes)).data)
    },
    async pullRequest(pull_number) {
      const { data } = await request('GET /repos/{owner}/{repo}/pulls/{pull_number}', {
        owner,
        repo,
        pull_number,
      })
      return {
        ...link(data),
        title: data.title,
        body: data.body ?? '',
        base: data.base.ref,
        head: { owner: data.head.user?.login ?? '', branch: data.head.ref, commit: data.head.sha },
        state: data.merged ? 'merged' : data.state,
        conflicts: data.mergeable === false,
        mergeCommit: data.merge_commit_sha ?? undefined,
      }
    },
    async checks(ref) {
      const runs = await paged(
        (page) => request('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', { ...page, ref }),
        (data) =>
          data.check_runs.map(({ id, name, conclusion, output, app }): ForgeCheck => {
            const summary = [output.title, output.summary, output.text].filter(Boolean).join('\n')
            return {
              name,
              state: !conclusion ? 'pending' : PASSING.includes(conclusion) ? 'passed' : 'failed',
              // A job of GitHub Actions has the id of its check run. Its log may have expired.
              log: async () =>
                app?.slug === 'github-actions' ? jobLog(Number(id)).catch(() => summary) : summary,
            }
          }),
      )
      const statuses = await paged(
        (page) => request('GET /repos/{owner}/{repo}/commits/{ref}/status', { ...page, ref }),
        (data) =>
          data.statuses.map(
            ({ context, state, description, target_url }): ForgeCheck => ({
              name: context,
              state: state === 'success' ? 'passed' : state === 'pending' ? state : 'failed',
              log: async () => [description, target_url].filter(Boolean).join('\n'),
            }),
          ),
      )
      return [...runs, ...statuses]
    },
    async reviews(number) {
      const whole = <Item>(data: Item[]) => data
      const of = { pull_number: number }
      const reviews = await paged(
        (page) => request('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', { ...page, ...of }),
        whole,
      )
      const onLines = await paged(
        (page) => request('GET /repos/{owner}/{repo}/pulls/{pull_number}/comments', { ...page, ...of }),
        whole,
      )
      const general = await paged(
        (page) =>
          request('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', {
            ...page,
            issue_number: number,
          }),
        whole,
      )
      const remark = (
        kind: string,
        one: { id: number | bigint; user: { login: string } | null; body?: string },
      ) => ({
        id: `${kind} ${one.id}`,
        author: one.user?.login ?? 'someone',
        body: one.body ?? '',
      })
      return {
        verdicts: reviews
          .filter(({ state }) => state === 'APPROVED' || state === 'CHANGES_REQUESTED')
          .map(({ user, state }) => ({ author: user?.login ?? '', approves: state === 'APPROVED' })),
        remarks: [
          ...reviews
            .filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED')
            .map((one) => remark('review', one)),
          // One whose line has since changed has no line.
          ...onLines
            .filter(({ line, subject_type }) => line || subject_type === 'file')
            .map((one) => ({
              ...remark('line', one),
              place: one.line ? `${one.path}:${one.line}` : one.path,
            })),
          ...general.filter(({ user }) => user?.type !== 'Bot').map((one) => remark('comment', one)),
        ],
      }
    },
    async merge(pull_number, merge_method, sha) {
      await request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', {
        owner,
        repo,
        pull_number,
        merge_method,
        sha,
      })
    },
    async issue(issue_number) {
      return issueOf(
        (await request('GET /repos/{owner}/{repo}/issues/{issue_number}', { owner, repo, issue_number }))
          .data,
      )
    },
    async openIssues() {
      return (await request('GET /repos/{owner}/{repo}/issues', { owner, repo, per_page: 100 })).data.map(
        issueOf,
      )
    },
  }
}
