import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test as base } from '../support/fixtures.ts'
import { askUser, call, create, held, run, runOutside, say } from '../support/scripted-model.ts'
import { addMachine, installVersion, openSsh } from '../support/ssh.ts'
import { read, until, write } from '../support/world.ts'

const test = base.extend({ machine: async ({ world }, use) => use(await addMachine(world)) })

const stateOf = async (world) => (await (await world.api()).client.remotes.list())[0].state
const reaches = (world, state) =>
  until(`the link to be ${state}`, async () => (await stateOf(world)) === state)

async function startThere(world, far, steps, ...flags) {
  await world.json('remotes', 'add', 'devbox')
  far.model.script('Work there', steps)
  return world.attempt('run', 'Work there', '--on', 'devbox', '--repo', far.repository(), '--trust', ...flags)
}

test('a session on another machine shares the list, and is answered, reviewed and merged from here', async ({
  world,
  machine: { far },
}) => {
  const here = await world.session(world.repository(), [create('here.txt', 'here\n')])
  expect(existsSync(join(far.data, 'host.json'))).toBe(false)
  const steps = [
    runOutside('touch outside.txt', 'To see'),
    create('there.txt', 'there\n'),
    say('Made the pelican.'),
  ]
  const { status, json: there } = await startThere(world, far, steps)
  expect([status, there.machine]).toEqual([3, 'devbox'])
  expect(there.worktree).toContain(far.data)
  expect(await world.json('approve', there.id.slice(0, 8))).toMatchObject({
    status: 'review',
    machine: 'devbox',
  })

  const ids = async (...flags) => (await world.json('list', ...flags)).map(({ id }) => id)
  expect(await ids()).toEqual([here.id, there.id])
  expect(await ids('--on', 'devbox')).toEqual([there.id])
  expect(await world.json('search', 'pelican')).toMatchObject([{ id: there.id }])
  expect(await world.json('search', 'Task', '--on', 'devbox')).toEqual([])
  expect((await world.attempt('list', '--on', 'typo')).json.error.code).toBe('remote-not-found')
  expect((await world.attempt('land', here.id, there.id)).json.error.message).toContain('different machines')
  expect((await world.attempt('pack', there.id, 'out')).json.error.message).toContain('not a full path')
  expect(await world.json('show', here.id, '--on', 'devbox')).not.toHaveProperty('machine')
  expect(await world.json('reject', there.id, 'outside.txt')).toMatchObject([{ path: 'there.txt' }])
  await world.json('merge', there.id)
  expect(read(far.home, 'code/project/there.txt')).toBe('there\n')
  expect(world.model.about('Work there')).toEqual([])

  // A host that has only just started knows where a session is.
  await world.stopHost()
  expect(await world.json('show', there.id)).toMatchObject({ status: 'merged' })
  expect(await world.json('remotes', 'remove', 'devbox')).toEqual([])
  expect(await ids()).toEqual([here.id])
  expect(await far.json('list')).toHaveLength(1)
})

test('a link cut mid-stream loses no event and stops no work', async ({ world, machine: { far, ssh } }) => {
  const words = Array.from({ length: 3000 }, (_, index) => `word${index}`).join(' ')
  const last = held(say('All done.'))
  const steps = [
    run('echo started; until [ -e go ]; do echo tick; sleep 0.05; done'),
    { ...create('late.txt', 'late\n'), content: words },
    last,
  ]
  const { id, worktree } = (await startThere(world, far, steps, '--detach')).json
  const { client } = await world.api()
  const received = []
  const following = (async () => {
    for await (const batch of await client.sessions.events({ id, after: 0 })) {
      received.push(...batch)
      if (batch.some(({ type }) => type === 'turn.ended')) return
    }
  })()
  await until('the command', () => far.processes().some((line) => line.includes('until [ -e go ]')))
  await until('its event', () => received.some(({ type }) => type === 'tool.started'))

  ssh.cut()
  await reaches(world, 'lost')
  write(worktree, { go: '' })
  await last.reached
  expect(read(worktree, 'late.txt')).toBe('late\n')
  expect(received.map(({ type }) => type)).not.toContain('tool.finished')
  expect(await world.json('list')).toMatchObject([{ id, status: 'working' }])
  expect((await world.attempt('stop', id)).json.error.message).toContain('devbox cannot be reached')

  ssh.restore()
  await until('the rest', () => received.some(({ text }) => text?.includes('word2999')))
  last.release()
  await following
  expect(received).toEqual((await far.events(id)).slice(0, received.length))
  expect(received.at(-1).seq).toBe(received.length)
  await until('the board to catch up', async () => (await client.sessions.list())[0].status === 'review')
})

test('a terminal and a server there are used from here, and no program is opened there', async ({
  world,
  machine: { far },
}) => {
  const server = `node -e "require('http').createServer((_, r) => r.end('served')).listen(process.env.PORT, '127.0.0.1')"`
  const { id, worktree } = (
    await startThere(world, far, [
      call('run_in_terminal', { command: server, isBackground: true }),
      askUser('More?', 'No'),
    ])
  ).json
  const { client } = await world.api()
  const url = await until('the server', () => client.worktrees.serverUrl({ id }).catch(() => false))
  expect(url).not.toBe((await far.json('url', id)).url)
  expect(await (await fetch(url)).text()).toBe('served')

  const { id: terminalId } = await client.terminals.openShell({ id })
  await client.terminals.write({ id, terminalId, text: 'echo "at $PWD."\r' })
  let screen = ''
  for await (const text of await client.terminals.attach({ id, terminalId })) {
    screen += text
    if (screen.includes(`at ${worktree}.`)) break
  }
  await expect(client.worktrees.open({ id, with: 'editor' })).rejects.toMatchObject({ code: 'remote-files' })

  await world.stopHost('SIGKILL')
  await until('ssh to end with the host', () => world.processes().length === 0)
  expect(await far.json('show', id)).toMatchObject({ status: 'needs-input' })
})

test('a version mismatch says what to update', async ({ world, machine: { far } }) => {
  const own = (await world.cli('--version')).stdout.trim()
  const add = async (command) =>
    (await world.attempt('remotes', 'add', 'devbox', ...(command ? ['--command', command] : []))).json
  expect((await add(installVersion(far, '10.0.0'))).error.message).toBe(
    `devbox has Coppice 10.0.0, and this computer has ${own}. Update it on this computer.`,
  )
  expect((await add()).error.message).toMatch(/its host is still 10\.0\.0.*`coppice shutdown` there/)
  await far.stopHost()
  expect((await add(installVersion(far, '0.0.9'))).error.message).toContain('Update it on devbox')
  await far.stopHost()
  expect(await world.json('remotes')).toEqual([])
  expect(await add(installVersion(far, own.replace(/\d+$/, '99')))).toMatchObject([{ state: 'connected' }])
})

test('each way that a machine cannot be added is named, and a refused login is not tried again', async ({
  world,
  machine: { far, ssh },
}) => {
  const code = async (...args) => (await world.attempt('remotes', 'add', ...args)).json.error?.code
  expect(await code('devbox; id')).toBe('invalid-input')
  const { client } = await world.api()
  await expect(client.remotes.add({ name: '-v' })).rejects.toMatchObject({ code: 'invalid-input' })
  expect(await code('devbox', '--command', 'no-such-program')).toBe('remote-not-installed')
  expect((await world.attempt('doctor', '--on', 'devbox')).json.error.code).toBe('remote-not-found')
  for (const command of [['shutdown'], ['login', 'claude']])
    expect((await world.cli(...command, '--on', 'devbox')).status).toBe(2)
  const knownHosts = read(ssh.at('known_hosts'))
  write(ssh.at(''), { known_hosts: '' })
  expect(await code('devbox')).toBe('remote-host-key')
  write(ssh.at(''), { known_hosts: knownHosts })
  ssh.cut()
  expect(await code('devbox')).toBe('remote-unreachable')
  ssh.restore()
  expect(await code('devbox')).toBeUndefined()
  expect(await code('devbox-too')).toBe('remote-known')
  expect((await world.attempt('run', 'Task', '--on', 'devbox')).json.error.message).toContain('with --repo')

  write(ssh.at(''), { 'user.pub': '' })
  ssh.cut()
  ssh.restore()
  await reaches(world, 'refused')
  expect((await world.cli('list')).stderr).toContain('devbox refused the login')
  execSync('ssh-keygen -y -f user > user.pub', { cwd: ssh.at(''), env: far.env })
  expect(await world.json('remotes', 'reconnect', 'devbox')).toMatchObject([{ state: 'connected' }])
})

test('two machines that add each other each list every session once', async ({ world, machine: { far } }) => {
  await openSsh(far, world, 'laptop')
  const [here, there] = await Promise.all(
    [world, far].map((one) => one.session(one.repository(), [say('Hello.')])),
  )
  await world.json('remotes', 'add', 'devbox')
  await far.json('remotes', 'add', 'laptop')
  const places = async (one) =>
    Object.fromEntries((await one.json('list')).map(({ id, machine }) => [id, machine ?? 'own']))
  expect(await places(world)).toEqual({ [here.id]: 'own', [there.id]: 'devbox' })
  expect(await places(far)).toEqual({ [here.id]: 'laptop', [there.id]: 'own' })
  expect(await world.json('search', 'Hello')).toHaveLength(2)
  expect((await world.attempt('show', 'nowhere')).json.error.code).toBe('session-not-found')
  await far.json('remotes', 'remove', 'laptop')
})
