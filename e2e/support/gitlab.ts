// Stands in for a GitLab with one project in a nested group: its API on loopback, over a real bare repository.
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import * as replies from './gitlab-replies.ts'
import { serve } from './loopback.ts'

export const GITLAB_TOKEN = 'dummy-gitlab-token-0123456789'
export const PROJECT = 'acme/tools/project'
export const FORK = 'dev/project'

/** With `folder`, it is self-managed and served under that. */
export async function startGitLab(world, checkout, { folder } = {}) {
  const bare = join(world.folder, 'gitlab.git')
  world.git(world.folder, 'clone', '-q', '--bare', checkout, bare)
  const [requests, faults, answered] = [[], [], []]
  const state = {
    ...{ token: GITLAB_TOKEN, limitedUntil: 0, status: 'mergeable', required: 0, approvers: [] },
    /** Each job is its name, its status and whether it may fail. Each note is its author and its text. */
    ...{ jobs: [], log: '', discussions: [], issues: [] },
  }
  const git = (...args) => world.git(bare, ...args)
  const projectUrl = () => `${folder === undefined ? 'https://gitlab.com' : server.url + folder}/${PROJECT}`
  const statusOf = ({ title }) =>
    title.startsWith('Draft:')
      ? 'draft_status'
      : state.approvers.length < state.required
        ? 'not_approved'
        : state.status
  function shown(request) {
    const sha = request.merged ?? git('rev-parse', request.source)
    git('update-ref', `refs/merge-requests/${request.iid}/head`, sha)
    const failed = state.jobs.some(([, status, mayFail]) => status === 'failed' && !mayFail)
    const pipeline = state.jobs[0]
      ? replies.pipeline(state.testedCommit ?? sha, failed ? 'failed' : 'success')
      : null
    return replies.mergeRequest({ ...request, url: projectUrl(), sha, pipeline, status: statusOf(request) })
  }
  const discussion = (one, index) => ({
    id: `d${index}`,
    notes: one.notes.map((said, position) => replies.note(1000 * index + position, said, one)),
  })
  const NOT_FOUND = [404, { message: '404 Not found' }]

  /** By the method and the path under the project, with the fields that each takes. */
  const routes = {
    'GET ': [
      '',
      (_, id) => ({
        ...replies.project(id, [PROJECT, FORK][id - 1]),
        forked_from_project: id === 2 ? replies.project(1, PROJECT) : undefined,
      }),
    ],
    'GET /merge_requests': [
      'state source_branch',
      ({ source_branch }) =>
        requests.filter(({ source, merged }) => !merged && source === (source_branch ?? source)).map(shown),
    ],
    'POST /merge_requests': [
      'source_branch target_branch title description target_project_id',
      (body, sourceProject) => {
        const { source_branch: source, target_branch: target, title, description } = body
        const rest = { iid: requests.length + 1, reviewers: [], labels: [], isAutomatic: false }
        if (body.target_project_id !== 1) faults.push('it was not opened on the parent')
        requests.push({ source, target, title, description, sourceProject, ...rest })
        return shown(requests.at(-1))
      },
    ],
    'GET /merge_requests/N': ['', (_, _id, iid) => requests[iid - 1] && shown(requests[iid - 1])],
    'PUT /merge_requests/N': [
      'title description target_branch reviewer_ids labels',
      (body, _id, iid) => {
        const request = requests[iid - 1]
        const {
          title = request.title,
          description = request.description,
          target_branch: target = request.target,
        } = body
        const reviewers = body.reviewer_ids?.map((id) => replies.USERS[id - 1]) ?? request.reviewers
        const labels = body.labels?.split(',').filter(Boolean) ?? request.labels
        return shown(Object.assign(request, { title, description, target, reviewers, labels }))
      },
    ],
    'PUT /merge_requests/N/merge': [
      'sha squash auto_merge merge_when_pipeline_succeeds',
      (body, _id, iid) => {
        const request = requests[iid - 1]
        if (body.sha !== shown(request).sha)
          throw [409, { message: 'SHA does not match HEAD of source branch' }]
        if (statusOf(request) === 'mergeable') {
          git('update-ref', `refs/heads/${request.target}`, body.sha)
          return shown(Object.assign(request, { merged: body.sha, squashed: body.squash }))
        }
        if (!body.auto_merge) throw [405, { message: '405 Method Not Allowed' }]
        return shown(Object.assign(request, { isAutomatic: true }))
      },
    ],
    'POST /merge_requests/N/cancel_merge_when_pipeline_succeeds': [
      '',
      (_, _id, iid) => shown(Object.assign(requests[iid - 1], { isAutomatic: false })),
    ],
    'GET /merge_requests/N/approvals': ['', () => replies.approvals(state.required, state.approvers)],
    'GET /merge_requests/N/discussions': ['', () => state.discussions.map(discussion)],
    'POST /merge_requests/N/discussions/N/notes': [
      'body',
      ({ body }, _id, _iid, index) => {
        state.discussions[index].notes.push(['dev', body])
        return discussion(state.discussions[index], index).notes.at(-1)
      },
    ],
    'PUT /merge_requests/N/discussions/N': [
      'resolved',
      ({ resolved }, _id, _iid, index) =>
        discussion(Object.assign(state.discussions[index], { resolved: `${resolved}` === 'true' }), index),
    ],
    'GET /pipelines/N/jobs': ['', () => state.jobs.map((job, id) => replies.job(id, ...job))],
    'GET /jobs/N/trace': ['', () => state.log],
    'GET /members/all': ['', () => replies.USERS.map(replies.member)],
    'GET /members/all/N': ['', (_, _id, userId) => replies.member(replies.USERS[userId - 1])],
    'GET /labels': ['', () => [{ name: 'bug' }, { name: 'agent' }]],
    'GET /issues': [
      'state labels updated_after',
      ({ labels }) =>
        state.issues.flatMap((one, index) =>
          labels && !one.labelledBy ? [] : replies.issue(index + 1, projectUrl(), one.title),
        ),
    ],
    'GET /issues/N': [
      '',
      (_, _id, iid) => state.issues[iid - 1] && replies.issue(iid, projectUrl(), state.issues[iid - 1].title),
    ],
    'GET /issues/N/resource_label_events': [
      '',
      (_, _id, iid) => [
        replies.labelEvent('agent', state.issues[iid - 1].labelledBy, state.issues[iid - 1].labelledAt),
      ],
    ],
  }

  function answer(method, path, given) {
    if (path === '/users')
      return [200, replies.USERS.filter((name) => name === given.username).map(replies.user)]
    const [, name = '', rest = ''] = /^\/projects\/([^/]+)(.*)$/.exec(path) ?? []
    const id = Number(name) || [PROJECT, FORK].indexOf(decodeURIComponent(name)) + 1
    if (!id) return NOT_FOUND
    const [fields, handle] = routes[`${method} ${rest.replace(/\/d?\d+/g, '/N')}`] ?? []
    if (!handle) return faults.push(`unexpected ${method} ${path}`) && NOT_FOUND
    faults.push(...Object.keys(given).filter((key) => !`${fields} page per_page`.split(' ').includes(key)))
    try {
      const reply = handle(given, id, ...(rest.match(/\d+/g) ?? []).map(Number))
      return reply === undefined ? NOT_FOUND : [200, reply]
    } catch (refusal) {
      if (Array.isArray(refusal)) return refusal
      throw refusal
    }
  }

  const server = await serve(async (request, response) => {
    const url = new URL(request.url, server.url)
    const root = `${folder ?? ''}/api/v4`
    if (!url.pathname.startsWith(`${root}/`))
      return response.writeHead(302, { location: '/users/sign_in' }).end()
    const sent = await text(request)
    const given = { ...Object.fromEntries(url.searchParams), ...JSON.parse(sent || '{}') }
    const headers = { 'content-type': 'application/json' }
    function send(status, reply) {
      answered.push(status)
      if (typeof reply === 'string') headers['content-type'] = 'text/plain'
      response.writeHead(status, headers).end(typeof reply === 'string' ? reply : JSON.stringify(reply))
    }
    if (!request.headers.authorization) return send(401, { message: '401 Unauthorized' })
    if (request.headers.authorization !== `Bearer ${state.token}`)
      return send(401, {
        error: 'invalid_token',
        error_description: 'Token is expired. You can either do re-authorization or token refresh.',
      })
    if (state.limitedUntil > Date.now()) {
      Object.assign(headers, {
        'ratelimit-remaining': 0,
        'ratelimit-reset': Math.ceil(state.limitedUntil / 1000),
      })
      return send(429, 'Retry later')
    }
    const [status, reply] = answer(request.method, url.pathname.slice(root.length), given)
    if (!Array.isArray(reply)) return send(status, reply)
    const [size, page] = [Math.min(100, given.per_page ?? 20), Number(given.page ?? 1)]
    url.searchParams.set('page', page + 1)
    if (reply.length > size * page) headers.link = `<${url}>; rel="next"`
    send(status, reply.slice(size * (page - 1), size * page))
  })
  world.onDispose(server.close)
  const addRemote = (name, path) => {
    const address = folder === undefined ? `git@gitlab.com:${path}.git` : `${server.url}${folder}/${path}.git`
    world.git(checkout, 'remote', 'add', name, address)
    world.git(checkout, 'config', '--add', `url.${bare}.insteadOf`, address)
  }
  addRemote('origin', PROJECT)
  if (folder === undefined)
    world.settings({ 'coppice.forges': { 'gitlab.com': { apiUrl: `${server.url}/api/v4` } } })
  return { bare, requests, faults, answered, state, addRemote, url: server.url }
}
