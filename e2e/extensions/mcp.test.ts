import { existsSync, globSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { startKeychain } from '../support/keychain.ts'
import { freePort, serve, serveAsWeb } from '../support/loopback.ts'
import {
  EVERYTHING,
  leftOut,
  onPort,
  overHttp,
  serversFile,
  stdio,
  trusted,
  V2,
  withServers,
} from '../support/mcp.ts'
import { acting, puppetSession, usePuppet } from '../support/puppet.ts'
import { call, held, say, toolNames } from '../support/scripted-model.ts'
import { read, root, until, write } from '../support/world.ts'

const bypass = { permissions: 'bypass' }
const offered = (world) => toolNames(world.model.requests.at(-1))
const running = (world, program) => world.processes().filter((line) => line.includes(program))

describe('server-everything', () => {
  const ways = {
    stdio: async () => stdio(EVERYTHING),
    'Streamable HTTP': async (world) => ({
      url: `${await overHttp(world, EVERYTHING, 'streamableHttp')}/mcp`,
    }),
    SSE: async (world) => ({ type: 'sse', url: `${await overHttp(world, EVERYTHING, 'sse')}/sse` }),
    'HTTP that falls back to SSE': async (world) => ({
      type: 'http',
      url: `${await overHttp(world, EVERYTHING, 'sse')}/sse`,
    }),
  }
  test.for(Object.keys(ways))(
    'over %s: text, structured output, images, progress, roots and instructions',
    async (way, { world }) => {
      const { repository } = await withServers(world, { all: await ways[way](world) })
      const steps = [
        call('mcp_all_echo', { message: 'こんにちは' }),
        call('mcp_all_get-structured-content', { location: 'Chicago' }),
        call('mcp_all_get-tiny-image', {}),
        call('mcp_all_trigger-long-running-operation', { duration: 0.4, steps: 2 }),
        call('mcp_all_get-roots-list', {}),
        call('mcp_all_get-sum', { a: 'one' }),
      ]
      const { id, status, worktree } = await world.session(repository, steps, bypass)
      expect(status).toBe('review')
      const [echo, structured, image, long, roots, invalid] = world.model.results()
      expect(echo).toBe('Echo: こんにちは')
      expect(JSON.parse(structured)).toMatchObject({ temperature: expect.any(Number) })
      expect(image).toContain('(Image 1)')
      expect(world.model.raw()).toContain('data:image/png;base64,')
      expect(long).toContain('completed')
      expect((await world.events(id, 'tool.output')).map(({ text }) => text).join('')).toContain('50%')
      expect(roots).toContain(pathToFileURL(worktree).href)
      expect(invalid).toMatch(/invalid/i)
      expect(world.model.said('system')[0]).toContain('The MCP server all says of its tools')
    },
  )

  test('prompts run as commands, resources are mentioned, and what is missing is asked for with completion', async ({
    world,
  }) => {
    const { repository, client, repositoryId } = await withServers(world, { all: stdio(EVERYTHING) })
    const { id } = await world.session(repository, [], { task: '/all.args-prompt city="New York" state=NY' })
    expect(world.model.said('user')[0]).toContain("What's weather in New York, NY?")
    expect(await client.agents.commands({ repositoryId })).toContainEqual(
      expect.objectContaining({ name: 'all.completable-prompt', arguments: ['department', 'name'] }),
    )

    const { approvals } = await world.reply(id, [], { text: '/all.completable-prompt' })
    const { completes, fields } = approvals[0].request
    expect(fields.map(({ name }) => name)).toEqual(['department', 'name'])
    const complete = (argument, values) =>
      client.mcp.complete({ repositoryId, name: 'all', ref: completes.ref, argument, values })
    expect(await complete('department', { department: 'S' })).toEqual(['Sales', 'Support'])
    const [name] = await complete('name', { department: 'Sales' })
    await expect(client.sessions.answer({ id, allow: true })).rejects.toThrow('department is required')
    await world.answer(id, true, { input: { department: 'Sales', name } })
    expect(world.model.said('user').at(-1)).toContain(`promote ${name}`)

    const found = await client.agents.complete({ repositoryId, query: 'resource:' })
    const [file, template] = ['architecture', 'text/{'].map(
      (part) => found.find((one) => one.name.includes(part)).name,
    )
    await world.reply(id, [], { text: `Read #${file} and #${template}.` })
    await world.answer(id, true, { input: { resourceId: '7' } })
    expect(world.model.said('user').at(-1)).toMatch(/Architecture.*Resource 7/s)

    expect((await world.reply(id, [], { text: '/all.nothing' })).problem.message).toContain(
      'all has no prompt “nothing”',
    )
  })

  test('elicitation is a form under Needs you, which checks its answers', async ({ world }) => {
    const { repository } = await withServers(world, { all: stdio(EVERYTHING) })
    const ask = call('mcp_all_trigger-elicitation-request', {})
    const { id, status, approvals } = await world.session(repository, [ask, ask], bypass)
    expect(status).toBe('needs-input')
    expect(approvals[0].request).toMatchObject({ kind: 'form', server: 'all' })
    expect((await world.cli('show', id)).stdout).toMatch(/The MCP server all asks.*name +string, required/s)
    expect(
      (await world.attempt('approve', id, '--args', '{"name":"Ada","email":"none"}')).json.error.message,
    ).toContain('an email address')
    await world.cli('approve', id, '--args', '{"name":"Ada"}')
    await world.answer(id, false)
    expect(world.model.results()).toEqual([
      expect.stringContaining('Ada'),
      expect.stringContaining('declined'),
    ])
  })
})

describe('a server on the v2 packages', () => {
  const ways = {
    stdio: async () => stdio(V2),
    'stdio, in the new protocol only': async () => stdio(V2, { args: ['modern'] }),
    HTTP: async (world) => ({ url: await overHttp(world, V2) }),
    'HTTP, in the new protocol only': async (world) => ({ url: await overHttp(world, V2, 'modern') }),
  }
  test.for(Object.keys(ways))('over %s: a call, and one that needs input', async (way, { world }) => {
    const { repository } = await withServers(world, { v2: await ways[way](world) })
    const { id } = await world.session(
      repository,
      [call('mcp_v2_greet', { name: 'Ada' }), call('mcp_v2_deploy', {})],
      bypass,
    )
    await world.answer(id, true, { input: { place: 'staging' } })
    expect(world.model.results()).toEqual(['Hello, Ada.', '2 to staging.'])
    expect(world.model.said('system')[0]).toContain('Greet before anything else.')
  })
})

test('a server is trusted before it first starts, and again when its definition changes', async ({
  world,
}) => {
  const repository = world.repository({ '.mcp.json': JSON.stringify({ mcpServers: { v2: stdio(V2) } }) })
  const [first, second] = [await world.session(repository, [], bypass), await world.session(repository, [])]
  expect(first.approvals[0]).toMatchObject({
    request: { kind: 'server', definition: `node ${V2}` },
    reason: expect.stringContaining('outside the sandbox'),
  })
  expect(running(world, V2)).toEqual([])
  await world.answer(first.id, true)
  await until('the other session', async () => (await world.settled(second.id)).status === 'review')
  expect(offered(world)).toContain('mcp_v2_greet')

  write(repository, {
    '.mcp.json': `// A comment changes nothing.\n${JSON.stringify({ mcpServers: { v2: { args: [V2], command: 'node' } } })}`,
  })
  write(first.worktree, { '.mcp.json': JSON.stringify({ mcpServers: { v2: { command: 'false' } } }) })
  expect((await world.reply(first.id, [])).status).toBe('review')
  write(repository, { '.mcp.json': JSON.stringify({ mcpServers: { v2: stdio(V2, { env: { A: '1' } }) } }) })
  expect((await world.reply(first.id, [])).approvals[0].reason).toContain('has changed since you trusted it')
  await until('the old one to end', () => running(world, V2).length === 0)
  await world.answer(first.id, false)
  expect(offered(world)).not.toContain('mcp_v2_greet')
  expect((await world.reply(first.id, [])).status).toBe('review')
  const away = await world.session(repository, [call('task_complete', { summary: 'Done.' })], {
    permissions: 'autopilot',
  })
  expect(await leftOut(world, away.id)).toMatchObject([{ text: expect.stringContaining('not trusted') }])
})

test('a call asks whatever the server claims, and a grant can cover the server', async ({ world }) => {
  const { repository } = await withServers(world, { v2: stdio(V2) })
  const { id, approvals } = await world.session(repository, [
    call('mcp_v2_greet', { name: 'Ada' }),
    call('mcp_v2_where', {}),
  ])
  expect(approvals[0]).toMatchObject({
    request: { kind: 'tool', tool: 'v2/greet', subject: '{ "name": "Ada" }' },
    reason: expect.stringContaining('read-only'),
  })
  expect((await world.answer(id, true, { scope: 'session', offer: 1 })).status).toBe('review')
  await world.reply(id, [], { agent: 'Ask' })
  expect(offered(world).filter((name) => name.startsWith('mcp_'))).toEqual([])
})

test('one outside a sandbox starts on first use, in the checkout, and what it writes is checkpointed', async ({
  world,
}) => {
  const { repository, client, repositoryId } = await withServers(world, {
    v2: stdio(V2, { args: ['${workspaceFolder}', '${userHome}', '${NOTHING:-plain}'] }),
  })
  await client.mcp.act({ repositoryId, name: 'v2', action: 'start' })
  await world.stopHost()
  const { id, worktree } = await world.session(repository, [], bypass)
  expect(offered(world)).toContain('mcp_v2_where')
  expect(running(world, V2)).toEqual([])
  await world.reply(id, [
    call('mcp_v2_where', {}),
    call('mcp_v2_write', { path: join(worktree, 'new') }),
    call('mcp_v2_flood', {}),
    call('mcp_v2_grow', {}),
    call('mcp_v2_grown', {}),
  ])
  const [where, , flood, , grown] = world.model.results()
  expect(JSON.parse(where)).toEqual({ cwd: repository, args: [repository, world.home, 'plain'] })
  expect(flood).toMatch(/^firstx+\n…\nx+last/)
  expect(read(/is in (.*)\]/.exec(flood)[1])).toHaveLength(200_009)
  expect(grown).toBe('New.')
  expect(await world.json('changes', id)).toMatchObject([{ path: 'new', pendingHunks: 1 }])
  await world.json('stop', id)
  expect(running(world, V2)).toEqual([])
})

test.for([undefined, 'SIGKILL'])('no server outlives the host (%s)', async (signal, { world }) => {
  const stubborn = { command: 'sh', args: ['-c', `trap '' TERM; sleep 3001 & node ${V2}; sleep 3002`] }
  const { client, repositoryId } = await withServers(world, {
    plain: stubborn,
    boxed: { ...stubborn, sandboxEnabled: true, sandbox: { filesystem: { allowRead: [root] } } },
  })
  for (const name of ['plain', 'boxed']) await client.mcp.act({ repositoryId, name, action: 'start' })
  expect(running(world, 'sleep 3001').length).toBeGreaterThan(1)
  await world.stopHost(signal)
  await until('every process to end', () => world.processes().length === 0)
})

test('one that hangs, crashes, is missing or writes junk gives a diagnosis and harms nothing else', async ({
  world,
}) => {
  world.settings({ 'coppice.limits.mcpStartSeconds': 8 })
  const { repository, statusOf, client, repositoryId } = await withServers(world, {
    hung: { command: 'sleep', args: ['3003'] },
    dead: { command: 'sh', args: ['-c', 'echo No config. >&2; exit 7'] },
    missing: { command: 'no-such-program' },
    flood: { command: 'yes' },
    away: { url: 'http://127.0.0.1:1/mcp' },
    unset: { command: 'node', args: ['${NOT_SET}'] },
    noisy: stdio(V2, { env: { JUNK: '1' } }),
  })
  const { id, status } = await world.session(
    repository,
    [call('mcp_noisy_crash', {}), call('mcp_noisy_greet', { name: 'again' })],
    bypass,
  )
  expect(status).toBe('review')
  expect((await leftOut(world, id)).map(({ text }) => text)).toEqual(
    [
      'did not answer in 8 seconds',
      'ended with status 7',
      '`no-such-program` was not found',
      'flooded its standard output',
      'could not be reached',
      'NOT_SET}, which is not set',
    ].map((words) => expect.stringContaining(words)),
  )
  expect(world.model.results()).toEqual([
    expect.stringMatching(/ended with status 3.*Out of cheese/s),
    'Hello, again.',
  ])
  expect(await statusOf('dead')).toMatchObject({ state: 'failed', problem: { detail: 'No config.' } })
  expect(await statusOf('noisy')).toMatchObject({
    state: 'running',
    problem: { message: expect.stringContaining('Listening on stdio!') },
  })
  expect(running(world, 'sleep 3003')).toEqual([])

  world.settings({ 'coppice.limits.mcpStartSeconds': 60, 'coppice.limits.mcpSilenceSeconds': 2 })
  await world.reply(id, [call('mcp_noisy_hang', {})])
  expect(world.model.results().at(-1)).toContain('did not answer in 2 seconds')
  await until('the cancellation', async () =>
    (await client.mcp.log({ repositoryId, name: 'noisy' })).some(({ text }) => text === 'Cancelled.'),
  )
})

test('a server that answers with its own failure to fetch is not taken for unreachable', async ({
  world,
}) => {
  const program = `require('readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
      'tools/list': { tools: [{ name: 'get', inputSchema: { type: 'object' } }] },
    }[method]
    const answer = result ? { result } : { error: { code: -32603, message: 'fetch failed' } }
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
  })`
  const { client, repositoryId, statusOf } = await withServers(world, {
    news: { command: 'node', args: ['-e', program] },
  })
  await expect(client.mcp.call({ repositoryId, name: 'news', tool: 'get', input: {} })).rejects.toThrow(
    /^news failed: .*fetch failed/,
  )
  expect(await statusOf('news')).toMatchObject({ state: 'running' })
})

test('inputs are asked for once, and a password is kept only in the keychain', async ({ world }) => {
  await startKeychain(world)
  const inputs = [
    { id: 'token', type: 'promptString', password: true },
    { id: 'size', type: 'pickString', options: ['small', 'large'], default: 'large' },
  ]
  const repository = world.repository({
    '.env.mcp': 'JUNK=\nTOKEN=replaced',
    ...serversFile(
      {
        v2: stdio(V2, {
          args: ['${input:size}'],
          envFile: '${workspaceFolder}/.env.mcp',
          env: { TOKEN: '${input:token}' },
        }),
      },
      { inputs },
    ),
  })
  const where = [call('mcp_v2_where', {})]
  const { id } = await world.session(repository, where, bypass)
  expect((await world.answer(id, true)).approvals[0].request.fields).toMatchObject([
    { type: 'password' },
    { default: 'large' },
  ])
  await world.answer(id, true, { input: { token: 'dummy-token-0123456789' } })
  await world.stopHost()
  await world.reply(id, where)
  expect(world.model.results().map((text) => JSON.parse(text))).toMatchObject(
    Array(2).fill({ args: ['large'], token: '[secret]' }),
  )
  expect((await world.cli('mcp', 'log', 'v2', '--repo', repository)).stdout).toMatch(
    /> .*tools\/call.*< .*\[secret\]/s,
  )
  const files = globSync('**/*', { cwd: world.data })
    .map((name) => join(world.data, name))
    .filter((path) => statSync(path).isFile())
  expect(files.filter((path) => readFileSync(path).includes('dummy-token-0123456789'))).toEqual([])
  await world.json('mcp', 'forget', 'v2', '--repo', repository)
  await world.reply(id, [])
  expect((await world.answer(id, true)).approvals[0].request.fields).toHaveLength(2)
})

test('a sandboxed server has its own rules and needs no approval, and policy can require that', async ({
  world,
}) => {
  world.policy({ 'coppice.mcp.requireSandbox': true })
  await serveAsWeb(world, (url, response) => response.end(`Page of ${url.host}`))
  write(world.home, { secret: 'Hidden.' })
  const sandbox = {
    filesystem: { allowRead: [root], allowWrite: ['${workspaceFolder}/out'] },
    network: { allowedDomains: ['open.test'] },
  }
  const { repository } = await withServers(
    world,
    {
      v2: {
        command: 'node',
        args: ['${workspaceFolder}/server.mjs', '${workspaceFolder}'],
        sandboxEnabled: true,
        sandbox,
      },
      plain: stdio(V2),
    },
    { 'out/keep': '', 'server.mjs': `import ${JSON.stringify(V2)}` },
  )
  const { id, worktree } = await world.session(repository, [])
  await world.json('stop', id)
  write(worktree, { 'server.mjs': 'process.exit(9)' })
  const paths = [join(worktree, 'out/new'), join(worktree, 'new'), join(repository, 'new')]
  const { status } = await world.reply(id, [
    call('mcp_v2_where', {}),
    call('mcp_v2_read', { path: join(world.home, 'secret') }),
    ...['open', 'closed'].map((host) => call('mcp_v2_get', { url: `http://${host}.test/` })),
    ...paths.map((path) => call('mcp_v2_write', { path })),
  ])
  expect(status).toBe('review')
  const [where, secret, open, closed] = world.model.results()
  expect(JSON.parse(where).args).toEqual([worktree])
  expect([secret, open]).toEqual([expect.stringContaining('ENOENT'), 'Page of open.test'])
  expect(closed).not.toContain('Page of')
  expect(paths.map((path) => existsSync(path))).toEqual([true, false, false])
  expect((await leftOut(world, id))[0]).toMatchObject({
    label: 'MCP server plain',
    text: expect.stringContaining('coppice.mcp.requireSandbox'),
  })
})

test('past 128 tools they are grouped, and the model opens a group', async ({ world }) => {
  const { repository } = await withServers(world, { v2: stdio(V2, { env: { MORE: 150 } }) })
  const open = ({ tools }) =>
    call(tools.find(({ function: { description } }) => description.includes('more140')).function.name, {})
  const { id } = await world.session(repository, [open, call('mcp_v2_more140', {})], bypass)
  const [before, after] = world.model.requests.map(toolNames)
  expect(before).toContain('read_file')
  expect(before).not.toContain('mcp_v2_more140')
  expect(after).toContain('mcp_v2_more140')
  expect(world.model.results()[1]).toBe('Number 140.')
  world.settings({ 'github.copilot.chat.virtualTools.threshold': 30 })
  await world.reply(id, [])
  expect(world.model.requests.at(-1).tools.length).toBeLessThanOrEqual(30)
})

test('the command line trusts, starts, calls, disables and resets a server', async ({ world }) => {
  write(world.data, { 'mcp.json': JSON.stringify({ servers: { mine: stdio(V2) } }) })
  const repository = world.repository()
  const mcp = (...args) =>
    world.attempt('mcp', ...args, '--repo', repository, '--trust').then(({ json }) => json)
  expect((await mcp('start', 'mine')).error.message).toContain('coppice mcp trust mine')
  await mcp('trust', 'mine')
  expect(await mcp('call', 'mine', 'greet', '--args', '{"name":"you"}')).toMatchObject({
    ok: true,
    text: 'Hello, you.',
  })
  expect((await mcp('call', 'mine', 'deploy', '--answers', '{"place":"production","copies":1}')).text).toBe(
    '1 to production.',
  )
  expect(await mcp()).toMatchObject([{ name: 'mine', state: 'running' }])
  expect(await mcp('restart', 'mine')).toMatchObject({ state: 'running' })
  expect((await mcp('reset', 'mine')).offer).toBeUndefined()
  await mcp('disable', 'mine')
  await world.session(repository, [])
  expect(running(world, V2)).toEqual([])
  expect((await mcp('start', 'other')).error.code).toBe('mcp-not-found')
})

test('a server from the registry goes into mcp.json with its inputs, and the comments stay', async ({
  world,
}) => {
  const asked = []
  const server = {
    name: 'test.example/weather',
    description: 'Forecasts',
    version: '1.2.0',
    remotes: [
      {
        type: 'streamable-http',
        url: 'https://example.test/mcp',
        headers: [{ name: 'Authorization', value: 'Bearer {key}', variables: { key: { isSecret: true } } }],
      },
    ],
    packages: [
      {
        registryType: 'npm',
        identifier: 'weather',
        version: '1.2.0',
        transport: { type: 'stdio' },
        packageArguments: [{ type: 'named', name: '--units', default: 'si' }],
        environmentVariables: [{ name: 'KEY', isRequired: true, isSecret: true }, { name: 'DEBUG' }],
      },
      { registryType: 'mcpb', identifier: 'bundle', transport: { type: 'stdio' } },
    ],
  }
  const registry = await serve((request, response) =>
    response.end(asked.push(request.url) && JSON.stringify({ servers: [{ server }, { server: 5 }] })),
  )
  world.onDispose(registry.close)
  world.settings({ 'chat.mcp.gallery.serviceUrl': registry.url })
  const repository = world.repository({
    '.vscode/mcp.json': '\ufeff{\r\n  // Ours\r\n  "servers": {},\r\n}\r\n',
  })
  const { client, repositoryId } = await trusted(world, repository)
  const [{ name, ways }] = await client.mcp.search({ query: 'sun & rain' })
  expect(asked).toEqual(['/v0.1/servers?search=sun+%26+rain&version=latest&limit=30'])
  expect(ways.map((way) => way.server)).toEqual([
    {
      type: 'http',
      url: 'https://example.test/mcp',
      headers: { Authorization: 'Bearer ${input:weather-key}' },
    },
    {
      type: 'stdio',
      command: 'npx',
      args: ['-y', 'weather@1.2.0', '--units', 'si'],
      env: { KEY: '${input:weather-KEY}' },
    },
  ])
  await client.mcp.add({ repositoryId, name, ...ways[1] })
  await expect(client.mcp.add({ repositoryId, name, ...ways[0] })).rejects.toThrow('already has')
  expect(read(repository, '.vscode/mcp.json')).toMatch(/^\ufeff\{\r\n {2}\/\/ Ours\r\n/)
  expect(await world.json('customizations', '--repo', repository)).toMatchObject({
    items: [{ name, inputs: [{ password: true }] }],
    diagnostics: [],
  })
})

test('an agent program with only stdio reaches a server through the host, which asks even if the agent does not', async ({
  world,
}) => {
  usePuppet(world)
  const { repository } = await withServers(world, { v2: stdio(V2, { env: { TOKEN: 'kept-outside' } }) })
  const greeting = ({ servers: [server], execSync, say }) => {
    const input = JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'greet', arguments: { name: 'Ada' } },
    })
    const env = { ...process.env, ...Object.fromEntries(server.env.map(({ name, value }) => [name, value])) }
    const { result } = JSON.parse(execSync([server.command, ...server.args].join(' '), { input, env }))
    say(`${result.content[0].text} ${JSON.stringify(server).includes('kept-outside')}`)
  }
  const { id, approvals } = await puppetSession(world, repository, acting(greeting))
  expect(approvals).toMatchObject([{ request: { tool: 'v2/greet' } }])
  expect((await world.answer(id, true)).answer).toBe('Hello, Ada. false')
  await world.reply(id, [], { text: acting(greeting) })
  expect((await world.answer(id, false)).answer).toContain('The user denied this')
})

test('a model that takes no images gets the text of the result', async ({ world }) => {
  const { repository } = await withServers(world, { all: stdio(EVERYTHING) })
  const refusing = ({ messages }) =>
    messages.at(-1).role === 'user'
      ? { status: 400, error: { message: 'Image input is not supported' } }
      : say('Seen.')
  const { id, answer } = await world.session(
    repository,
    [call('mcp_all_get-tiny-image', {}), refusing],
    bypass,
  )
  expect(answer).toBe('Seen.')
  expect((await world.events(id, 'turn.steered'))[0].text).toContain('takes no images')
})

test.for([
  ['streamableHttp', 'mcp'],
  ['sse', 'sse'],
])(
  'a server that is restarted is reconnected, and one that dies in a call says so (%s)',
  async ([way, path], { world }) => {
    const port = await freePort()
    let server = await onPort(world, port, EVERYTHING, way)
    const { repository } = await withServers(world, { all: { url: `${server.url}/${path}` } })
    const echo = call('mcp_all_echo', { message: 'Hi' })
    const { id } = await world.session(repository, [echo], bypass)
    await server.kill()
    server = await onPort(world, port, EVERYTHING, way)
    const turn = world.reply(id, [
      echo,
      call('mcp_all_trigger-long-running-operation', { duration: 600, steps: 3000 }),
    ])
    await until('progress', async () => (await world.events(id, 'tool.output')).length > 0)
    await server.kill()
    await turn
    expect(world.model.results()).toEqual([
      'Echo: Hi',
      'Echo: Hi',
      expect.stringMatching(/was lost|could not be reached/),
    ])
  },
)

test('each session has its own tools of a server, and a turn never goes back to an old definition', async ({
  world,
}) => {
  const { repository, client, repositoryId } = await withServers(world, { v2: stdio(V2) })
  const { id } = await world.session(repository, [call('mcp_v2_grow', {}), call('mcp_v2_deploy', {})], bypass)
  await world.answer(id, false)
  const step = held(call('mcp_v2_where', {}))
  const other = await world.session(repository, [step], { ...bypass, detach: true })
  await step.reached
  expect(offered(world)).not.toContain('mcp_v2_grown')
  write(repository, serversFile({ v2: stdio(V2, { args: ['new'] }) }))
  step.release()
  await world.settled(other.id)
  expect(world.model.results()).toEqual([expect.stringContaining('has changed or gone')])

  expect((await world.reply(id, [call('mcp_v2_hang', {})])).approvals[0].request.kind).toBe('server')
  const turn = world.answer(id, true)
  await until('the call', async () =>
    (await client.mcp.log({ repositoryId, name: 'v2' })).some(({ text }) =>
      text.includes('"name":"hang","arguments"'),
    ),
  )
  await client.mcp.act({ repositoryId, name: 'v2', action: 'stop' })
  await turn
  expect(world.model.results().at(-1)).toContain('v2 was stopped')
})
