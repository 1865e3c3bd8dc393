import { messageOf } from '#shared/problem.ts'
import {
  type Credential,
  type Forge,
  ForgeError,
  type ForgeSite,
  type PullRequestLink,
  REQUEST_TIMEOUT_MS,
} from './forge.ts'

function link(pull: { html_url: string; number: number; draft?: boolean }): PullRequestLink {
  return { url: pull.html_url, number: pull.number, draft: pull.draft ?? false }
}

export async function openGitHub(site: ForgeSite, { secret }: Credential): Promise<Forge> {
  const { Octokit } = await import('@octokit/core')
  const octokit = new Octokit({ auth: secret, baseUrl: site.apiUrl, userAgent: 'coppice' })
  octokit.hook.before('request', (options) => {
    options.request = { ...options.request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }
  })
  octokit.hook.error('request', (error) => {
    throw new ForgeError(site, 'response' in error ? error.response?.status : undefined, messageOf(error))
  })
  const { request } = octokit
  const { owner, repo } = site
  return {
    async defaultBranch() {
      return (await request('GET /repos/{owner}/{repo}', { owner, repo })).data.default_branch
    },
    async findOpenPullRequest(head) {
      const { data } = await request('GET /repos/{owner}/{repo}/pulls', {
        owner,
        repo,
        head: `${owner}:${head}`,
        state: 'open',
      })
      return data[0] && link(data[0])
    },
    async createPullRequest(fields) {
      return link((await request('POST /repos/{owner}/{repo}/pulls', { owner, repo, ...fields })).data)
    },
    async updatePullRequest(number, { title, body, base }) {
      const changes = { owner, repo, pull_number: number, title, body, base }
      return link((await request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', changes)).data)
    },
  }
}
