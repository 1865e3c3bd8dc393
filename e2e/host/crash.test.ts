// The host is killed at a random moment of each kind of work. COPPICE_TEST_CRASHES makes the run longer, and COPPICE_TEST_SEED makes it another.
import { existsSync, globSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { startGitea } from '../support/gitea.ts'
import { create, run, say } from '../support/scripted-model.ts'
import { read, until } from '../support/world.ts'

const FILES = 60
const names = Array.from({ length: FILES }, (_, index) => `f${index}.txt`)
const writeAll = (text) => run(`for n in $(seq 0 ${FILES - 1}); do echo ${text} > f$n.txt; done`)
const contents = (folder) =>
  [
    ...new Set(names.map((name) => (existsSync(join(folder, name)) ? read(folder, name).trim() : 'gone'))),
  ].sort()

let gitea
beforeAll(async () => {
  gitea = await startGitea()
})
afterAll(() => gitea.stop())

const turnOf = (steps) => ({
  async work({ world, call, seq }) {
    world.model.script('Go on', steps)
    const coming = await call('sessions', 'events', { after: seq })
    await call('sessions', 'send', { text: 'Go on' })
    for await (const events of coming) if (events.some(({ type }) => type === 'turn.ended')) break
  },
  async verify({ world, id, call }) {
    // Nothing that the agent wrote is taken for the user's, and so accepted.
    expect((await call('review', 'changes', { scope: 'session' })).totals.acceptedHunks).toBe(0)
    if ((await call('sessions', 'get')).status === 'interrupted') {
      await call('sessions', 'retry')
      expect((await world.settled(id)).status).toBe('review')
    }
  },
})

/** Each starts from a session that has made every file say "new". `verify` is told whether `work` was acknowledged. */
const kinds = {
  streaming: turnOf([say('Many words. '.repeat(5000))]),
  edits: turnOf(Array.from({ length: 12 }, (_, index) => create(`more${index}.txt`, 'more\n'))),
  snapshot: turnOf([writeAll('newer'), run('git commit -qam Work')]),
  restore: {
    async work({ call }) {
      const [{ id: checkpointId }] = await call('checkpoints', 'list')
      await call('checkpoints', 'restore', { checkpointId })
    },
    async verify({ call, worktree }, isDone) {
      const { totals } = await call('review', 'changes', { scope: 'session' })
      const [restored] = (await call('sessions', 'get')).workspace.redo
      expect(contents(worktree)).toEqual([isDone || restored ? 'old' : 'new'])
      expect(totals.acceptedHunks).toBe(0)
      if (restored) await call('checkpoints', 'redo')
      expect(contents(worktree)).toEqual(['new'])
    },
  },
  reject: {
    work: ({ call }) => call('review', 'decide', { verdict: 'reject', scope: 'session' }),
    async verify({ world, id, call, worktree }, isDone) {
      const { totals } = await call('review', 'changes', { scope: 'session' })
      const [decided] = await world.events(id, 'review.decided')
      expect(contents(worktree)).toEqual([isDone || decided ? 'old' : 'new'])
      expect(totals.acceptedHunks).toBe(0)
      if (decided) await call('review', 'undo')
      expect(contents(worktree)).toEqual(['new'])
    },
  },
  archive: {
    work: ({ call }) => call('worktrees', 'archive'),
    async verify({ world, id, call, worktree }, isDone) {
      if (isDone || (await call('sessions', 'get')).status === 'archived') {
        await until('the worktree to go', () => !existsSync(worktree))
        await call('worktrees', 'unarchive')
        await world.settled(id)
      }
      expect(contents(worktree)).toEqual(['new'])
    },
  },
  merge: {
    work: ({ call }) => call('delivery', 'merge'),
    async verify({ world, call, repository }, isDone) {
      const isMerged = async () => (await call('sessions', 'get')).status === 'merged'
      const hasLanded = world.git(repository, 'show', 'main:f0.txt') === 'new'
      expect(world.git(repository, 'status', '--porcelain')).toBe('')
      expect(hasLanded || !isDone).toBe(true)
      if (!hasLanded) await call('delivery', 'merge')
      await until('the session to count as merged', isMerged)
      expect(contents(repository)).toEqual(['new'])
    },
  },
  push: {
    work: ({ call }) => call('delivery', 'submit'),
    async verify({ world, call, repository, branch, api }, isDone) {
      if (!isDone) await call('delivery', 'submit')
      expect((await call('sessions', 'get')).workspace.pullRequest.number).toBe(1)
      expect(await gitea.api(`${api}/pulls`)).toHaveLength(1)
      const [pushed] = world.git(repository, ...gitea.login, 'ls-remote', 'origin', branch).split('\t')
      expect(world.git(repository, 'show', `${pushed}:f0.txt`)).toBe('new')
    },
  },
}

async function setUp(world, kind) {
  const files = Object.fromEntries(names.map((name) => [name, 'old\n']))
  const repository = world.repository(files, `project${world.model.scripts.size}`)
  const api = kind === 'push' && (await gitea.publish(world, repository))
  const task = `Task ${repository}`
  const session = await world.session(repository, [writeAll('new')], { task, permissions: 'bypass' })
  const call = async (domain, name, input) =>
    (await world.api()).client[domain][name]({ id: session.id, ...input })
  return { ...session, world, repository, api, call }
}

/** Every event that a client gets until the connection closes. */
function follow(call) {
  const shown = []
  const reading = async () => {
    for await (const events of await call('sessions', 'events', { after: 0 })) shown.push(...events)
  }
  reading().catch(() => {})
  return shown
}

async function crash(world, kind, moment) {
  const now = await setUp(world, kind)
  // On this connection alone: a call through the world would start the next host.
  const { client } = await world.api()
  const call = (domain, name, input) => client[domain][name]({ id: now.id, ...input })
  const shown = follow(call)
  const outcome = kinds[kind].work({ ...now, call }).then(
    () => true,
    () => false,
  )
  await sleep(moment)
  const stopping = world.stopHost('SIGKILL')
  const isDone = await outcome
  await stopping
  await until('every process to end', () => world.processes().length === 0)

  expect((await world.events(now.id)).slice(0, shown.length)).toEqual(shown)
  await kinds[kind].verify(now, isDone)
  expect((await world.reply(now.id, [create('after.txt', 'after\n')])).status).toMatch(/review|pull-request/)
  expect(read(now.worktree, 'after.txt')).toBe('after\n')

  await world.stopHost()
  using database = new DatabaseSync(join(world.data, 'coppice.db'))
  expect(database.prepare('PRAGMA integrity_check').get().integrity_check).toBe('ok')
  world.git(now.repository, 'fsck', '--strict')
  const stores = join(world.data, 'checkpoints/**/*.lock')
  expect(globSync([join(now.repository, '.git/**/*.lock'), stores])).toEqual([])
}

const ROUNDS_PER_TEST = 9
const perKind = Math.ceil(Number(process.env.COPPICE_TEST_CRASHES ?? 16) / Object.keys(kinds).length)
const firstSeed = Number(process.env.COPPICE_TEST_SEED ?? 1)
const batches = Object.keys(kinds).flatMap((kind, place) =>
  Array.from({ length: Math.ceil(perKind / ROUNDS_PER_TEST) }, (_, index) => [
    kind,
    Math.min(ROUNDS_PER_TEST, perKind - index * ROUNDS_PER_TEST),
    firstSeed * 1000 + index * 10 + place,
  ]),
)

test.concurrent.for(batches)(
  'a host that is killed during %s loses nothing (%i times, seed %i)',
  { timeout: 600_000 },
  async ([kind, numRuns, seed], { world }) => {
    world.env.GITEA_TOKEN = gitea.token
    // Once to its end, to learn how long there is to kill it in.
    const whole = await setUp(world, kind)
    const start = performance.now()
    await kinds[kind].work(whole)
    const duration = performance.now() - start
    for (const percent of await fc.sample(fc.noBias(fc.nat(110)), { seed, numRuns }))
      await crash(world, kind, (duration * percent) / 100)
  },
)
