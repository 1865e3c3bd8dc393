import { globSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect } from 'vitest'
import { openSession, reduceSession } from '#shared/session.ts'
import { extendTranscript } from '#shared/transcript.ts'
import { survey, unpack } from '../stored/folder.ts'
import { test } from '../support/fixtures.ts'
import { create } from '../support/scripted-model.ts'
import { read, root } from '../support/world.ts'

function restore(world, version) {
  mkdirSync(world.data, { recursive: true })
  const database = new DatabaseSync(join(world.data, 'coppice.db'))
  database.exec(read(root, `e2e/stored/version-${version}.sql`).replaceAll('/stored', world.folder))
  const stored = database.prepare('SELECT session_id, seq, at, type, body FROM events ORDER BY rowid').all()
  database.close()
  return stored
}

test('a version 1 database opens whole, and the host that a session was allowed is its grant', async ({
  world,
}) => {
  const stored = restore(world, 1)
  const [fetched, waiting] = await world.json('list')
  expect([fetched, waiting]).toMatchObject([
    { title: 'Fetch the page', status: 'review', permissions: 'default' },
    { title: 'Leave the sandbox', status: 'interrupted', approvals: [] },
  ])
  expect(await world.json('grants')).toMatchObject([
    { scope: 'session', owner: fetched.id, permit: { kind: 'host', host: '127.0.0.1', port: 18080 } },
  ])
  const { client } = await world.api()
  const { value: events } = await (await client.sessions.events({ id: fetched.id, after: 0 })).next()
  const expected = stored
    .filter(({ session_id }) => session_id === fetched.id)
    .map(({ seq, at, type, body }) => ({ seq, at, type, ...JSON.parse(body) }))
  expect(events.slice(0, expected.length)).toEqual(expected)
  expect(
    extendTranscript([], events)
      .map(({ kind }) => kind)
      .join(' '),
  ).toBe('user tool approval tool approval tool text')
})

test('a version 3 database opens whole', async ({ world }) => {
  const stored = restore(world, 3)
  const [{ id, status }] = await world.json('list')
  expect(status).toBe('review')
  expect((await world.events(id)).slice(0, stored.length)).toEqual(
    stored.map(({ seq, at, type, body }) => ({ seq, at, type, ...JSON.parse(body) })),
  )
  expect(await world.json('cost', id)).toMatchObject([{ model: 'mock/scripted' }])
})

test.for(globSync('folder-*.tar.gz', { cwd: join(root, 'e2e/stored') }))(
  '%s opens whole, and its sessions go on',
  async (name, { world }) => {
    const stored = unpack(world, join(root, 'e2e/stored', name))
    // Only the scripted model's port is new.
    world.settings({})
    expect(stored.sessions.slice(0, 3).map(({ status }) => status)).toEqual([
      'review',
      'archived',
      'interrupted',
    ])
    expect(await survey(world)).toMatchObject(stored)

    const { client } = await world.api()
    for (const migrated of await client.sessions.list()) {
      const [created, ...events] = await world.events(migrated.id)
      const folded = events
        .filter(({ seq }) => seq <= migrated.seq)
        .reduce(reduceSession, openSession(migrated.id, created))
      expect(folded).toMatchObject(migrated)
    }

    const [reviewed, archived, interrupted, ...others] = stored.sessions
    const files = ({ worktree }) => world.git(worktree, 'status', '--short')
    await world.json('reject', reviewed.id)
    expect(files(reviewed)).toBe(' M a.txt')
    await world.json('restore', reviewed.id, reviewed.checkpoints[0].id)
    expect(files(reviewed)).toBe('')
    await world.json('unarchive', archived.id)
    await world.settled(archived.id)
    expect(read(archived.worktree, 'c.txt')).toBe('kept\n')
    await world.reply(interrupted.id, [create('d.txt', 'more\n')], { text: 'Go on' })
    expect(files(interrupted)).toBe('?? d.txt')
    expect((await world.sent(reviewed.id)).length).toBe(4)
    // Children first, since they follow their parents.
    for (const { id, changes } of others.toReversed()) {
      await world.reply(id, [create(`${id}.txt`, 'more\n')])
      expect(await world.json('changes', id)).toHaveLength(changes.length + 1)
      expect(await world.json('reject', id)).toEqual([])
    }
  },
)
