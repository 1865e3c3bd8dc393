import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { edit } from '../support/scripted-model.ts'
import { read, until } from '../support/world.ts'

const manyFiles = Object.fromEntries(
  Array.from({ length: 1200 }, (_, index) => [`src/f${index}.txt`, 'text\n']),
)

async function withSpare(world) {
  const repository = world.repository({ ...manyFiles, '.gitattributes': '*.bat eol=crlf\n', 'a.bat': 'a\n' })
  const first = await world.session(repository, [])
  const spare = join(world.data, 'spares', first.repositoryId)
  await until('the spare', () => existsSync(spare))
  const identity = (folder) => {
    const { ino, mtimeMs } = statSync(join(folder, 'src/f0.txt'))
    return `${ino} ${mtimeMs}`
  }
  const prepared = identity(join(spare, 'files'))
  return { repository, first, spare, usedIt: ({ worktree }) => identity(worktree) === prepared }
}

test('a session takes the spare, which git never knew of, and gets what a checkout gives', async ({
  world,
}) => {
  const { repository, first, spare, usedIt } = await withSpare(world)
  expect(world.git(repository, 'worktree', 'list').split('\n')).toHaveLength(2)
  expect(world.git(repository, 'status', '--porcelain')).toBe('')
  await world.stopHost()
  const second = await world.session(repository, [edit('src/f1.txt', 'text', 'TEXT')])
  expect(usedIt(second)).toBe(true)
  expect(second.origin).toEqual(first.origin)
  expect(read(second.worktree, 'a.bat')).toBe('a\r\n')
  expect(world.git(second.worktree, 'status', '--porcelain')).toBe(' M src/f1.txt')

  await until('the next spare', () => existsSync(spare))
  world.git(repository, 'rm', '-q', 'src/f2.txt')
  world.commit(repository, { 'src/f1.txt': 'next\n', 'new.txt': 'new\n' }, 'Moved on')
  const third = await world.session(repository, [])
  expect(world.git(third.worktree, 'status', '--porcelain', '--ignored')).toBe('')
  expect([read(third.worktree, 'src/f1.txt'), existsSync(join(third.worktree, 'src/f2.txt'))]).toEqual([
    'next\n',
    false,
  ])
  expect(third.changes.files).toBe(0)
})

test.for([
  ['attributes', (world, path) => world.commit(path, { 'src/.gitattributes': '*.txt eol=crlf\n' }, 'CRLF')],
  ['settings', (world, path) => world.git(path, 'config', 'core.autocrlf', 'true')],
])('a spare is not used once the %s convert files differently', async ([, change], { world }) => {
  const { repository, usedIt } = await withSpare(world)
  change(world, repository)
  const session = await world.session(repository, [])
  expect(usedIt(session)).toBe(false)
  expect(read(session.worktree, 'src/f0.txt')).toBe('text\r\n')
})

test('turning spares off deletes the one that there is', async ({ world }) => {
  await withSpare(world)
  world.settings({ 'coppice.worktrees.prepareAhead': false })
  await until('the spare to go', () => readdirSync(join(world.data, 'spares')).length === 0)
})
