import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { example, findOperation, replyFaults, requestFaults } from './github-description.ts'
import { graphqlFor } from './github-graphql.ts'
import { serve } from './loopback.ts'

export const GITHUB_TOKEN = 'dummy-github-token-0123456789'

/** Stands in for github.com/acme/project: its API on loopback, over a real bare repository. */
export async function startGitHub(world, checkout, { enterprise } = {}) {
  const bare = join(world.folder, 'github.git')
  world.git(world.folder, 'clone', '-q', '--bare', checkout, bare)
  const pulls = []
  const faults = []
  const downloads = new Map()
  /** What tests set: the checks, reviews and comments of every pull request, and how the API behaves. */
  const state = {
    token: GITHUB_TOKEN,
    checkRuns: [],
    reviews: [],
    /** Each has `comments`, as pairs of an author and a text. */
    threads: [],
    jobs: [],
    writers: ['octocat'],
    mergeState: 'CLEAN',
    hasQueue: false,
    allowsAutoMerge: false,
    /** Operations that a fine-grained token may not call. */
    denied: [],
    /** Other accounts' tokens, which can only read. */
    readers: [],
    issues: [],
    log: '',
    protection: '',
    limitedUntil: 0,
    down: false,
  }
  /** Such as `200 pulls/get`. */
  const answered = []
  const hasBranch = (name) => world.git(bare, 'branch', '--list', name) !== ''
  const invalid = (field) => [
    422,
    {
      message: 'Validation Failed',
      documentation_url: '',
      errors: [{ resource: 'PullRequest', field, code: 'invalid' }],
    },
  ]
  const userNamed = (login) => ({ ...example('simple-user-items')[0], login })
  const shown = (
    shape,
    { number, title, body, draft, head, base, merged, labels = [], reviewers = [], stack },
  ) => ({
    ...shape,
    state: merged ? 'closed' : 'open',
    merged: merged !== undefined,
    merge_commit_sha: merged ?? null,
    stack,
    labels: labels.map((name) => ({ ...example('label'), name })),
    requested_reviewers: reviewers.map(userNamed),
    requested_teams: [],
    number,
    title,
    body,
    draft,
    html_url: `https://github.com/acme/project/pull/${number}`,
    head: {
      ...shape.head,
      ref: head,
      sha: world.git(bare, 'rev-parse', head),
      repo: { ...shape.head.repo, full_name: 'acme/project' },
    },
    base: { ...shape.base, ref: base },
  })

  const like = (name, items) => items.map((item, id) => ({ ...example(name)[0], id, ...item }))

  const operations = {
    'repos/get': ({ canPush }) => [
      200,
      {
        ...example('full-repository-default-response'),
        default_branch: 'main',
        permissions: { admin: false, pull: true, push: canPush },
        language: null,
        source: undefined,
      },
    ],
    'pulls/list': ({ query }) => [
      200,
      pulls
        .filter(({ head }) => `acme:${head}` === query.get('head'))
        .filter(({ merged }) => !merged || query.get('state') === 'all')
        .map((pull) => shown(example('pull-request-simple-items')[0], pull)),
    ],
    'pulls/create': ({ body }) => {
      const missing = ['head', 'base'].find((field) => !hasBranch(body[field]))
      if (missing) return invalid(missing)
      pulls.push({ ...body, number: pulls.length + 1 })
      return [201, shown(example('pull-request'), pulls.at(-1))]
    },
    'pulls/get': ({ number }) => [200, shown(example('pull-request'), pulls[number - 1])],
    'pulls/merge': ({ number, body }) => {
      const pull = pulls[number - 1]
      if (state.hasQueue || pull.stack)
        return [405, { message: 'Changes must be made through the merge queue' }]
      if (state.protection) return [405, { message: state.protection }]
      if (body.sha !== world.git(bare, 'rev-parse', pull.head))
        return [409, { message: 'Head branch was modified' }]
      world.git(bare, 'update-ref', `refs/heads/${pull.base}`, body.sha)
      pull.merged = body.sha
      return [200, { sha: body.sha, merged: true, message: 'Pull Request successfully merged' }]
    },
    'checks/list-for-ref': ({ page }) => {
      const [shape] = example('check-run-paginated').check_runs
      const runs = state.checkRuns.map((run, id) => ({
        ...shape,
        app: { ...shape.app, slug: 'github-actions' },
        id,
        ...run,
      }))
      return [200, { total_count: runs.length, check_runs: page(runs) }]
    },
    'repos/get-combined-status-for-ref': () => [200, { ...example('combined-commit-status'), statuses: [] }],
    'actions/download-job-logs-for-workflow-run': () => [302, '/job.log'],
    'pulls/list-reviews': ({ page }) => [200, page(like('pull-request-review-items', state.reviews))],
    'pulls/merge-async': ({ number, body: { sha, merge_method } }) => {
      world.git(bare, 'update-ref', `refs/heads/${pulls[number - 1].base}`, sha)
      pulls[number - 1].merged = sha
      const details = { message: 'Accepted', uuid: crypto.randomUUID(), merge_action: 'default' }
      return [202, { status: 'pending', details: { ...details, merge_method, expected_head_sha: sha } }]
    },
    'pulls/get-merge-async-result': ({ number }) => [
      200,
      { status: 'merged', details: { message: 'Merged', sha: pulls[number - 1].merged } },
    ],
    'actions/list-workflow-runs-for-repo': () => {
      const run = { ...example('workflow-run'), status: 'completed', conclusion: 'failure' }
      return [
        200,
        {
          total_count: 2,
          workflow_runs: [
            { ...run, id: 2 },
            { ...run, id: 1 },
          ],
        },
      ]
    },
    'actions/list-jobs-for-workflow-run': ({ path }) => {
      const shape = { ...example('job-paginated').jobs[0], created_at: new Date(0).toISOString() }
      const jobs = (path.includes('/runs/2/') ? state.jobs : [{ name: 'of an earlier run' }]).map((job) => ({
        ...shape,
        ...job,
      }))
      return [200, { total_count: jobs.length, jobs }]
    },
    'issues/list-assignees': ({ page }) => [200, page(state.writers.map(userNamed))],
    'issues/list-labels-for-repo': ({ page }) => [
      200,
      page(like('label-items', [{ name: 'bug' }, { name: 'agent' }])),
    ],
    'issues/set-labels': ({ number, body }) => {
      pulls[number - 1].labels = body.labels
      return [200, []]
    },
    'pulls/request-reviewers': ({ number, body }) => {
      const pull = pulls[number - 1]
      pull.reviewers = [...(pull.reviewers ?? []), ...body.reviewers]
      return [201, shown(example('pull-request-simple-items')[0], pull)]
    },
    'pulls/remove-requested-reviewers': ({ number, body }) => {
      const pull = pulls[number - 1]
      pull.reviewers = pull.reviewers.filter((login) => !body.reviewers.includes(login))
      return [200, shown(example('pull-request-simple-items')[0], pull)]
    },
    'repos/get-collaborator-permission-level': ({ path }) => {
      const permission = state.writers.includes(path.split('/').at(-2)) ? 'write' : 'read'
      return [200, { permission, role_name: permission, user: null }]
    },
    'issues/list-for-repo': ({ query, page }) => [
      200,
      page(
        state.issues
          .filter(({ labelledBy }) => labelledBy && query.get('labels') === 'agent')
          .map(({ number }) => ({ ...example('issue'), pull_request: undefined, number })),
      ),
    ],
    'issues/list-events': ({ number }) => {
      const { labelledBy, labelledAt } = state.issues.find((one) => one.number === number)
      const event = {
        event: 'labeled',
        label: { name: 'agent', color: 'red' },
        created_at: labelledAt.toISOString(),
      }
      return [200, [{ ...example('issue-event-for-issue-items')[0], ...event, actor: userNamed(labelledBy) }]]
    },
    'issues/list-comments': () => [200, []],
    'issues/get': ({ number }) => {
      const issue = state.issues.find((one) => one.number === number)
      return issue
        ? [
            200,
            { ...example('issue'), pull_request: undefined, number, title: issue.title, body: issue.body },
          ]
        : [404, { message: 'Not Found' }]
    },
    'pulls/update': ({ path, body }) => [
      200,
      shown(example('pull-request'), Object.assign(pulls[Number(path.split('/').pop()) - 1], body)),
    ],
  }

  const answerGraphql = graphqlFor({
    state,
    pulls,
    faults,
    headOf: ({ head }) => world.git(bare, 'rev-parse', head),
  })
  const server = await serve(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://mock')
    const isGraphql = pathname === (enterprise ? '/api/graphql' : '/graphql')
    if (enterprise && !isGraphql && !pathname.startsWith('/api/v3/')) return response.writeHead(404).end()
    const path = enterprise ? pathname.slice('/api/v3'.length) : pathname
    if (enterprise && path === '/meta')
      return response.writeHead(401, { 'x-github-enterprise-version': '3.17.0' }).end()
    const sent = await text(request)
    const body = sent ? JSON.parse(sent) : undefined
    if (downloads.has(path))
      return response.writeHead(200, { 'content-type': 'application/zip' }).end(downloads.get(path))
    if (state.down) return request.socket.destroy()
    if (path === '/job.log') return response.writeHead(200, { 'content-type': 'text/plain' }).end(state.log)
    const operation = isGraphql ? { operationId: 'graphql' } : findOperation(request.method, path)
    if (
      !isGraphql &&
      (!operations[operation?.operationId] || !/^(\/agents)?\/repos\/acme\/project/.test(path))
    ) {
      faults.push(`unexpected ${request.method} ${path}`)
      return response.writeHead(404).end()
    }
    const headers = { 'content-type': 'application/json' }
    const answer = (status, content) => {
      answered.push(`${status} ${operation.operationId}`)
      response.writeHead(status, headers).end(content)
    }
    // The description leaves rate limits, like bad tokens, to its introduction.
    if (state.limitedUntil > Date.now()) {
      Object.assign(headers, {
        'x-ratelimit-remaining': 0,
        'x-ratelimit-reset': Math.ceil(state.limitedUntil / 1000),
      })
      return answer(403, '{"message":"API rate limit exceeded"}')
    }
    const page = (items) => {
      const [size, current] = [Number(query.get('per_page') ?? 30), Number(query.get('page') ?? 1)]
      if (items.length > size * current)
        headers.link = `<${server.url}${path}?page=${current + 1}>; rel="next"`
      return items.slice(size * (current - 1), size * current)
    }
    const number = Number(/\/(?:pulls|issues)\/(\d+)/.exec(path)?.[1])
    const token = request.headers.authorization.replace('token ', '')
    const canPush = token === state.token
    const signedIn = canPush || (state.readers.includes(token) && request.method === 'GET')
    if (state.singleSignOn) {
      headers['x-github-sso'] = `required; url=${state.singleSignOn}`
      return answer(403, '{"message":"Resource protected by organization SAML enforcement."}')
    }
    if (state.denied.includes(operation.operationId))
      return answer(403, '{"message":"Resource not accessible by personal access token"}')
    if (isGraphql)
      return signedIn ? answer(200, JSON.stringify(await answerGraphql(body))) : answer(401, '{}')
    const [status, reply] = signedIn
      ? operations[operation.operationId]({ path, query, body, number, page, canPush })
      : [401, { message: 'Bad credentials' }]
    if (status === 302) return response.writeHead(status, { location: `${server.url}${reply}` }).end()
    faults.push(...requestFaults(operation, query, body), ...replyFaults(operation, status, reply))
    const content = JSON.stringify(reply)
    if (request.method === 'GET' && status === 200)
      headers.etag = `"${createHash('sha1').update(content).digest('hex')}"`
    if (headers.etag && request.headers['if-none-match'] === headers.etag) answer(304)
    else answer(status, content)
  })
  world.onDispose(server.close)
  const address = enterprise ? `${server.url}/acme/project.git` : 'git@github.com:acme/project.git'
  world.git(checkout, 'remote', 'add', 'origin', address)
  world.git(checkout, 'config', `url.${bare}.insteadOf`, address)
  if (!enterprise) world.settings({ 'coppice.forges': { 'github.com': { apiUrl: server.url } } })
  return { bare, pulls, faults, state, answered, operations, downloads }
}
