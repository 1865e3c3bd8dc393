// What could grow faster than the work: with the sessions, with the edits, and on the disk.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { appendFileSync, globSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { edit, run } from '../e2e/support/scripted-model.ts'
import { until, write } from '../e2e/support/world.ts'
import { pathOf, withWorld } from './support/bench-world.ts'
import { medianOf, report, time } from './support/figures.ts'

const FILES = 100
const ROUNDS = 7
const MEGABYTE = 2 ** 20

const megabytesIn = (...paths) =>
  Number.parseInt(`${execFileSync('du', ['-skc', ...paths])}`.trim().split('\n').at(-1), 10) / 1024

async function timesAmong(count) {
  return withWorld(FILES, async ({ world, finish }) => {
    const sessions = []
    for (let line = 0; line < count; line++)
      sessions.push(await finish([edit(pathOf(0), `line ${line}\n`, `line ${line}, changed\n`)]))
    const { client } = await world.api()
    const ask = () =>
      time(async () => {
        if ((await client.landing.collisionSummaries()).length !== count) throw new Error('Some do not meet.')
      })
    const [first, again] = [await ask(), await medianOf(ROUNDS, ask)]
    appendFileSync(join(sessions[0].session.worktree, pathOf(0)), 'More\n')
    await client.review.changes({ id: sessions[0].id })
    return { first, again, changed: await ask() }
  })
}

export async function collisions() {
  const [few, many] = [await timesAmong(7), await timesAmong(70)]
  report('Collisions among 70 sessions', many.first, { baseline: few.first, of: '7 sessions', most: 12 })
  const ofFirst = { baseline: many.first, of: 'the first time' }
  report('Collisions, asked again', many.again, ofFirst)
  report('Collisions, after one has changed', many.changed, ofFirst)
}

function timesAfter(edits) {
  return withWorld(FILES, async ({ world, finish }) => {
    // Every line is still one of its own edits at the end, so that all of them have to be followed.
    const { id } = await finish(
      Array.from({ length: edits }, (_, index) => edit(pathOf(0), 'line 99\n', `edit ${index}\nline 99\n`)),
    )
    const { client } = await world.api()
    const open = () => time(() => client.review.diff({ id, path: pathOf(0), scope: 'session' }))
    return { first: await open(), again: await medianOf(ROUNDS, open) }
  })
}

export async function manyEdits() {
  const [few, many] = [await timesAfter(100), await timesAfter(1000)]
  for (const when of ['first', 'again'])
    report(`A diff after 1,000 edits, ${when}`, many[when], { baseline: few[when], of: '100 edits', most: 2 })
}

export function disk() {
  return withWorld(FILES, async ({ world, repository, finish }) => {
    // Random, so that only storing the differences can save room.
    const lines = randomBytes(7.4 * 10 ** 6)
      .toString('base64')
      .replace(/.{76}/g, '$&\n')
    write(repository, { 'data.txt': `${lines}\n`, '.gitignore': 'cache/\n' })
    world.git(repository, 'add', '.')
    world.git(repository, 'commit', '-qm', 'Add data')
    const { id, session } = await finish(
      Array.from({ length: 20 }, (_, line) => run(`echo ${line} >> data.txt`)),
    )
    const store = join(world.data, 'checkpoints')
    await until('the packing', () => globSync('*/objects/??/*', { cwd: store }).length === 0)
    const inMegabytes = { unit: 'MB', baseline: lines.length / MEGABYTE, of: 'the file' }
    report('Store after 20 appends', megabytesIn(store), { ...inMegabytes, most: 2 })

    for (let index = 0; index < 60_000; index++) {
      const folder = join(session.worktree, `cache/${index % 100}`)
      if (index < 100) mkdirSync(folder, { recursive: true })
      writeFileSync(join(folder, `${index}`), 'x')
    }
    await (await world.api()).client.worktrees.archive({ id, force: true })
    const kept = megabytesIn(join(world.data, 'worktrees'), join(world.data, 'sessions', id))
    report('Archived with 60,000 ignored files', kept, {
      unit: 'MB',
      baseline: 50,
      of: 'the budget',
      most: 1,
    })
  })
}
