import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { create, held, run, say } from '../support/scripted-model.ts'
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

test('from the window, that model names the branch too, while the agent stages and commits', async ({
  world,
}) => {
  world.settings({ 'coppice.models': { 'mock/scripted': priced(3), 'mock/small': priced(1) } })
  const repository = world.repository()
  const naming = held(say('{"title": "Speed up orders", "branch": "Faster orders"}'))
  const committing = held(run('git commit -qm Mine && git branch --show-current'))
  world.model.script('</task>', [naming])
  const steps = [create('a', 'a\n'), run('git add a'), committing]
  const { id } = await world.session(repository, steps, { task: LONG, mayRenameBranch: true, detach: true })
  await committing.reached
  naming.release()
  await until('the name', async () => (await world.get(id)).branch === 'coppice/faster-orders')
  committing.release()
  await world.settled(id)
  expect((await world.events(id, 'tool.finished')).at(-1).result.output.trim()).toBe('coppice/faster-orders')
  expect(world.git(repository, 'branch', '--format=%(refname:short) %(subject)')).toBe(
    'coppice/faster-orders Mine\nmain Start',
  )
})

test('a branch is named at the start or later, and a session on it follows', async ({ world }) => {
  const repository = world.repository()
  world.model.script('Work', [run('touch a; git add a; git commit -qm A')])
  const { id, branch } = await world.json(
    'run',
    'Work',
    '--branch',
    'me/first',
    '--repo',
    repository,
    '--trust',
  )
  const child = await world.json('run', 'More', '--base', branch, '--repo', repository)
  expect(branch).toBe('me/first')
  for (const [name, code] of [
    ['main', 'branch-taken'],
    ['main/x', 'branch-taken'],
    [child.branch, 'branch-taken'],
    ['a..b', 'invalid-input'],
    ['a b', 'invalid-input'],
    ['', 'invalid-input'],
  ])
    expect((await world.attempt('rename', id, `--branch=${name}`)).json.error.code).toBe(code)
  const renamed = await world.json('rename', id, '--branch', 'second')
  expect([renamed.title, world.git(renamed.worktree, 'branch', '--show-current')]).toEqual(['Work', 'second'])
  expect((await world.json('show', child.id)).base).toBe('second')
  await world.json('archive', id)
  await world.json('rename', id, '--branch', 'third')
  await world.json('unarchive', id)
  await world.reply(id, [run('touch b; git add b; git commit -qm B')])
  expect(world.git(repository, 'log', '--format=%s', 'third')).toBe('B\nA\nStart')
})
