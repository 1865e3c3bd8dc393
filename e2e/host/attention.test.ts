import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { delimiter, join } from 'node:path'
import { expect } from 'vitest'
import { controlClock } from '../support/clock.ts'
import { test } from '../support/fixtures.ts'
import { askUser, create, held, run, say } from '../support/scripted-model.ts'
import { until, write } from '../support/world.ts'

test('sessions are renamed, pinned, found by what was said in them, and exported', async ({ world }) => {
  const repository = world.repository()
  const first = await world.session(
    repository,
    [
      create('a.md', 'A\n'),
      run('printf "\\140\\140\\140\\n"'),
      say(`${'Long. '.repeat(30)}The Ｗalrus は眠る 100%.`),
    ],
    { task: 'Feed the animals' },
  )
  const second = await world.session(repository, [], { task: 'Count the walruses' })
  await world.json('archive', second.id)
  const found = async (...words) => (await world.json('search', ...words)).map(({ id }) => id)
  expect(await found('WALRUS')).toEqual([second.id, first.id])
  expect(await world.json('search', 'feed', '眠る')).toMatchObject([
    { id: first.id, excerpt: expect.stringContaining('は眠る') },
  ])
  expect([await found('a.md'), await found('1_0'), await found('%')]).toEqual([[first.id], [], [first.id]])

  expect(await world.json('rename', first.id, ' Zoo\nwork ')).toMatchObject({
    title: 'Zoo work',
    branch: first.branch,
  })
  await world.json('pin', first.id)
  await world.stopHost()
  expect(await world.json('show', first.id)).toMatchObject({
    title: 'Zoo work',
    pinned: true,
    status: 'review',
  })

  const { stdout } = await world.cli('export', first.id)
  expect(stdout).toMatch(
    /^# Zoo work\n.*> Feed the animals.*```diff\n\+A\n```.*\n````\nprintf.*\n```\n.*````\n\nLong\./s,
  )
  expect((await world.json('export', first.id)).transcript.map(({ kind }) => kind)).toEqual([
    'user',
    'tool',
    'tool',
    'text',
  ])
})

test('the computer is kept awake only while an agent works', async ({ world }) => {
  write(world.folder, { 'bin/systemd-inhibit': '#!/bin/sh\ncat\n' })
  world.env.PATH = [join(world.folder, 'bin'), world.env.PATH].join(delimiter)
  write(world.home, { '.profile': `PATH=${world.env.PATH}`, '.zprofile': `PATH=${world.env.PATH}` })
  const awake = (wanted) =>
    until(
      `awake to be ${wanted}`,
      () => world.processes().some((line) => line.includes('--what=idle:sleep')) === wanted,
    )
  const steps = [held(askUser('Which?')), held(say('Done.'))]
  const { id } = await world.session(world.repository(), steps, { detach: true })
  await awake(true)
  steps[0].release()
  await awake(false)
  await world.json('send', id, 'This', '--detach')
  await awake(true)
  world.settings({ 'coppice.keepAwake': false })
  await awake(false)
  world.settings({ 'coppice.keepAwake': true })
  await awake(true)
  await world.stopHost('SIGKILL')
  await awake(false)
})

/** The way to the model, which can be cut. */
async function line(world) {
  const sockets = new Set()
  const server = createServer((socket) => {
    const onward = connect(Number(new URL(world.model.url).port), '127.0.0.1')
    for (const one of [socket, onward]) sockets.add(one.on('error', () => {}))
    socket.pipe(onward).pipe(socket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  world.settings({
    'coppice.providers': { mock: { kind: 'openai-compatible', baseUrl: `http://127.0.0.1:${port}/v1` } },
  })
  const cut = () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
  world.onDispose(cut)
  return { cut, restore: () => server.listen(port, '127.0.0.1') }
}

test('a session waits for a network that it has lost, up to a limit, and then carries on', async ({
  world,
}) => {
  const setClock = controlClock(world, '2027-01-01T00:00Z')
  world.settings({ 'coppice.limits.offlineMinutes': 1 })
  const { cut, restore } = await line(world)
  const step = held(say('Back.'))
  const { id } = await world.session(world.repository(), [create('a', ''), step], { detach: true })
  const { client } = await world.api()
  const waiting = (times) =>
    until('the wait', async () => (await world.events(id, 'turn.postponed')).length === times)
  await step.reached
  cut()
  step.release()
  await waiting(1)
  expect(await world.get(id)).toMatchObject({
    status: 'queued',
    postponed: { reason: 'The connection to mock was lost.' },
  })
  restore()
  expect(await world.settled(id)).toMatchObject({ status: 'review', answer: 'Back.' })

  cut()
  await client.sessions.send({ id, text: 'More' })
  for (const times of [2, 3, 4, 5]) {
    await waiting(times)
    setClock(`2027-01-01T0${times}:00Z`)
  }
  expect((await world.settled(id)).problem.code).toBe('model-unreachable')
})
