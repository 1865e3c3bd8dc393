// A partial clone has only the versions of files that were checked out.
import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { create, run } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

/** A session that changes line 2, and a remote that has changed `theirs` since. */
async function overtaken(world, options, theirs) {
  const remote = world.repository({ 'a.txt': numbered(), 'far/b.txt': 'old\n' }, 'remote')
  for (const key of ['allowFilter', 'allowAnySHA1InWant'])
    world.git(remote, 'config', `uploadpack.${key}`, 'true')
  world.git(world.home, 'clone', '-q', ...options, `file://${remote}`, 'code/project')
  const repository = join(world.home, 'code/project')
  const session = await world.session(repository, [create('a.txt', numbered({ 2: 'ours' }))], {
    base: 'origin/main',
  })
  world.commit(remote, { 'a.txt': numbered(theirs), 'far/b.txt': 'new\n', 'c.txt': 'added\n' }, 'Theirs')
  world.git(repository, 'fetch', '-q')
  return { remote, repository, ...session }
}

describe.for(
  [['--filter=blob:none'], ['--filter=tree:0'], ['--filter=blob:none', '--sparse']].map((options) => ({
    options,
  })),
)('in a clone made with $options', ({ options }) => {
  test('a conflict with what was only fetched is found', async ({ world }) => {
    const { id } = await overtaken(world, options, { 2: 'theirs' })
    expect(await world.json('collisions', '--all')).toMatchObject([{ sessions: [id], paths: ['a.txt'] }])
  })

  test('the agent rebases onto what was only fetched', async ({ world }) => {
    const { id } = await overtaken(world, options, { 9: 'theirs' })
    const { status } = await world.reply(id, [run('git commit -qam Ours && git rebase origin/main')])
    expect([status, world.model.results().at(-1)]).toEqual([
      'review',
      expect.stringContaining('Successfully rebased'),
    ])
    expect(await world.json('changes', id)).toMatchObject([{ path: 'a.txt' }])
  })

  test('a session is updated from what was only fetched, and merged', async ({ world }) => {
    const { id, worktree, repository } = await overtaken(world, options, { 9: 'theirs' })
    const both = numbered({ 2: 'ours', 9: 'theirs' })
    await world.json('update', id)
    expect([read(worktree, 'a.txt'), read(worktree, 'c.txt')]).toEqual([both, 'added\n'])
    expect(await world.json('changes', id)).toMatchObject([{ path: 'a.txt' }])
    world.git(repository, 'merge', '-q', '--ff-only', 'origin/main')
    await world.json('merge', id)
    expect(read(repository, 'a.txt')).toBe(both)
    expect(world.git(repository, 'show', 'main:far/b.txt')).toBe('new')
  })
})

test('with the remote out of reach, sessions still start and are compared, and an update says what it lacks', async ({
  world,
}) => {
  const { id, worktree, remote, repository } = await overtaken(world, ['--filter=blob:none'], { 9: 'theirs' })
  renameSync(remote, `${remote}-away`)
  const other = await world.session(repository, [create('a.txt', numbered({ 2: 'other' }))])
  expect(other).toMatchObject({ status: 'review', baseRef: 'main' })
  expect(await world.json('collisions', '--all')).toMatchObject([
    { sessions: [id, other.id], paths: ['a.txt'] },
  ])
  expect(await failure(world, 'update', id)).toMatchObject({
    code: 'fetch-failed',
    message: expect.stringContaining('project is a partial clone'),
  })
  renameSync(`${remote}-away`, remote)
  await world.json('update', id)
  expect(read(worktree, 'c.txt')).toBe('added\n')
})
