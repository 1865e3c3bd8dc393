// Ignored files, submodules and nested repositories: restorable, never delivered, and not lost unasked.

import { existsSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, withSubmodule } from '../support/landing.ts'
import { create, run } from '../support/scripted-model.ts'
import { onMac } from '../support/system.ts'
import { read, write } from '../support/world.ts'

const LIB = 'vendor/my lib/lib.txt'
const restore = async (world, id, index) =>
  world.json(
    'restore',
    id,
    (await world.json('checkpoints', id)).filter(({ kind }) => kind === 'message').at(index).id,
  )

test("a restore brings back the ignored files that the agent removed, with the user's later edits", async ({
  world,
}) => {
  const repository = world.repository({ '.gitignore': '.env\ndata/\ndist/\n' })
  const { id, worktree } = await world.session(repository, [create('a', 'a\n')])
  write(worktree, { '.env': 'KEY=old\n', 'data/rows.csv': '1\n', 'dist/out.js': 'built\n' })
  await world.reply(id, [run('git add a')])
  write(worktree, { '.env': 'KEY=new\n' })
  await world.reply(id, [run('git clean -xfdq')])
  await world.stopHost()
  expect(await restore(world, id, 1)).toMatchObject([
    { path: '.env', action: 'create' },
    { path: 'data/rows.csv' },
  ])
  expect([
    read(worktree, '.env'),
    statSync(join(worktree, '.env')).mode & 0o777,
    existsSync(join(worktree, 'dist')),
  ]).toEqual(['KEY=new\n', 0o600, false])

  await world.json('merge', id)
  expect(world.git(repository, 'cat-file', '--batch-all-objects', '--batch')).not.toContain('KEY=')
  expect((await failure(world, 'delete', id)).message).toContain('(.env and data/)')
  await world.json('archive', id)
  expect((await failure(world, 'delete', id)).message).toContain('(.env and data/)')
})

test('copies of the checkout and build output do not hold back a delete, but a patched package does, and an archive', async ({
  world,
}) => {
  const repository = world.repository({ '.gitignore': '.env\nnode_modules\ndist\n', 'package.json': '{}' })
  const packages = Array.from({ length: 250 }, (_, index) => [`node_modules/p/${index}.js`, ''])
  write(repository, { '.env': 'KEY=1\n', ...Object.fromEntries(packages) })
  world.settings({ 'git.worktreeIncludeFiles': ['.env'] })
  const plain = await world.session(repository, [
    run('mkdir dist node_modules/.cache; touch dist/a node_modules/.cache/b'),
  ])
  await world.json('delete', plain.id)
  const patched = await world.session(repository, [run('echo fixed > node_modules/p/1.js')])
  // On a Mac the folder is the session's own copy, and an archive keeps one this small.
  for (const command of onMac ? ['delete'] : ['archive', 'delete'])
    expect((await failure(world, command, patched.id)).message).toContain('node_modules')
})

test('work in a nested repository is restored', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [
    run('git init -q app; echo one > app/main'),
  ])
  await world.reply(id, [run('echo two > app/main; touch app/extra')])
  await restore(world, id, 1)
  expect([read(worktree, 'app/main'), existsSync(join(worktree, 'app/extra'))]).toEqual(['one\n', false])
})

test('an edit in a submodule is shown, named before a merge or a delete, rejected and restored', async ({
  world,
}) => {
  const { repository } = withSubmodule(world)
  const { id, worktree } = await world.session(repository, [
    create(LIB, 'edited\n'),
    run('echo x > "vendor/my lib/deep/new"; touch a'),
  ])
  expect((await world.json('changes', id)).slice(1)).toMatchObject([
    { path: 'vendor/my lib/deep/new', status: 'added', inSubmodule: true },
    { path: LIB, status: 'modified', added: 1, removed: 1 },
  ])
  for (const command of ['merge', 'delete'])
    expect((await failure(world, command, id)).message).toContain(LIB)
  write(worktree, { 'vendor/my lib/mine': 'x\n' })
  expect(await world.json('reject', id, 'vendor/my lib')).toMatchObject([
    { path: 'a' },
    { path: 'vendor/my lib/mine' },
  ])
  expect(read(worktree, LIB)).toBe('library\n')
  await world.json(
    'restore',
    id,
    (await world.json('checkpoints', id)).findLast(({ kind }) => kind === 'safety').id,
  )
  expect(read(worktree, LIB)).toBe('edited\n')
})

test('a submodule that was edited before the checkpoints were lost is named before a delete', async ({
  world,
}) => {
  const { repository } = withSubmodule(world)
  const edited = await world.session(repository, [create(LIB, 'edited\n')])
  const untouched = await world.session(repository, [])
  await world.stopHost()
  rmSync(join(world.data, 'checkpoints'), { recursive: true })
  for (const { id } of [edited, untouched]) await world.json('recover', id)
  expect((await failure(world, 'delete', edited.id)).message).toContain('vendor/my lib/')
  await world.json('delete', untouched.id)
})

test('a moved submodule lands only when its commit exists outside the session', async ({ world }) => {
  const { repository } = withSubmodule(world)
  const { id, worktree } = await world.session(repository, [
    run(`cd 'vendor/my lib'; echo x > lib.txt; git commit -qam Inside; cd ../..; git commit -qam Moved`),
  ])
  expect(await failure(world, 'merge', id)).toMatchObject({ code: 'submodule-commit-missing' })
  world.git(
    join(repository, 'vendor/my lib'),
    'fetch',
    '-q',
    '--update-shallow',
    join(worktree, 'vendor/my lib'),
    'HEAD',
  )
  await world.json('merge', id)
  expect(world.git(repository, 'rev-parse', 'main:vendor/my lib')).toBe(
    world.git(join(worktree, 'vendor/my lib'), 'rev-parse', 'HEAD'),
  )
})
