import { chmodSync, existsSync, linkSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { numbered } from '../support/numbered.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const bytes = (...path) => readFileSync(join(...path), 'latin1')
const mixed = (changes) => numbered(changes).replace(/(line \d*[05])\n/g, '$1\r\n')
const twoEdits = [edit('a.txt', 'line 3\n', 'three\n'), edit('a.txt', 'line 27', 'late')]

test.for([
  ['text=auto', { '.gitattributes': '* text=auto\n' }, {}],
  ['eol=crlf', { '.gitattributes': '* text eol=crlf\n' }, {}],
  ['core.autocrlf and core.safecrlf', {}, { 'core.autocrlf': 'true', 'core.safecrlf': 'true' }],
  ['core.autocrlf=input', {}, { 'core.autocrlf': 'input' }],
])('under %s, a file saved with mixed endings keeps each of them', async ([, files, config], { world }) => {
  const repository = world.repository({ 'a.txt': numbered(), ...files })
  for (const setting of Object.entries(config)) world.git(repository, 'config', ...setting)
  const { id, worktree } = await world.session(repository, [])
  write(worktree, { 'a.txt': mixed() })
  await world.reply(id, twoEdits)
  expect(await world.json('reject', id, 'a.txt', '--hunk', '1')).toMatchObject([{ added: 1, removed: 1 }])
  expect(bytes(worktree, 'a.txt')).toBe(mixed({ 27: 'late' }))
  const { client } = await world.api()
  const { version, after } = (await client.review.diff({ id, path: 'a.txt' })).content
  await client.review.save({ id, path: 'a.txt', version, text: after.replace('line 12', 'mine') })
  await world.json('reject', id)
  expect(bytes(worktree, 'a.txt')).toBe(mixed({ 12: 'mine' }))
})

test('a file that git keeps as UTF-16 on disk is reviewed as text, and rejected in its own encoding', async ({
  world,
}) => {
  const utf16 = (changes) => Buffer.from(numbered(changes), 'utf16le')
  const repository = world.repository({
    '.gitattributes': '*.txt working-tree-encoding=UTF-16LE\n',
    'a.txt': utf16(),
  })
  const { id, worktree } = await world.session(repository, [
    run(`echo ${utf16({ 3: 'é', 20: 'ü' }).toString('base64')} | base64 -d > a.txt`),
  ])
  await world.json('reject', id, 'a.txt', '--hunk', '2')
  expect(readFileSync(join(worktree, 'a.txt'))).toEqual(utf16({ 3: 'é' }))
})

test('a save in the panel keeps the byte order mark, the endings and a missing last newline', async ({
  world,
}) => {
  const { id, worktree } = await world.session(
    world.repository({ 'a.txt': '\uFEFFone\r\ntwo\nthree\r\nfour' }),
    [edit('a.txt', 'two', '2')],
  )
  const { client } = await world.api()
  const { version } = (await client.review.diff({ id, path: 'a.txt' })).content
  await client.review.save({ id, path: 'a.txt', version, text: 'ONE\n2\nthree\nnew\nfour\n' })
  expect(read(worktree, 'a.txt')).toBe('\uFEFFONE\r\n2\nthree\r\nnew\r\nfour')
})

test('reject and restore keep a private file private', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository({ 'a.txt': numbered() }), twoEdits)
  const file = join(worktree, 'a.txt')
  chmodSync(file, 0o600)
  await world.json('reject', id, 'a.txt', '--hunk', '1')
  await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
  expect([statSync(file).mode & 0o777, read(file)]).toEqual([0o600, numbered()])
})

test('two names that are not UTF-8 are decided apart', async ({ world }) => {
  const { id, worktree } = await world.session(world.repository(), [
    run("echo 1 > $'\\xe8'; echo 2 > $'\\xe9'"),
  ])
  await world.json('reject', id, '\\xe9')
  expect(readdirSync(worktree, 'latin1').sort()).toEqual(['.git', 'README.md', 'è'])
})

test('writing a whole file keeps its spelling, and one that cannot be written safely is refused with the reason', async ({
  world,
}) => {
  const unsafe = {
    'latin.txt': Buffer.from('café\n', 'latin1'),
    'wide.txt': Buffer.from('wide\n', 'utf16le'),
    // In Shift JIS the second byte of this character is a backslash.
    'sjis.txt': Buffer.from([0x95, 0x5c, 0x6e, 0x0a]),
    'linked.txt': Buffer.from('linked\n'),
  }
  const { id, worktree } = await world.session(
    world.repository({ 'dos.txt': '\uFEFFone\r\ntwo\r\n', ...unsafe }),
    [],
  )
  linkSync(join(worktree, 'linked.txt'), join(world.home, 'other-name'))
  await world.reply(id, [
    create('dos.txt', 'one\n2\n3\n'),
    create('latin.txt', 'x'),
    create('wide.txt', 'x'),
    edit('sjis.txt', '\\n', 'x'),
    edit('linked.txt', 'linked', 'x'),
  ])
  expect(world.model.results()).toEqual(
    ['Replaced', 'not UTF-8', 'binary or UTF-16', 'inside a character', 'other hard links'].map((words) =>
      expect.stringContaining(words),
    ),
  )
  expect(read(worktree, 'dos.txt')).toBe('\uFEFFone\r\n2\r\n3\r\n')
  for (const [name, content] of Object.entries(unsafe))
    expect(readFileSync(join(worktree, name))).toEqual(content)
})

test('a Git LFS image is filled, shown before and after, decided whole, and brought back', async ({
  world,
}) => {
  world.installLfs()
  const repository = world.repository({
    '.gitattributes': '*.png filter=lfs diff=lfs merge=lfs -text\n',
    'a.png': '\0old',
  })
  const config = read(repository, '.git/config')
  const { id, worktree, readiness } = await world.session(repository, [
    run("cat a.png; printf '\\0new!' > a.png; git commit -qam New --no-verify"),
  ])
  expect([readiness, world.model.results()[0]]).toEqual([
    { done: ['1 Git LFS file'], missing: [] },
    '\0old\n[Exit status 0.]',
  ])
  const { hunks, content } = await (await world.api()).client.review.diff({ id, path: 'a.png' })
  const image = (text) => `data:image/png;base64,${btoa(text)}`
  expect([hunks.length, content]).toEqual([
    1,
    { kind: 'image', before: image('\0old'), after: image('\0new!') },
  ])
  expect(world.git(worktree, 'lfs', 'fsck', '--objects')).toContain('OK')
  await world.json('reject', id)
  expect(bytes(worktree, 'a.png')).toBe('\0old')
  await world.json('undo', id)
  expect([
    bytes(worktree, 'a.png'),
    read(repository, '.git/config'),
    existsSync(join(worktree, 'dev')),
  ]).toEqual(['\0new!', config, false])
})

test("a checkpoint does not lean on a blob that only the user's index was keeping", async ({ world }) => {
  const repository = world.repository({ '.gitattributes': '* text=auto\n' })
  const { id, worktree } = await world.session(repository, [])
  write(worktree, { 'dos.txt': 'one\r\n' })
  world.git(worktree, 'add', 'dos.txt')
  await world.reply(id, [edit('dos.txt', 'one', 'two')])
  world.git(worktree, 'reset', '-q')
  await world.stopHost()
  world.collectGarbage(repository)
  await world.json('reject', id)
  expect([await world.json('changes', id), read(worktree, 'dos.txt')]).toEqual([
    [expect.objectContaining({ added: 1 })],
    'one\r\n',
  ])
})
