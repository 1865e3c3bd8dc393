// Each limit at its default, just under and far over. The host's memory is capped here, and time by the runner.
import { readdirSync, statSync, truncateSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { expect } from 'vitest'
import { test as base } from '../support/fixtures.ts'
import { serveAsWeb } from '../support/loopback.ts'
import { fetchPage, held, readFile, run, say } from '../support/scripted-model.ts'
import { until, write } from '../support/world.ts'

const MB = 1024 * 1024

const test = base.extend({
  capped: [
    async ({ world }, use) => {
      await use()
      expect(world.peakMegabytes()).toBeLessThan(500)
    },
    { auto: true },
  ],
})

test('an untracked file in a checkpoint', async ({ world }) => {
  const steps = [run(`truncate -s ${50 * MB} under.bin; truncate -s 20G over.bin`)]
  const { id } = await world.session(world.repository(), steps, { permissions: 'bypass' })
  const { files, uncovered } = await (await world.api()).client.review.changes({ id })
  expect(files.map(({ path }) => path)).toEqual(['under.bin'])
  expect(uncovered).toEqual([{ path: 'over.bin', reason: 'oversized' }])
})

test('a text diff', async ({ world }) => {
  const wide = (bytes) => `yes ${'x'.repeat(999)} | head -c ${bytes}`
  const script = `seq 50000 > lines; seq 600000 > more-lines; ${wide(5 * MB)} > bytes; ${wide(49 * MB)} > more-bytes`
  const { id } = await world.session(world.repository(), [run(script)], { permissions: 'bypass' })
  const { client } = await world.api()
  const content = async (path) => (await client.review.diff({ id, path })).content
  expect([(await content('lines')).kind, (await content('bytes')).kind]).toEqual(['text', 'text'])
  expect((await content('more-lines')).reason).toMatch(/limit of 50,?000 lines/)
  expect((await content('more-bytes')).reason).toContain('past the 5 MB limit')
  expect(await world.json('reject', id, 'more-bytes')).toHaveLength(3)
})

// 400 MB go through a terminal at low priority, which a busy machine makes slow.
test("a tool's result, and a command's kept output", { timeout: 600_000 }, async ({ world }) => {
  const lines = (bytes) => `yes ${'x'.repeat(99)} | head -c ${bytes}`
  const last = held(say('Done.'))
  const steps = [
    run(lines(16_000)),
    run(`${lines(95 * MB)}; echo UNDER`),
    run(`${lines(300 * MB)}; echo OVER`),
    last,
  ]
  const { id } = await world.session(world.repository(), steps, { permissions: 'bypass', detach: true })
  await last.reached
  last.release()
  await world.settled(id)
  const [whole, under, over] = world.model.results()
  expect(whole).toContain(`${'x'.repeat(99)}\n`.repeat(160))
  expect([under, over]).toEqual([expect.stringContaining('UNDER'), expect.stringContaining('OVER')])
  expect(Math.max(under.length, over.length)).toBeLessThan(18 * 1024)
  const folder = join(world.data, 'sessions', id, 'output')
  const sizes = readdirSync(folder).map((name) => Math.round(statSync(join(folder, name)).size / MB))
  expect(sizes.filter(Boolean).sort((a, b) => a - b)).toEqual([95, 100])
})

test('a fetched page', async ({ world }) => {
  const megabyte = `${'x'.repeat(1023)}\n`.repeat(1024)
  await serveAsWeb(world, (url, response) => {
    const body = Readable.from(Array(`${url}`.endsWith('under') ? 10 : 10_000).fill(megabyte))
    pipeline(body, response.setHeader('content-type', 'text/plain')).catch(() => {})
  })
  const steps = ['under', 'over'].map((name) => fetchPage(`http://docs.example.test/${name}`))
  await world.session(world.repository(), steps, { permissions: 'bypass' })
  expect(world.model.results()).toEqual([
    expect.stringMatching(/^x{1023}\n/),
    expect.stringContaining('past the 10 MB limit'),
  ])
})

test('a customization file', async ({ world }) => {
  const repository = world.repository({ '.github/prompts/under.prompt.md': 'x'.repeat(MB) })
  write(repository, { '.github/prompts/over.prompt.md': '' })
  truncateSync(join(repository, '.github/prompts/over.prompt.md'), 10_000 * MB)
  await world.session(repository, [])
  const listed = JSON.stringify((await world.attempt('customizations', '--repo', repository)).json)
  expect(listed).toContain('under.prompt.md')
  expect(listed.match(/past the limit of 1 MB/g)).toHaveLength(1)
})

test('a message', async ({ world }) => {
  world.settings({ 'coppice.models': { 'mock/scripted': { contextTokens: 1_000_000 } } })
  const { id } = await world.session(world.repository(), [])
  const { client } = await world.api()
  await expect(client.sessions.send({ id, text: 'x'.repeat(30 * MB) })).rejects.toThrow('past the 1 MB limit')
  await client.sessions.send({ id, text: 'x'.repeat(MB) })
  expect((await world.settled(id)).status).toBe('review')
  expect(world.model.said('user').at(-1)).toContain('x'.repeat(MB))
})

test('sessions that work at once', async ({ world }) => {
  const [repository, answer] = [world.repository(), held(say('Done.'))]
  const start = () => world.session(repository, [answer], { detach: true })
  for (let count = 0; count < 60; count++) await start()
  const { client } = await world.api()
  const countOf = async (wanted) =>
    (await client.sessions.list()).filter(({ status }) => status === wanted).length
  await until('twenty to work', () => world.model.requests.length >= 20)
  expect([await countOf('working'), await countOf('queued')]).toEqual([20, 40])
  answer.release()
  await until('all to finish', async () => (await countOf('review')) === 60)
})

test('commands in the foreground', async ({ world }) => {
  const limit = Math.max(4, 2 * availableParallelism())
  const waiting = 8
  world.settings({ 'coppice.limits.workingSessions': limit + waiting })
  const repository = world.repository()
  const steps = [run('touch started; until [ -e go ]; do sleep 0.2; done')]
  const sessions = []
  while (sessions.length < limit + waiting)
    sessions.push(await world.session(repository, steps, { detach: true, permissions: 'bypass' }))
  const states = () =>
    Promise.all(
      sessions.map(async ({ id, worktree }) => {
        if (statSync(join(worktree, 'started'), { throwIfNoEntry: false })) return 'running'
        return (await world.events(id, 'tool.output'))[0]?.text
      }),
    )
  await until('each to run or wait', async () => (await states()).every(Boolean))
  expect((await states()).filter((state) => state === 'running')).toHaveLength(limit)
  for (const { worktree } of sessions) write(worktree, { go: '' })
  for (const { id } of sessions) expect((await world.settled(id)).status).toBe('review')
})

test('steps in one turn', async ({ world }) => {
  const repository = world.repository()
  const reads = (length) => Array.from({ length }, () => readFile('README.md'))
  expect((await world.session(repository, reads(199))).status).toBe('review')
  expect((await world.session(repository, reads(10_000))).status).toBe('needs-input')
  expect(world.model.about('Task 2')).toHaveLength(200)
})
