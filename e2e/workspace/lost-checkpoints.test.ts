import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, edit, run } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const storeOf = (world, { repositoryId }) => join(world.data, 'checkpoints', `${repositoryId}.git`)
const finding = async (world) =>
  (await world.attempt('doctor')).json.find(({ name }) => name === 'checkpoints')
const changed = async (world, id) =>
  (await world.json('changes', id)).map(({ path, pendingHunks }) => [path, pendingHunks])

function spoilBlob(world, session, text) {
  writeFileSync(join(world.folder, 'blob'), text)
  const oid = world.git(world.folder, 'hash-object', 'blob')
  const file = join(storeOf(world, session), 'objects', oid.slice(0, 2), oid.slice(2))
  rmSync(file)
  writeFileSync(file, '')
}

test.for(['running', 'stopped'])(
  'a checkpoint store that goes while the host is %s is named, and the session goes on',
  async (host, { world }) => {
    const repository = world.repository({ '.gitignore': '.env\n' })
    const session = await world.session(repository, [
      run('echo a > a.txt && git add -A && git commit -qm A && echo KEY > .env'),
      create('b.txt', 'b\n'),
    ])
    const { id, worktree } = session
    await world.json('accept', id, 'b.txt')
    if (host === 'stopped') await world.stopHost()
    rmSync(storeOf(world, session), { recursive: true })
    // It makes a new store where the old one was.
    const later = await world.session(repository, [create('c.txt', 'c\n')])
    expect(later).toMatchObject({ status: 'review' })

    const problem = { code: 'checkpoints-missing', message: expect.stringContaining(`coppice recover ${id}`) }
    for (const command of ['changes', 'checkpoints', 'merge'])
      expect(await world.attempt(command, id)).toMatchObject({ status: 1, json: { error: problem } })
    expect(await world.json('list')).toMatchObject([{ problem }, {}])
    expect(await finding(world)).toMatchObject({ ok: false, detail: expect.stringContaining(id) })

    expect(await world.json('recover', id)).not.toHaveProperty('problem')
    expect(await changed(world, id)).toEqual([
      ['a.txt', 1],
      ['b.txt', 1],
    ])
    expect((await world.attempt('undo', id)).json.error.code).toBe('decision-not-found')
    await world.reply(id, [create('d.txt', 'd\n'), run('rm .env')])
    const before = (await world.json('checkpoints', id)).find(({ kind }) => kind === 'message')
    const fork = await world.json('fork', id, before.id)
    expect(await changed(world, fork.id)).toEqual([
      ['a.txt', 1],
      ['b.txt', 1],
    ])
    await world.json('restore', id, before.id)
    expect(world.git(worktree, 'status', '--short')).toBe('?? b.txt')
    expect(read(worktree, '.env')).toBe('KEY\n')
    await world.json('delete', later.id, '--force')
    expect(await finding(world)).toMatchObject({ ok: true })
  },
)

test('a store that is put back loses nothing', async ({ world }) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n')])
  const checkpoints = await world.json('checkpoints', session.id)
  renameSync(storeOf(world, session), join(world.folder, 'away'))
  expect(await finding(world)).toMatchObject({ ok: false })
  renameSync(join(world.folder, 'away'), storeOf(world, session))
  await world.json('recover', session.id)
  expect(await world.json('checkpoints', session.id)).toEqual(checkpoints)
  rmSync(join(storeOf(world, session), 'HEAD'))
  await world.json('recover', session.id)
  expect(await world.json('checkpoints', session.id)).toEqual(checkpoints)
})

test('a corrupt object is found, and written again from the worktree', async ({ world }) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n')])
  spoilBlob(world, session, 'a\n')
  expect(await finding(world)).toMatchObject({ ok: false })
  await world.json('recover', session.id)
  expect(await changed(world, session.id)).toEqual([['a.txt', 1]])
  expect(await finding(world)).toMatchObject({ ok: true })
})

test('an archived session keeps its work when only an earlier checkpoint is damaged', async ({ world }) => {
  const session = await world.session(world.repository(), [
    create('a.txt', 'first\n'),
    edit('a.txt', 'first', 'second'),
  ])
  await world.json('archive', session.id)
  spoilBlob(world, session, 'first\n')
  expect(await finding(world)).toMatchObject({ ok: false })
  await world.json('recover', session.id)
  await world.json('unarchive', session.id)
  expect(read(session.worktree, 'a.txt')).toBe('second\n')
})

test('a session that has lost its worktree and its store comes back with its commits', async ({ world }) => {
  const repository = world.repository()
  const session = await world.session(repository, [
    run('echo a > a.txt && git add -A && git commit -qm A && echo b > b.txt'),
  ])
  const other = await world.session(repository, [create('c.txt', 'c\n')])
  await world.stopHost()
  for (const folder of [session.worktree, storeOf(world, session)]) rmSync(folder, { recursive: true })
  await world.json('recover', session.id)
  expect(await changed(world, session.id)).toEqual([['a.txt', 1]])
  expect((await world.attempt('delete', other.id)).status).toBe(1)
  await world.json('delete', other.id, '--force')
})
