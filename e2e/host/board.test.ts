import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, held, say } from '../support/scripted-model.ts'
import { until, write } from '../support/world.ts'

const LONG = 'Please look into why the orders page takes so very long to load on a phone'
const priced = (input) => ({ price: { input, output: input } })

test("a cheaper model of the session's provider names a long task, while the turn goes on", async ({
  world,
}) => {
  world.settings({
    'coppice.models': { 'mock/scripted': priced(3), 'mock/small': priced(1), 'other/tiny': priced(0) },
  })
  const naming = held(say('{"title": "Speed up orders"}'))
  world.model.script('</task>', [naming])
  const session = await world.session(world.repository(), [say('Found it.')], { task: LONG })
  expect([session.status, session.branch]).toEqual(['review', 'coppice/orders-page-takes-so-very'])
  await naming.reached
  naming.release()
  await until('the title', async () => (await world.get(session.id)).title === 'Speed up orders')
  expect(world.model.requests.map(({ model }) => model).sort()).toEqual(['scripted', 'small'])
})

test("a model's title does not replace the user's", async ({ world }) => {
  world.settings({ 'coppice.models': { 'mock/scripted': priced(3), 'mock/small': priced(1) } })
  const naming = held(say('{"title": "Speed up orders"}'))
  world.model.script('</task>', [naming])
  const { id } = await world.session(world.repository(), [], { task: LONG })
  await world.json('rename', id, 'Mine')
  naming.release()
  await until('its answer', async () => (await world.events(id, 'model.exchanged')).length === 2)
  expect((await world.get(id)).title).toBe('Mine')
})

test('merged sessions are archived by the setting, unless they are pinned or have been edited since', async ({
  world,
}) => {
  const repository = world.repository()
  const sessions = []
  for (const name of ['pinned', 'edited', 'done']) {
    sessions.push(await world.session(repository, [create(name, 'a\n')]))
    await world.json('merge', sessions.at(-1).id)
  }
  await world.json('pin', sessions[0].id)
  write(sessions[1].worktree, { edited: 'mine\n' })
  const statuses = () => Promise.all(sessions.map(async ({ id }) => (await world.get(id)).status))
  expect((await statuses())[2]).toBe('merged')
  world.settings({ 'coppice.archiveMergedAfterDays': 0 })
  await until('the archive', async () => (await statuses())[2] === 'archived')
  expect(await statuses()).toEqual(['merged', 'review', 'archived'])
})

test('search ignores accents, and forks have titles of their own', async ({ world }) => {
  const { id } = await world.session(world.repository(), [say('It is in Zürich.')])
  expect(await world.json('search', 'zurich')).toMatchObject([
    { id, excerpt: expect.stringContaining('Zürich') },
  ])
  const [{ id: checkpoint }] = await world.json('checkpoints', id)
  const forks = [await world.json('fork', id, checkpoint), await world.json('fork', id, checkpoint)]
  expect(forks.map(({ title }) => title)).toEqual(['Task 1 (fork)', 'Task 1 (fork 2)'])
})

test("a server in the user's own terminal is offered for preview", async ({ world }) => {
  const { id, port } = await world.session(world.repository(), [])
  const { client } = await world.api()
  const { id: terminalId } = await client.terminals.openShell({ id })
  const text = `${process.execPath} -e "require('http').createServer().listen(${port})"\n`
  await client.terminals.write({ id, terminalId, text })
  for await (const { servers } of await client.host.watch())
    if (servers[id]) return expect(servers[id]).toEqual([port])
})

test("a failed automation run takes its retry's outcome", async ({ world }) => {
  const steps = [{ error: { message: 'Wrong key' }, status: 401 }]
  world.model.script('Tidy up', steps)
  await world.json('automate', 'tidy', 'Tidy up', '--daily', '03:00', '--repo', world.repository(), '--trust')
  const { client } = await world.api()
  await world.attempt('automations', 'run', 'tidy')
  const ended = (outcome) =>
    until(outcome, async () =>
      (await world.json('automations'))[0].runs.find((run) => run.outcome === outcome),
    )
  const { sessionId: id } = await ended('failed')
  steps[0] = create('a', 'a\n')
  await client.sessions.retry({ id })
  expect(await ended('changed')).not.toHaveProperty('problem')
})
