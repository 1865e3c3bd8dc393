import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { example, findOperation, replyFaults, requestFaults } from './github-description.ts'
import { serve } from './loopback.ts'

export const GITHUB_TOKEN = 'dummy-github-token-0123456789'

/** Stands in for github.com/acme/project: its API on loopback, over a real bare repository. */
export async function startGitHub(world, checkout) {
  const bare = join(world.folder, 'github.git')
  world.git(world.folder, 'clone', '-q', '--bare', checkout, bare)
  world.git(checkout, 'remote', 'add', 'origin', 'git@github.com:acme/project.git')
  world.git(checkout, 'config', `url.${bare}.insteadOf`, 'git@github.com:acme/project.git')
  const pulls = []
  const faults = []
  const hasBranch = (name) => world.git(bare, 'branch', '--list', name) !== ''
  const invalid = (field) => [
    422,
    {
      message: 'Validation Failed',
      documentation_url: '',
      errors: [{ resource: 'PullRequest', field, code: 'invalid' }],
    },
  ]
  const shown = (shape, { number, title, body, draft, head, base }) => ({
    ...shape,
    labels: [],
    requested_teams: [],
    number,
    title,
    body,
    draft,
    html_url: `https://github.com/acme/project/pull/${number}`,
    head: { ...shape.head, ref: head },
    base: { ...shape.base, ref: base },
  })

  const operations = {
    'repos/get': () => [
      200,
      {
        ...example('full-repository-default-response'),
        default_branch: 'main',
        language: null,
        source: undefined,
      },
    ],
    'pulls/list': ({ query }) => [
      200,
      pulls
        .filter(({ head }) => `acme:${head}` === query.get('head'))
        .map((pull) => shown(example('pull-request-simple-items')[0], pull)),
    ],
    'pulls/create': ({ body }) => {
      const missing = ['head', 'base'].find((field) => !hasBranch(body[field]))
      if (missing) return invalid(missing)
      pulls.push({ ...body, number: pulls.length + 1 })
      return [201, shown(example('pull-request'), pulls.at(-1))]
    },
    'pulls/update': ({ path, body }) => [
      200,
      shown(example('pull-request'), Object.assign(pulls[Number(path.split('/').pop()) - 1], body)),
    ],
  }

  const server = await serve(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'http://mock')
    const sent = await text(request)
    const body = sent ? JSON.parse(sent) : undefined
    const operation = findOperation(request.method, path)
    if (!operations[operation?.operationId] || !path.startsWith('/repos/acme/project')) {
      faults.push(`unexpected ${request.method} ${path}`)
      return response.writeHead(404).end()
    }
    const signedIn = request.headers.authorization === `token ${GITHUB_TOKEN}`
    const [status, reply] = signedIn
      ? operations[operation.operationId]({ path, query, body })
      : [401, { message: 'Bad credentials' }]
    faults.push(...requestFaults(operation, query, body), ...replyFaults(operation, status, reply))
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply))
  })
  world.onDispose(server.close)
  world.settings({ 'coppice.forges': { 'github.com': { apiUrl: server.url } } })
  return { bare, pulls, faults }
}
