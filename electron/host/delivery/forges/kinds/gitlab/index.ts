import { AccessLevel, type MergeRequestSchema } from '@gitbeaker/core'
import { invalidInput } from '#shared/problem.ts'
import { askProgram } from '../../credentials.ts'
import {
  type Credential,
  type Forge,
  type ForgeSite,
  type ForgeType,
  type Issue,
  ifDenied,
  type PullRequestFields,
} from '../../forge.ts'
import { EVERY_PAGE, gitLabClient } from './client.ts'
import { inspect, methodsOf } from './inspect.ts'

const HOSTED = 'gitlab.com'
const VARIABLES = ['GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN']

/** GitLab goes by the title. */
const DRAFT = /^(\s*(draft:|\[draft\]|\(draft\)))+\s*/i
const titleOf = ({ title, draft }: PullRequestFields) =>
  draft && !DRAFT.test(title) ? `Draft: ${title}` : title

const link = ({ web_url, iid, draft }: MergeRequestSchema) => ({ url: web_url, number: iid, draft })

const issueOf = (
  {
    iid,
    web_url,
    title,
    description,
  }: { iid: number; web_url: string; title: string; description: string | null },
  isPullRequest: boolean,
): Issue => ({ number: iid, url: web_url, title, body: description ?? '', isPullRequest })

export const forgeType: ForgeType = {
  name: 'GitLab',
  apiPath: '/api/v4',
  hosted: { host: HOSTED, apiUrl: `https://${HOSTED}/api/v4` },
  nestsGroups: true,
  async recognize(get) {
    const response = await get('/version')
    return (
      response.headers.has('x-gitlab-meta') || (await response.text()) === '{"message":"401 Unauthorized"}'
    )
  },
  // The one variable serves every GitLab, so it goes only to the server that glab's own variable names.
  tokenVariables(host) {
    const named = process.env.GITLAB_HOST ?? process.env.GITLAB_URI ?? process.env.GL_HOST ?? HOSTED
    return named.replace(/^\w+:\/\/|\/.*/g, '').toLowerCase() === host ? VARIABLES : []
  },
  pullRef: (number) => `refs/merge-requests/${number}/head`,
  cli: {
    name: 'glab',
    login: 'glab auth login',
    async *tokens(host) {
      const quiet = { GLAB_CHECK_UPDATE: 'false', GLAB_SEND_TELEMETRY: 'false' }
      const ask = (...args: string[]) => askProgram('glab', args, [...VARIABLES, 'OAUTH_TOKEN'], quiet)
      const token = await ask('config', 'get', 'token', `--host=${host}`)
      yield token
      if (!token.trim()) return
      // One from a sign-in in the browser soon expires, and glab renews it when it next uses it.
      await ask('auth', 'status', `--hostname=${host}`)
      yield await ask('config', 'get', 'token', `--host=${host}`)
    },
  },
  open,
}

async function open(site: ForgeSite, credential: Credential): Promise<Forge> {
  const api = gitLabClient(site, credential)
  const { MergeRequests, MergeRequestDiscussions, Projects } = api
  const project = site.fullName
  const idOf = async (fullName: string) => (await Projects.show(fullName)).id
  const userId = async (username: string) => (await api.Users.all({ username }))[0]?.id

  return {
    async repository() {
      const { default_branch, forked_from_project, permissions } = await Projects.show(project)
      const levels = [permissions?.project_access, permissions?.group_access].map(
        (one) => one?.access_level ?? 0,
      )
      return {
        defaultBranch: default_branch,
        parent: Object(forked_from_project).path_with_namespace,
        canPush: Math.max(...levels) >= AccessLevel.DEVELOPER,
      }
    },
    async findOpenPullRequest({ fullName, branch: sourceBranch }) {
      const open = await MergeRequests.all({
        projectId: project,
        state: 'opened',
        sourceBranch,
        ...EVERY_PAGE,
      })
      const source = open[0] && (await idOf(fullName))
      const found = open.find(({ source_project_id }) => source_project_id === source)
      return found && link(found)
    },
    async createPullRequest(fields) {
      const { head, base, body: description } = fields
      // One from a fork is made in the fork.
      const options = { description, targetProjectId: await idOf(project) }
      return link(await MergeRequests.create(head.fullName, head.branch, base, titleOf(fields), options))
    },
    async updatePullRequest(number, fields) {
      const changes = { title: titleOf(fields), description: fields.body, targetBranch: fields.base }
      return link(await MergeRequests.edit(project, number, changes))
    },
    async pullRequest(number) {
      const request = await MergeRequests.show(project, number)
      const { state, sha, source_project_id: source } = request
      const fullName =
        source === request.target_project_id
          ? project
          : await Projects.show(source).then((fork) => fork.path_with_namespace, ifDenied(''))
      return {
        ...link(request),
        title: request.title.replace(DRAFT, ''),
        body: request.description ?? '',
        base: request.target_branch,
        head: { fullName, branch: request.source_branch, commit: sha },
        // It is locked while it is being merged.
        state: state === 'merged' || state === 'closed' ? state : 'open',
        conflicts: request.has_conflicts,
        mergeCommit:
          state === 'merged' ? (request.merge_commit_sha ?? request.squash_commit_sha ?? sha) : undefined,
      }
    },
    inspect: (pull) => inspect(api, project, pull),
    async merge(number, method, sha, whenAllowed) {
      if (method === 'rebase' && !methodsOf(await Projects.show(project)).includes(method))
        throw invalidInput(`${project} does not merge by rebase. Merge or squash instead.`)
      // The first is its name before GitLab 17.11.
      const later = whenAllowed && { mergeWhenPipelineSucceeds: true, autoMerge: true }
      await MergeRequests.accept(project, number, { sha, squash: method === 'squash', ...later })
    },
    cancelMerge: async (number) => void (await MergeRequests.cancelOnPipelineSuccess(project, number)),
    async markReady(number) {
      const { title } = await MergeRequests.show(project, number)
      await MergeRequests.edit(project, number, { title: title.replace(DRAFT, '') })
    },
    assignable: async () => ({
      reviewers: (await api.ProjectMembers.all(project, { includeInherited: true, ...EVERY_PAGE })).map(
        ({ username }) => username,
      ),
      labels: (await api.ProjectLabels.all(project, EVERY_PAGE)).map(({ name }) => name),
    }),
    async assign(number, { reviewers, labels }) {
      const idOfReviewer = async (name: string) =>
        (await userId(name)) ?? Promise.reject(invalidInput(`${site.host} has no user ${name}.`))
      const reviewerIds = reviewers && (await Promise.all(reviewers.map(idOfReviewer)))
      await MergeRequests.edit(project, number, { reviewerIds, labels: labels?.join() })
    },
    reply: async (number, { id }, body) =>
      `note ${(await MergeRequestDiscussions.addNote(project, number, id, body)).id}`,
    resolve: async (number, { id }) =>
      void (await MergeRequestDiscussions.resolve(project, number, id, true)),
    async mayWrite(username) {
      const id = await userId(username)
      const member =
        id &&
        (await api.ProjectMembers.show(project, id, { includeInherited: true }).catch(ifDenied(undefined)))
      return Boolean(member && member.access_level >= AccessLevel.DEVELOPER)
    },
    issue: async (number, isPullRequest = false) =>
      issueOf(
        await (isPullRequest
          ? MergeRequests.show(project, number)
          : api.Issues.show(number, { projectId: project })),
        isPullRequest,
      ),
    async openIssues() {
      const newest = { projectId: project, state: 'opened', perPage: 50, maxPages: 1 } as const
      const [issues, requests] = [
        await api.Issues.all(newest).catch(ifDenied([])),
        await MergeRequests.all(newest),
      ]
      return [...issues.map((one) => issueOf(one, false)), ...requests.map((one) => issueOf(one, true))]
    },
    async labelled(labels, since) {
      const query = {
        projectId: project,
        state: 'opened',
        labels,
        updatedAfter: since.toISOString(),
      } as const
      return (await api.Issues.all({ ...query, ...EVERY_PAGE })).map(({ iid }) => iid)
    },
    async labelling(number, label) {
      const last = (await api.IssueLabelEvents.all(project, number, EVERY_PAGE)).findLast(
        (event) => event.action === 'add' && event.label?.name === label,
      )
      return last && { by: `${last.user?.username}`, at: Date.parse(last.created_at) }
    },
  }
}
