import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure, history } from '../support/landing.ts'
import { acting, puppetSession, usePuppet } from '../support/puppet.ts'
import { call, create, edit, held, say, using } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const propose = (...tasks) => call('start_sessions', { title: 'The rest', tasks })
const childrenOf = async (world, id) => (await world.json('list')).filter(({ parent }) => parent === id)

async function splitList(world, repository, ...options) {
  write(world.home, { 'tasks.md': '1. Make the model\n2. Write the docs\n3. Extend the model\n' })
  return world.json('split', join(world.home, 'tasks.md'), '--repo', repository, '--trust', ...options)
}

test("independent tasks run at once, a later one starts from an earlier one's result, and they land in order", async ({
  world,
}) => {
  const repository = world.repository()
  const first = held(create('model.js', 'one\n'))
  world.model.script('Make the model', [first])
  world.model.script('Write the docs', [create('docs.md', 'Docs\n')])
  world.model.script('Extend the model', [edit('model.js', 'one', 'one and two')])
  const ids = (await splitList(world, repository, '--after', '3:1')).map(({ id }) => id)
  await world.settled(ids[1])
  await first.reached
  await world.stopHost()
  expect((await world.json('list')).map(({ status }) => status)).toEqual(['interrupted', 'review', 'queued'])
  first.release()
  await world.json('retry', ids[0])
  expect(read((await world.settled(ids[2])).worktree, 'model.js')).toBe('one and two\n')
  expect(await world.json('collisions')).toEqual([])
  await world.json('land', ...ids.toReversed(), '--method', 'squash')
  expect([history(world, repository), read(repository, 'model.js')]).toEqual([
    ['Extend the model', 'Write the docs', 'Make the model', 'Start'],
    'one and two\n',
  ])
})

test('a bad order starts nothing, and a task whose start has gone says so', async ({ world }) => {
  const repository = world.repository()
  await expect(splitList(world, repository, '--after', '1:2')).rejects.toThrow(
    'only come after an earlier one',
  )
  expect(await world.json('list')).toEqual([])
  world.model.script('Make the model', [{ error: { message: 'No' }, status: 401 }])
  const [first, second] = await splitList(world, repository, '--in-order')
  await world.settled(first.id)
  expect((await world.get(second.id)).status).toBe('queued')
  await world.json('archive', first.id)
  expect((await world.settled(second.id)).problem.code).toBe('start-gone')
  expect((await world.json('retry', second.id)).status).toBe('review')
})

test("an agent's split always asks, can be edited, and is bound by the agent's permissions and cap", async ({
  world,
}) => {
  world.settings({
    'coppice.models': { 'mock/scripted': { price: { input: 1000, output: 0 } } },
    'coppice.limits.sessionDollars': 10,
  })
  world.model.script('Mine', [
    using(edit('base.txt', 'base', 'more'), 5000, 0),
    using(say('Never said.'), 0, 0),
  ])
  const steps = [
    using(create('base.txt', 'base\n'), 6000, 0),
    using(propose({ task: 'Theirs' }), 0, 0),
    using(say('Started.'), 0, 0),
  ]
  const parent = await world.session(world.repository(), steps, { permissions: 'bypass' })
  expect([parent.approvals, await childrenOf(world, parent.id)]).toMatchObject([
    [{ request: { kind: 'split' } }],
    [],
  ])
  await expect(world.answer(parent.id, true, { input: { tasks: [] } })).rejects.toThrow('There is no task')
  await world.answer(parent.id, true, { input: { tasks: [{ task: 'Mine' }] } })
  const [{ id }] = await childrenOf(world, parent.id)
  const child = await world.settled(id)
  expect([read(child.worktree, 'base.txt'), child.permissions]).toEqual(['more\n', 'bypass'])
  expect(child.approvals[0].request.cause).toContain('those that share its cap have spent $11')

  expect(await failure(world, 'permissions', id, 'autopilot')).toMatchObject({
    message: expect.stringContaining('cannot have more permission'),
  })
  await world.json('permissions', parent.id, 'default')
  expect((await world.json('permissions', id)).level).toBe('default')
  await world.answer(id, true)
  await world.reply(parent.id, [call('start_sessions', {})])
  expect(world.model.results().at(-1)).toBe('Mine: finished, 1 file changed\n> Never said.')
})

test('an agent program has the same tool', async ({ world }) => {
  usePuppet(world, {}, '--mcp')
  const message = acting(({ execSync, servers, say: tell }) => {
    const { url, headers } = servers.find(({ name }) => name === 'coppice')
    const params = { name: 'start_sessions', arguments: { tasks: [{ task: 'Theirs' }] } }
    const input = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
    const flags = `-H 'authorization: ${headers[0].value}' -H 'content-type: application/json' -H 'accept: application/json, text/event-stream'`
    tell(JSON.parse(execSync(`curl -s ${flags} -d @- ${url}`, { input })).result.content[0].text)
  })
  const { id } = await puppetSession(world, world.repository(), message)
  expect((await world.answer(id, true)).answer).toContain('Started.')
  await until('its session', async () => (await childrenOf(world, id))[0]?.target === 'puppet')
})
