import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create } from '../support/scripted-model.ts'

test('a session follows its base through renames, and not into a copy', async ({ world }) => {
  const repository = world.repository()
  const { id } = await world.session(repository, [create('a.txt', 'a\n')])
  world.git(repository, 'branch', '-m', 'main', 'stem')
  world.git(repository, 'branch', '-m', 'stem', 'trunk')
  world.git(repository, 'branch', '-c', 'trunk', 'copy')
  await world.json('merge', id)
  expect(await world.json('show', id)).toMatchObject({ base: 'trunk', status: 'merged' })
  expect(world.git(repository, 'show', 'trunk:a.txt')).toBe('a')
})

test('a session follows its base when the remote is renamed', async ({ world }) => {
  const repository = world.repository()
  world.git(repository, 'remote', 'add', 'origin', repository)
  world.git(repository, 'fetch', '-q', 'origin')
  await world.session(repository, [], { base: 'origin/main' })
  world.git(repository, 'remote', 'rename', 'origin', 'upstream')
  expect(await world.json('list')).toMatchObject([{ base: 'upstream/main' }])
})

test('a base that is gone without a record is named, and another can be chosen', async ({ world }) => {
  const repository = world.repository()
  world.git(repository, 'tag', 'v1')
  const { id, branch } = await world.session(repository, [create('a.txt', 'a\n')])
  const tagged = await world.session(repository, [], { base: 'v1' })
  const choose = async (base) => (await world.attempt('recover', id, '--base', base)).json
  world.git(repository, 'switch', '-qc', 'trunk')
  expect((await choose('trunk')).error.code).toBe('base-in-place')
  world.git(repository, 'branch', '-D', 'main')

  const problem = { code: 'base-missing', message: expect.stringContaining(`coppice recover ${id} --base`) }
  for (const command of ['merge', 'update'])
    expect((await world.attempt(command, id)).json.error).toMatchObject(problem)
  expect(await world.json('show', id)).toMatchObject({ problem })
  expect(await world.json('show', tagged.id)).not.toHaveProperty('problem')
  expect((await world.attempt('doctor')).json.filter(({ ok }) => !ok)).toMatchObject([
    { name: 'sessions', problem },
  ])
  expect(await world.json('changes', id)).toHaveLength(1)

  for (const base of ['typo', branch]) expect((await choose(base)).error.code).toBe('base-not-found')
  expect(await choose('trunk')).toMatchObject({ base: 'trunk' })
  await world.json('merge', id)
  expect(world.git(repository, 'show', 'trunk:a.txt')).toBe('a')
  await world.json('doctor')
})
