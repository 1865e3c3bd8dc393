import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdirSync, rmSync } from 'node:fs'
import { connect as connectTcp, createServer } from 'node:net'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { expect } from 'vitest'
import { connect } from '#shared/client.ts'
import { needsLinux, test } from '../support/fixtures.ts'
import { create, held, run, runOutside, say } from '../support/scripted-model.ts'
import { lengthen } from '../support/stored-sessions.ts'
import { read, until } from '../support/world.ts'

/** Puts the data folder on a small disk of its own. Returns the way to fill it. */
function smallDisk(world) {
  mkdirSync(world.data, { recursive: true })
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=40m', 'tmpfs', world.data])
  world.onDispose(() => execFileSync('umount', ['--lazy', world.data]))
  world.settings({})
  const filler = join(world.data, 'filler')
  return {
    fill: () => expect(() => appendFileSync(filler, Buffer.alloc(40 * 1024 * 1024))).toThrow(/ENOSPC/),
    free: () => rmSync(filler),
  }
}

test('a full disk ends the turn with its name, and the turn goes on once there is room', async ({
  world,
  skip,
}) => {
  skip(process.getuid() !== 0, 'Only root can mount a small disk.')
  const disk = smallDisk(world)
  const second = held(create('second.txt', 'second\n'))
  const steps = [create('first.txt', 'first\n'), second, create('third.txt', 'third\n')]
  const { id, worktree } = await world.session(world.repository(), steps, { detach: true })
  await second.reached
  const { pid } = world.host()
  disk.fill()
  second.release()
  expect(await world.settled(id)).toMatchObject({ status: 'failed', problem: { code: 'disk-full' } })

  // With the reserve gone too, a request is refused and changes nothing.
  disk.fill()
  const { client } = await world.api()
  const before = await client.sessions.get({ id })
  await expect(client.sessions.send({ id, text: 'x'.repeat(500_000) })).rejects.toMatchObject({
    code: 'disk-full',
  })
  expect(await client.sessions.get({ id })).toEqual(before)

  disk.free()
  await client.sessions.retry({ id })
  expect((await world.settled(id)).status).toBe('review')
  expect([read(worktree, 'first.txt'), read(worktree, 'third.txt')]).toEqual(['first\n', 'third\n'])
  expect(world.host().pid).toBe(pid)
})

test('a reject that the disk has no room for leaves the files as they were', async ({ world, skip }) => {
  skip(process.getuid() !== 0, 'Only root can mount a small disk.')
  const disk = smallDisk(world)
  const repository = world.repository({ 'a.txt': 'old\n', 'z.txt': 'long\n'.repeat(400_000) })
  const steps = [runOutside('echo new > a.txt; echo new > z.txt', 'Why')]
  const { id, worktree } = await world.session(repository, steps)
  await world.answer(id, true)
  disk.fill()
  execFileSync('truncate', ['-s', '-1M', join(world.data, 'filler')])
  expect((await world.attempt('reject', id)).json.error).toMatchObject({ code: 'disk-full' })
  expect([read(worktree, 'a.txt'), read(worktree, 'z.txt')]).toEqual(['new\n', 'new\n'])
  disk.free()
  await world.json('reject', id)
  expect(read(worktree, 'a.txt')).toBe('old\n')
})

test('of the hosts that start at the same moment one stays, and every caller reaches it', async ({
  world,
}) => {
  const repository = world.repository()
  const tasks = ['One', 'Two', 'Three', 'Four']
  await Promise.all(tasks.map((task) => world.json('run', '--repo', repository, '--trust', task)))
  expect((await world.json('list')).map(({ title }) => title).sort()).toEqual(tasks.toSorted())
  await until('one host', () => world.processes().filter((line) => line.includes('host.js')).length === 1)
})

test('of two windows that answer one approval, the first counts and the other is told', async ({ world }) => {
  const steps = [runOutside('echo once >> ran.txt', 'Why'), runOutside('echo later >> ran.txt', 'Why')]
  const { id, worktree, approvals } = await world.session(world.repository(), steps)
  const windows = [await world.api(), await connect(world.host())]
  const answer = ({ client }) => client.sessions.answer({ id, approvalId: approvals[0].id, allow: true })
  const outcomes = await Promise.allSettled(windows.map(answer))
  expect(outcomes.map(({ reason }) => reason?.code ?? 'counted').sort()).toEqual(['counted', 'no-approval'])
  // Nor does a late answer fall on the next request.
  await until('the next request', async () => (await world.settled(id)).approvals[0])
  await expect(answer(windows[1])).rejects.toMatchObject({ code: 'no-approval' })
  expect(read(worktree, 'ran.txt')).toBe('once\n')
  expect(await world.events(id, 'approval.answered')).toHaveLength(1)
})

test('a client that stops reading costs little memory, holds up no other, and misses nothing', async ({
  world,
}) => {
  const repository = world.repository()
  const { id } = await world.session(repository, [say('word '.repeat(8000))])
  await world.stopHost()
  // Some 200 MB.
  lengthen(world, id, 30_000, 'The last word')
  const { seq } = await (await world.api()).client.sessions.get({ id })

  const { port, token } = world.host()
  const links = []
  const relay = createServer((near) => {
    const far = connectTcp(port, '127.0.0.1')
    near.once('data', (head) => {
      // The host takes only requests that name its own port.
      far.write(`${head}`.replace(/^host: .*$/im, `Host: 127.0.0.1:${port}`))
      near.pipe(far).pipe(near)
    })
    for (const socket of [near, far]) socket.on('error', () => near.destroy())
    links.push({ near, far })
  })
  await new Promise((resolve) => relay.listen(0, '127.0.0.1', resolve))
  world.onDispose(() => relay.close())
  const slow = await connect({ port: relay.address().port, token })
  const [{ near, far }] = links
  far.unpipe(near)
  const before = world.peakMegabytes()
  const stream = slow.client.sessions.events({ id, after: 0 })

  expect((await world.session(repository, [create('a.txt', 'a\n')])).status).toBe('review')
  expect(world.peakMegabytes() - before).toBeLessThan(120)
  far.pipe(near)
  const got = []
  for await (const events of await stream) if (got.push(...events.map((event) => event.seq)) >= seq) break
  expect(got).toEqual(Array.from({ length: seq }, (_, index) => index + 1))
})

needsLinux('bubblewrap')(
  'a host that is killed while a sandbox is being set up leaves no process',
  async ({ world }) => {
    const repository = world.repository()
    const children = (pid) => read(`/proc/${pid}/task/${pid}/children`).split(' ').filter(Boolean)
    const isStarting = (pid) => {
      try {
        return children(pid)
          .flatMap(children)
          .some((one) => read(`/proc/${one}/comm`) === 'bwrap\n')
      } catch {
        return false
      }
    }
    for (let round = 0; round < 3; round++) {
      await world.session(repository, [run('sleep 606')], { detach: true })
      const { pid } = world.host()
      // Setting up takes only milliseconds.
      while (!isStarting(pid)) await setImmediate()
      await world.stopHost('SIGKILL')
      await until('every process to end', () => world.processes().length === 0)
    }
  },
)
