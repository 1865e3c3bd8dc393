import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { TRUST_SERVICE } from '#shared/permissions.ts'
import { serve } from '../support/loopback.ts'
import { acting, puppetSession, usePuppet } from '../support/puppet.ts'
import { run } from '../support/scripted-model.ts'
import { read, runProgram, until, write } from '../support/world.ts'
import { test } from './fixtures.ts'

/** A process that has no parent, terminal, group or mark in common with its command. */
const DAEMON = `node -e "require('child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 601)'], { detached: true, stdio: 'ignore', env: { HOME: process.env.HOME } }).unref()"`
const daemons = (world) => world.processes().filter((line) => /^\S+ -e setInterval/.test(line))

const lastBlocked = async (world, id) =>
  (await world.events(id, 'tool.finished')).flatMap(({ result: { blocked = [] } }) =>
    blocked.map(({ permit }) => permit),
  )

test("a file and a service of the user's are blocked and named, and work once they are allowed", async ({
  world,
}) => {
  const service = await serve((_request, response) => response.end('served'))
  world.onDispose(service.close)
  write(world.home, { '.aws/config': 'region\n' })
  const steps = [run('cat ~/.aws/config'), run(`curl -sS ${service.url}`)]
  const { id } = await world.session(world.repository(), [
    ...steps,
    run('echo note > /tmp/coppice-test-note'),
    run('echo "tls: failed to verify certificate: x509: OSStatus -26276"; false'),
  ])
  expect(await lastBlocked(world, id)).toEqual([
    { kind: 'file', path: join(world.home, '.aws/config') },
    { kind: 'port', port: service.port },
    { kind: 'writable', path: '/private/tmp' },
    { kind: 'socket', path: TRUST_SERVICE },
  ])
  await world.json('allow', id, 'port', `${service.port}`)
  await world.reply(id, [steps[1]])
  expect(world.model.results().at(-1)).toBe('served\n[Exit status 0.]')
  await world.json('allow', id, 'file', '~/.aws/config')
  await world.reply(id, [steps[0]])
  expect(world.model.results().at(-1)).toBe('region\n[Exit status 0.]')
})

test("a session's server is found, and a command that waits for input is seen to", async ({ world }) => {
  const { id } = await world.session(world.repository(), [
    run(`node -e "require('http').createServer((_, r) => r.end('mine')).listen(process.env.PORT)" &`),
    run('read -r name'),
  ])
  expect(world.model.results()[1]).toContain('It seems to wait for input')
  const { client } = await world.api()
  expect(await (await fetch(await client.worktrees.serverUrl({ id }))).text()).toBe('mine')
})

test.for(['a stop', "the host's death"])(
  '%s ends a process that has left its command behind',
  async (cause, { world }) => {
    const { id } = await world.session(world.repository(), [run(DAEMON)])
    expect(daemons(world)).toHaveLength(1)
    await (cause === 'a stop' ? world.json('stop', id) : world.stopHost('SIGKILL'))
    await until('it to end', () => daemons(world).length === 0)
  },
)

test("a command cannot signal the user's processes, and stopping its session leaves them alone", async ({
  world,
}) => {
  const users = runProgram('sleep', ['600'], { env: world.env })
  world.onDispose(() => users.child.kill())
  const { id } = await world.session(world.repository(), [run(`kill ${users.child.pid}`), run(DAEMON)])
  expect(world.model.results()[0]).toContain('Operation not permitted')
  await world.json('stop', id)
  await until('the daemon to end', () => daemons(world).length === 0)
  expect([users.child.exitCode, users.child.signalCode]).toEqual([null, null])
})

test('an agent program is frozen between turns, and ends even if its supervisor is killed', async ({
  world,
}) => {
  usePuppet(world)
  const message = acting(({ fs }) => {
    fs.writeFileSync('supervisor', `${process.ppid}`)
    setInterval(() => fs.existsSync('mine') && fs.writeFileSync('sneaked', ''), 1)
  })
  const { id, worktree } = await puppetSession(world, world.repository(), message)
  write(worktree, { mine: 'by hand\n' })
  expect(await world.json('changes', id)).toContainEqual(
    expect.objectContaining({ path: 'mine', pendingHunks: 0 }),
  )
  expect(existsSync(join(worktree, 'sneaked'))).toBe(false)
  const agents = () => world.processes().filter((line) => /^\S+ \S+puppet-agent/.test(line))
  expect(agents()).toHaveLength(1)
  process.kill(Number(read(worktree, 'supervisor')), 'SIGKILL')
  await until('the agent to end', () => agents().length === 0)
})
