import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect } from 'vitest'
import { ageBackups, backupsOf, damagePagesWith, databaseOf, filesHolding } from '../support/database.ts'
import { test } from '../support/fixtures.ts'
import { create, say } from '../support/scripted-model.ts'
import { read, root, write } from '../support/world.ts'

const finding = async (world, wanted) =>
  (await world.attempt('doctor')).json.find(({ name }) => name === wanted)
const pending = async (world, id) =>
  (await world.json('changes', id)).filter(({ pendingHunks }) => pendingHunks).map(({ path }) => path)

function ask(file, query) {
  using database = new DatabaseSync(file, { readOnly: true })
  return Object.values(database.prepare(query).get())[0]
}

test('the database is backed up once a day, and three days are kept', async ({ world }) => {
  await world.session(world.repository(), [])
  await world.stopHost()
  const first = backupsOf(world)
  expect(first.map((file) => ask(file, 'SELECT count(*) FROM sessions'))).toEqual([1])
  expect(await finding(world, 'database')).toMatchObject({
    ok: true,
    detail: expect.stringContaining('backed up'),
  })
  await world.stopHost()
  expect(backupsOf(world)).toEqual(first)
  for (const count of [2, 3, 3]) {
    ageBackups(world)
    await world.json('list')
    await world.stopHost()
    expect(backupsOf(world)).toHaveLength(count)
  }
})

test('a database is backed up before it is migrated, and that backup can be repaired from', async ({
  world,
}) => {
  mkdirSync(world.data, { recursive: true })
  const old = new DatabaseSync(databaseOf(world))
  old.exec(read(root, 'e2e/stored/version-3.sql').replaceAll('/stored', world.folder))
  old.close()
  const [{ id }] = await world.json('list')
  await world.stopHost()
  const [backup] = backupsOf(world)
  expect([backup, ask(backup, 'PRAGMA user_version')]).toEqual([expect.stringContaining('before-upgrade'), 3])
  truncateSync(databaseOf(world))
  await world.json('repair')
  expect(await world.json('cost', id)).toMatchObject([{ model: 'mock/scripted' }])
})

test.for([
  ['damaged', (file) => writeFileSync(file, 'not a database'.repeat(1000))],
  ['empty', (file) => truncateSync(file)],
  ['missing', (file) => rmSync(file)],
])(
  'a database that is %s is named, and its repair keeps the work done since the backup',
  async ([state, spoil], { world }) => {
    const repository = world.repository()
    const old = await world.session(repository, [create('a.txt', 'a\n'), say('Before the backup.')])
    await world.stopHost()
    await world.reply(old.id, [create('b.txt', 'b\n')])
    const archived = await world.session(repository, [create('c.txt', 'c\n')])
    await world.json('archive', archived.id)
    const young = await world.session(world.repository(undefined, 'other'), [create('d.txt', 'd\n')])
    await world.stopHost()
    // As if the agent's last step had not been recorded.
    write(young.worktree, { 'e.txt': 'e\n' })
    spoil(databaseOf(world))

    for (const command of ['list', 'doctor'])
      expect(await world.attempt(command)).toMatchObject({
        status: 1,
        json: {
          error: {
            code: 'database-damaged',
            message: expect.stringMatching(`is ${state}. .coppice repair.*the backup of`),
          },
        },
      })
    expect(await world.json('repair')).toMatchObject({
      rebuilt: true,
      incomplete: [old, archived, young].map(({ id }) => ({ id })),
      untrusted: [join(world.home, 'code/other')],
      unclaimed: [],
    })
    expect((await world.json('list')).map(({ status }) => status)).toEqual(['review', 'archived', 'review'])
    expect((await world.cli('export', old.id)).stdout).toMatch(/Before the backup.*were lost/s)
    expect(await pending(world, old.id)).toEqual(['a.txt', 'b.txt'])
    expect(await pending(world, young.id)).toEqual(['d.txt', 'e.txt'])
    expect((await world.attempt('reject', young.id)).json.error.code).toBe('unknown-author')
    await world.json('trust', join(world.home, 'code/other'))
    expect(await world.reply(young.id, [create('f.txt', 'f\n')])).toMatchObject({ status: 'review' })
    await world.json('merge', old.id)
    await world.json('delete', old.id)
    await world.json('unarchive', archived.id)
    expect([read(repository, 'b.txt'), read(archived.worktree, 'c.txt')]).toEqual(['b\n', 'c\n'])
    expect((await world.attempt('doctor')).status).toBe(0)
    await world.stopHost()
    expect(await world.json('repair')).toMatchObject({ rebuilt: false, incomplete: [] })
  },
)

test('damage deep in the file is found, displaces no backup, and costs only what it touched', async ({
  world,
}) => {
  const repository = world.repository()
  const hurt = await world.session(repository, [say('First.')])
  await world.stopHost()
  const long = (middle) => `${'Padding. '.repeat(2000)}${middle}${' Padding.'.repeat(2000)}`
  await world.reply(hurt.id, [create('a.txt', 'a\n'), say(long('DOOMED'))])
  const whole = await world.session(repository, [create('b.txt', 'b\n'), say('After the backup.')])
  await world.json('allow', whole.id, 'host', 'example.test')
  const before = await world.json('export', whole.id)
  await world.stopHost()
  damagePagesWith(world, 'DOOMED')
  ageBackups(world)
  const backups = backupsOf(world)

  expect((await world.attempt('export', hurt.id)).json.error.code).toBe('database-damaged')
  expect(await finding(world, 'database')).toMatchObject({ ok: false, problem: { code: 'database-damaged' } })
  expect(backupsOf(world)).toEqual(backups)
  const { incomplete, setAside } = await world.json('repair')
  expect(incomplete).toMatchObject([{ id: hurt.id }])
  expect(existsSync(join(setAside, 'coppice.db'))).toBe(true)
  expect(await world.json('export', whole.id)).toEqual(before)
  expect(await world.json('grants')).toHaveLength(1)
  expect(await pending(world, hurt.id)).toEqual(['a.txt'])

  await world.json('delete', whole.id, '--force')
  expect(filesHolding(world, 'After the backup.')).toEqual([])
})

test('a database that was cut short, with no sound backup, still gives its sessions back', async ({
  world,
}) => {
  const repository = world.repository()
  const { id } = await world.session(repository, [create('a.txt', 'a\n'), say('Long. '.repeat(9000))])
  const forgotten = await world.session(repository, [create('b.txt', 'b\n')])
  await world.stopHost()
  writeFileSync(backupsOf(world)[0], 'spoilt')
  rmSync(join(world.data, 'sessions', forgotten.id), { recursive: true })
  truncateSync(databaseOf(world), Math.floor(statSync(databaseOf(world)).size / 2))
  const { backupAt, unclaimed } = await world.json('repair')
  expect([backupAt, unclaimed]).toEqual([undefined, [forgotten.worktree]])
  expect(await pending(world, id)).toEqual(['a.txt'])
  expect(read(forgotten.worktree, 'b.txt')).toBe('b\n')
})

test('a repair leaves a sound database and its running host alone', async ({ world }) => {
  await world.session(world.repository(), [])
  const { pid } = world.host()
  expect((await world.cli('repair')).stdout).toBe('The database is sound.\n')
  expect(world.host().pid).toBe(pid)
})

test('a deleted conversation is in no file of the data folder, and no repair brings it back', async ({
  world,
}) => {
  const repository = world.repository()
  const kept = await world.session(repository, [say('Harmless.')])
  world.model.script('Look around', [say(`PRIVATE ${'words '.repeat(3000)}PRIVATE`)])
  await world.json('automate', 'Nightly', 'Look around', '--daily', '03:00', '--repo', repository)
  const { id } = await world.json('automations', 'run', 'Nightly')
  await (await world.api()).client.preferences.set({ key: `draft.${id}`, value: 'PRIVATE draft' })
  await world.stopHost()
  await world.json('unarchive', id)
  await world.reply(id, [], { text: 'Also PRIVATE' })
  expect(filesHolding(world, 'PRIVATE')).toEqual(
    expect.arrayContaining(['coppice.db', 'coppice.db-wal', expect.stringMatching(/^backups/)]),
  )
  await world.json('delete', id)
  expect(filesHolding(world, 'PRIVATE')).toEqual([])
  await world.stopHost()
  rmSync(databaseOf(world))
  await world.json('repair')
  expect(await world.json('list')).toMatchObject([{ id: kept.id, status: 'review' }])
})

test('an erasure that was cut short is finished by the next host', async ({ world }) => {
  const { id } = await world.session(world.repository(), [say('PRIVATE')])
  await world.stopHost()
  const [backup] = backupsOf(world)
  const bytes = readFileSync(backup)
  await world.json('delete', id)
  await world.stopHost()
  writeFileSync(backup, bytes)
  write(world.data, { [`backups/deleted/${id}`]: '' })
  await world.json('list')
  await world.stopHost()
  expect(filesHolding(world, 'PRIVATE')).toEqual([])
})
