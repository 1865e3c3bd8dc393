import { existsSync, mkdirSync, statSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect } from 'vitest'
import { needsLinux, test } from '../support/fixtures.ts'
import { freePort } from '../support/loopback.ts'
import { create, held, run, runOutside, say } from '../support/scripted-model.ts'
import { read, root, runProgram, until, write } from '../support/world.ts'

test('run, approve, deny, send, show and list, with their exit statuses', async ({ world }) => {
  const repository = world.repository({ 'src/a.txt': 'a\n' })
  world.model.script('Tidy up', [runOutside('echo first'), runOutside('echo second'), say('Tidied.')])
  const started = await world.cli(
    'run',
    'Tidy up',
    '--repo',
    join(repository, 'src'),
    '--trust',
    '--model',
    'mock/org/name:tag',
    '--json',
  )
  const session = JSON.parse(started.stdout)
  expect(started).toMatchObject({ status: 3, stderr: expect.stringContaining('Running echo first') })
  expect(session).toMatchObject({
    title: 'Tidy up',
    status: 'needs-input',
    branch: 'coppice/tidy-up',
    worktree: expect.stringContaining(world.data),
  })
  expect(world.model.requests[0].model).toBe('org/name:tag')

  const approved = await world.cli('approve', session.id.slice(0, 4))
  expect(approved).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/first[\s\S]+wants to run a command outside the sandbox:\n +echo second/),
  })
  expect(await world.attempt('deny', session.id, '--reason', 'Enough')).toMatchObject({
    status: 0,
    json: { status: 'review' },
  })
  expect(world.model.results()).toEqual([
    'first\n[Exit status 0.]',
    'The user denied this. They said: Enough',
  ])

  world.model.script('Once more', [create('b.txt', 'b\n'), say('Made b.')])
  expect(await world.cli('send', session.id, 'Once more')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Creating b.txt\nMade b.\n[\s\S]+1 file, \+1 -0/),
  })
  expect(await world.json('list')).toEqual([await world.json('show', session.id)])
  expect((await world.cli('changes', session.id)).stdout).toBe('added  b.txt  +1 -0  1 pending hunk\n')
})

test("an agent's text cannot control the terminal or disguise a command", async ({ world }) => {
  world.model.script('Go', [
    { ...say('\u001b]0;title\u0007\u001b[2Jplain'), ...runOutside('touch x #\r\u001b[Kls\u202e') },
  ])
  const { stdout } = await world.cli('run', 'Go', '--repo', world.repository(), '--trust')
  expect(stdout).toContain('touch x #\\u{d}\\u{1b}[Kls\\u{202e}')
  expect(stdout).not.toMatch(/[^\P{Cc}\n]/u)
})

test('bad input exits with 1 and names the cause and the fix', async ({ world }) => {
  const repository = world.repository()
  const [plain, empty] = [join(world.folder, 'plain'), join(world.folder, 'empty')]
  mkdirSync(plain)
  world.git(world.folder, 'init', '-q', empty)
  world.settings({ 'coppice.limits.messageBytes': 100 })
  const cases = [
    [['run', 'x', '--repo', plain], 'repository-untrusted', '--trust'],
    [['run', 'x', '--repo', world.home, '--trust'], 'not-a-repository', "project's folder"],
    [['run', 'x', '--repo', join(plain, 'missing')], 'folder-not-found', 'Check the path'],
    [['run', 'x', '--repo', empty, '--trust', '--branch', 'x'], 'invalid-input', 'has no commits'],
    [['run', 'x', '--repo', repository], 'repository-untrusted', '--trust'],
    [['run', 'x', '--repo', repository, '--trust', '--base=--help'], 'base-not-found', '"--help"'],
    [['run', 'x', '--repo', repository, '--model', 'qwen'], 'model-name-invalid', 'PROVIDER/ID'],
    [['run', 'x', '--repo', repository, '--model', 'other/qwen'], 'provider-not-found', 'Connected: mock'],
    [['run', ' ', '--repo', repository], 'invalid-input', 'empty'],
    [['run', 'x'.repeat(101), '--repo', repository], 'message-too-long', 'coppice.limits.messageBytes'],
    [['show', 'nobody'], 'session-not-found', 'coppice list'],
  ]
  for (const [args, code, fix] of cases) {
    expect(await world.attempt(...args)).toMatchObject({
      status: 1,
      json: { error: { code, message: expect.stringContaining(fix) } },
    })
  }
  expect(await world.json('list')).toEqual([])
  world.commit(empty, { 'a.txt': '' }, 'First')
  const { id, checkout } = await world.json('run', 'x'.repeat(100), '--repo', empty, '--trust')
  expect(checkout).toBeUndefined()
  expect((await world.attempt('approve', id)).json.error.code).toBe('no-approval')
})

test('a failed turn exits with 1, and says which session to retry', async ({ world }) => {
  world.model.script('Go', [{ error: { message: 'Wrong key' }, status: 401 }])
  const { status, json } = await world.attempt('run', 'Go', '--repo', world.repository(), '--trust')
  expect([status, json.error.code, json.session.status]).toEqual([1, 'model-key-rejected', 'failed'])
  expect(json.error.message).toContain(`coppice retry ${json.session.id}`)
})

test.for([
  ['lsit'],
  ['run'],
  ['show', 'one', 'too-many'],
  ['list', '--nonsense'],
  ['accept', 'id', '--hunk', '1'],
  ['accept', 'id', 'a', '--hunk', '0'],
  ['serve', '--port', 'x'],
])('wrong usage exits with 2 and starts nothing: %s %s', async (args, { world }) => {
  expect(await world.attempt(...args)).toMatchObject({ status: 2, json: { error: { code: 'usage' } } })
  expect(existsSync(join(world.data, 'host.json'))).toBe(false)
})

test('a mistyped command is named, with arguments or without', async ({ world }) => {
  for (const args of [['shwo'], ['shwo', '3fa9']])
    expect(await world.cli(...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("'shwo' is n"),
    })
})

test('doctor reports each part, and points at a fault in the settings', async ({ world }) => {
  const steps = ['', ' files', ' commit', ' terminal', ' server', ' secrets']
  const sandbox = Object.fromEntries(steps.map((step) => [`sandbox${step}`, true]))
  const stored = { database: true, checkpoints: true, sessions: true }
  const findings = async () =>
    Object.fromEntries(
      (await world.attempt('doctor')).json.map(({ name, ok, detail }) => [name, ok || detail]),
    )
  expect(await findings()).toEqual({
    git: true,
    settings: true,
    ...sandbox,
    ...stored,
    'model mock': true,
  })
  write(world.data, { 'settings.json': '{\n  "chat.agent.sandbox.enabled": "of"\n}' })
  expect((await world.cli('doctor')).status).toBe(1)
  expect(await findings()).toEqual({
    git: true,
    settings: expect.stringContaining('line 2'),
    ...sandbox,
    ...stored,
    'model mock': true,
  })
})

test('doctor names a repository in which git has no identity', async ({ world }) => {
  const repository = world.repository()
  await world.json('explain', 'ls', '--repo', repository, '--trust')
  write(world.home, { '.gitconfig': '[user]\nuseConfigOnly = true\n' })
  const git = async () => (await world.attempt('doctor')).json.find(({ name }) => name === 'git')
  expect(await git()).toMatchObject({
    ok: false,
    problem: { code: 'no-identity' },
    detail: expect.stringContaining('who you are in project'),
  })
  write(repository, { '.git/config': '[user]\nname = Test User\nemail = user@example.test\n' })
  expect((await world.cli('doctor')).status).toBe(0)
})

describe('the host', () => {
  test('a stream that fails names the cause, as a call does', async ({ world }) => {
    const { client } = await world.api()
    const streams = [
      [client.sessions.events({ id: 'nobody', after: 0 }), 'session-not-found'],
      [client.terminals.watch({ id: 'nobody' }), 'session-not-found'],
      [client.mcp.watch({ repositoryId: 'nothing' }), 'repository-not-found'],
    ]
    for (const [stream, code] of streams) await expect((await stream).next()).rejects.toMatchObject({ code })
  })

  test('serve runs in the foreground on the given port until shutdown', async ({ world }) => {
    const port = await freePort()
    const serving = world.cli('serve', '--port', String(port))
    const [url] = await until('the address', () => /http:\S+/.exec(serving.result.stdout))
    expect(url).toBe(`http://127.0.0.1:${port}/#token=${world.host().token}`)
    expect(await (await fetch(url)).text()).toContain('<title>Coppice</title>')
    const { id } = await world.session(world.repository(), [
      run('sleep 600', { isBackground: true }),
      runOutside('true'),
    ])
    await world.stopHost()
    expect((await serving).status).toBe(0)
    expect(world.processes()).toEqual([])
    expect((await world.json('show', id)).status).toBe('interrupted')
  })

  test('commands started together share one host', async ({ world }) => {
    await Promise.all(Array.from({ length: 4 }, () => world.json('list')))
    await until('one host', () => world.processes().length === 1)
    expect(read(world.data, 'logs/host.log').match(/"started"/g)).toHaveLength(1)
  })

  test('it leaves when idle, but not while an agent works', async ({ world }) => {
    world.env.COPPICE_IDLE_MS = '1500'
    const slow = held(create('late.txt', 'x'))
    world.model.script('Go', [slow])
    const { worktree } = await world.json('run', 'Go', '--repo', world.repository(), '--trust', '--detach')
    await slow.reached
    await new Promise((resolve) => setTimeout(resolve, 3500))
    slow.release()
    await until('the host to leave', () => world.processes().length === 0)
    expect([read(worktree, 'late.txt'), existsSync(join(world.data, 'host.json'))]).toEqual(['x', false])
  })

  test("it takes only its own token, from its own page, and keeps the token in the user's own file", async ({
    world,
  }) => {
    await world.json('list')
    const { port, token } = world.host()
    const upgrade = {
      connection: 'Upgrade',
      upgrade: 'websocket',
      'sec-websocket-version': '13',
      'sec-websocket-key': btoa('sixteen byte key'),
    }
    const statusOf = (query, headers) =>
      new Promise((resolve) => {
        const settle = (response) => {
          response.socket.destroy()
          resolve(response.statusCode)
        }
        request(
          { host: '127.0.0.1', port, path: `/rpc?${query}`, headers: { ...upgrade, ...headers } },
          settle,
        )
          .on('upgrade', settle)
          .end()
      })
    expect(await statusOf(`token=${token}`, { origin: `http://127.0.0.1:${port}` })).toBe(101)
    expect(await statusOf('')).toBe(403)
    expect(await statusOf(`token=${token.slice(1)}`)).toBe(403)
    expect(await statusOf(`token=${token}`, { origin: 'http://127.0.0.1:1' })).toBe(403)
    expect(await statusOf(`token=${token}`, { host: `example.test:${port}` })).toBe(403)
    expect(statSync(join(world.data, 'host.json')).mode & 0o777).toBe(0o600)
  })

  test('a database from a newer Coppice is refused and left untouched', async ({ world }) => {
    const file = join(world.data, 'coppice.db')
    const database = new DatabaseSync(file)
    database.exec('PRAGMA user_version = 999')
    database.close()
    const before = read(file)
    expect((await world.attempt('list')).json.error.code).toBe('data-too-new')
    expect(read(file)).toBe(before)
  })
})

needsLinux('a machine with no display')(
  'npm start with no display says so and prints an address that works',
  async ({ world }) => {
    const env = { ...world.env, PATH: `${join(root, 'node_modules/.bin')}:${world.env.PATH}` }
    const starting = runProgram(process.execPath, [join(root, 'scripts/launch.js')], { env, cwd: world.home })
    const [url] = await until('the address', () => /http:\S+/.exec(starting.result.stdout))
    expect(starting.result.stdout).toContain('There is no display')
    expect((await fetch(url)).status).toBe(200)
    await world.session(world.repository(), [run('command -v tsc')])
    expect(world.model.results()).toEqual(['[Exit status 1.]'])
    await world.stopHost()
    expect((await starting).status).toBe(0)
  },
)
