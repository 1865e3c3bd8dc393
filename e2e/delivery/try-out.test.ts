import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { create, run } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const stateOf = (world, repository) =>
  [['status', '--porcelain', '--ignored', '-uall'], ['diff'], ['diff', '--cached']].map((args) =>
    world.git(repository, ...args),
  )

test('tried files appear and follow, and what was there goes back, also after a crash', async ({ world }) => {
  const repository = world.repository({ 'a.txt': numbered(), 'b.txt': 'b\n', 'c.txt': 'c\n' })
  const { id } = await world.session(repository, [
    line(2, 'two'),
    run(
      'rm b.txt; mkdir -p src .vscode; echo new > src/new; echo theirs > both; echo {} > .vscode/settings.json',
    ),
  ])
  write(repository, { 'a.txt': numbered({ 2: 'mine', 20: 'twenty' }), both: 'mine\r\n', 'b.txt': 'staged\n' })
  world.git(repository, 'add', 'b.txt')
  const before = stateOf(world, repository)
  expect(await world.json('try', id)).toEqual({ leftOut: ['.vscode/settings.json'] })
  expect(['a.txt', 'both', 'src/new'].map((name) => read(repository, name))).toEqual([
    numbered({ 2: 'two', 20: 'twenty' }),
    'theirs\n',
    'new\n',
  ])
  expect(['b.txt', '.vscode'].filter((name) => existsSync(join(repository, name)))).toEqual([])
  await world.reply(id, [line(9, 'nine'), run('echo changed > c.txt')])
  await until(
    'it to follow',
    () => existsSync(join(repository, 'c.txt')) && read(repository, 'c.txt') === 'changed\n',
  )
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'two', 9: 'nine', 20: 'twenty' }))
  await world.stopHost('SIGKILL')
  await world.json('put-back', id)
  expect([stateOf(world, repository), read(repository, 'both')]).toEqual([before, 'mine\r\n'])
  expect(existsSync(join(repository, 'src'))).toBe(false)
})

test('an edit made meanwhile stays, and another session, a merge or an archive puts the files back first', async ({
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered(), 'b.txt': numbered() })
  const [first, second] = [
    await world.session(repository, [line(2, 'two')]),
    await world.session(repository, [create('c', 'c\n')]),
  ]
  await world.json('try', first.id)
  write(repository, { 'a.txt': numbered({ 2: 'two', 9: 'mine' }) })
  await world.json('try', second.id)
  expect([read(repository, 'a.txt'), read(repository, 'c')]).toEqual([numbered({ 9: 'mine' }), 'c\n'])
  await world.json('merge', second.id)
  expect(world.git(repository, 'status', '--porcelain')).toBe(' M a.txt')
  await world.json('try', first.id)
  await world.json('archive', first.id)
  await until('the files to go back', async () => !(await world.get(first.id)).trying)
  expect(read(repository, 'a.txt')).toBe(numbered({ 9: 'mine' }))
})

test('apply updates what it left, whether that was edited, taken out or committed', async ({ world }) => {
  const repository = world.repository({ 'a.txt': numbered(), 'b.txt': 'b\n' })
  const { id } = await world.session(repository, [line(2, 'two'), run('echo x > gone; echo changed > b.txt')])
  await world.json('apply', id)
  expect(await world.json('apply', id)).toEqual({ paths: [] })
  write(repository, { 'a.txt': numbered({ 2: 'two', 20: 'mine' }) })
  world.git(repository, 'restore', 'b.txt')
  await world.reply(id, [run("sed -i 's/^two/deux/' a.txt; rm gone")])
  expect(await world.json('apply', id)).toEqual({ paths: ['a.txt', 'b.txt', 'gone'] })
  expect([read(repository, 'a.txt'), read(repository, 'b.txt')]).toEqual([
    numbered({ 2: 'deux', 20: 'mine' }),
    'changed\n',
  ])
  world.commit(repository, {}, 'Applied')
  await world.reply(id, [run("sed -i 's/^deux/zwei/' a.txt")])
  expect(await world.json('apply', id)).toEqual({ paths: ['a.txt'] })
  write(repository, { 'a.txt': numbered({ 2: 'my own', 20: 'mine' }) })
  await world.reply(id, [run("sed -i 's/^zwei/dos/' a.txt")])
  expect(await failure(world, 'apply', id)).toMatchObject({ code: 'uncommitted-work' })
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'my own', 20: 'mine' }))
})
