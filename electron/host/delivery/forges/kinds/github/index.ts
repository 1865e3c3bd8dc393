import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parse } from 'yaml'
import { inFolder } from '../../../../workspace/ecosystems/locations.ts'
import { askProgram } from '../../credentials.ts'
import {
  type Credential,
  differenceOf,
  type Forge,
  type ForgeSite,
  type ForgeType,
  type Issue,
  ifDenied,
  ownerAndRepo,
  type PullRequestLink,
} from '../../forge.ts'
import { gitHubClient, whole } from './client.ts'
import { inspect, reviewersOf } from './inspect.ts'
import { cancelMerge, merge, mutate, nodeOf } from './merge.ts'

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

const REPLY = `mutation ($input: AddPullRequestReviewThreadReplyInput!) {
  addPullRequestReviewThreadReply(input: $input) { comment { fullDatabaseId } }
}`

export const forgeType: ForgeType = {
  name: 'GitHub',
  apiPath: '/api/v3',
  hosted: { host: 'github.com', apiUrl: 'https://api.github.com' },
  recognize: async (get) => (await get('/meta')).headers.has('x-github-enterprise-version'),
  tokenVariables: (host) =>
    host === 'github.com' ? ['GH_TOKEN', 'GITHUB_TOKEN'] : ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  pullRef: (number) => `refs/pull/${number}/head`,
  cli: { name: 'gh', login: 'gh auth login', tokens: tokensFromGh },
  open,
}

/** The active account's first. */
async function* tokensFromGh(host: string): AsyncGenerator<string> {
  const tokenOf = (...account: string[]) =>
    askProgram('gh', ['auth', 'token', '--hostname', host, ...account], ['GH_TOKEN', 'GITHUB_TOKEN'], {
      GH_NO_UPDATE_NOTIFIER: '1',
    })
  yield await tokenOf()
  const folder = process.env.GH_CONFIG_DIR ?? join(inFolder('XDG_CONFIG_HOME', '.config'), 'gh')
  const accounts = await readFile(join(folder, 'hosts.yml'), 'utf8')
    .then((text) => Object.keys(parse(text)[host].users))
    .catch(() => [])
  for (const name of accounts) yield await tokenOf(`--user=${name}`)
}

async function open(site: ForgeSite, credential: Credential): Promise<Forge> {
  const client = await gitHubClient(site, credential)
  const { request, paged, graphql } = client
  const { owner, repo } = client.at

  return {
    async repository() {
      const { data } = await request('GET /repos/{owner}/{repo}', { owner, repo })
      return {
        defaultBranch: data.default_branch,
        parent: data.parent?.full_name,
        canPush: data.permissions?.push ?? false,
      }
    },
    async findOpenPullRequest(head) {
      const query = {
        owner,
        repo,
        head: `${ownerAndRepo(head.fullName).owner}:${head.branch}`,
        state: 'open',
      } as const
      const { data } = await request('GET /repos/{owner}/{repo}/pulls', query)
      return data[0] && link(data[0])
    },
    async createPullRequest({ head, ...fields }) {
      const name =
        head.fullName === site.fullName ? head.branch : `${ownerAndRepo(head.fullName).owner}:${head.branch}`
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
        head: { fullName: data.head.repo?.full_name ?? '', branch: data.head.ref, commit: data.head.sha },
        state: data.merged ? 'merged' : data.state,
        conflicts: data.mergeable === false,
        mergeCommit: data.merge_commit_sha ?? undefined,
      }
    },
    inspect: (pull) => inspect(client, pull),
    merge: (...how) => merge(client, ...how),
    cancelMerge: (number) => cancelMerge(client, number),
    async markReady(number) {
      await mutate(client, 'markPullRequestReadyForReview', {
        pullRequestId: (await nodeOf(client, number)).id,
      })
    },
    async assignable() {
      const people = await paged((page) => request('GET /repos/{owner}/{repo}/assignees', page), whole)
      const labels = await paged((page) => request('GET /repos/{owner}/{repo}/labels', page), whole)
      return { reviewers: people.map(({ login }) => login), labels: labels.map(({ name }) => name) }
    },
    async assign(number, { reviewers, labels }) {
      if (labels)
        await request('PUT /repos/{owner}/{repo}/issues/{issue_number}/labels', {
          owner,
          repo,
          issue_number: number,
          labels,
        })
      if (!reviewers) return
      const pull = { owner, repo, pull_number: number }
      const { data } = await request('GET /repos/{owner}/{repo}/pulls/{pull_number}', pull)
      const { added, removed } = differenceOf(reviewersOf(data, owner), reviewers)
      const named = (names: string[]) => ({
        ...pull,
        reviewers: names.filter((name) => !name.includes('/')),
        team_reviewers: names.flatMap((name) => name.split('/')[1] ?? []),
      })
      if (added[0])
        await request('POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers', named(added))
      if (removed[0])
        await request('DELETE /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers', named(removed))
    },
    async reply(issue_number, { id, path }, body) {
      if (!path) {
        const comment = { owner, repo, issue_number, body }
        return `comment ${(await request('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', comment)).data.id}`
      }
      const { addPullRequestReviewThreadReply: made } = await graphql<{
        addPullRequestReviewThreadReply: { comment: { fullDatabaseId: string } }
      }>(REPLY, { input: { pullRequestReviewThreadId: id, body } })
      return `line ${made.comment.fullDatabaseId}`
    },
    resolve: async (_number, { id }) => void (await mutate(client, 'resolveReviewThread', { threadId: id })),
    mayWrite: (username) =>
      request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', {
        owner,
        repo,
        username,
      }).then(({ data }) => ['admin', 'write'].includes(data.permission), ifDenied(false)),
    async labelled(labels, since) {
      const query = { labels, since: since.toISOString() }
      const issues = await paged(
        (page) => request('GET /repos/{owner}/{repo}/issues', { ...page, ...query }),
        whole,
      )
      return issues.flatMap(({ number, pull_request }) => (pull_request ? [] : number))
    },
    async labelling(issue_number, label) {
      const events = await paged(
        (page) =>
          request('GET /repos/{owner}/{repo}/issues/{issue_number}/events', { ...page, issue_number }),
        whole,
      )
      const last = events.findLast(
        (one) =>
          one.event === 'labeled' && 'label' in one && one.label.name.toLowerCase() === label.toLowerCase(),
      )
      return last?.actor ? { by: last.actor.login, at: Date.parse(last.created_at) } : undefined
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
