import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { call, readFile, remember, say, todos, together } from '../support/scripted-model.ts'
import { connectThroughRelay, wires } from '../support/wires.ts'

const CONTEXT = 10_000
const overflow = { status: 400, error: { message: 'This exceeds the maximum context length.' } }
const files = { 'AGENTS.md': 'Use tabs.', long: 'A line of the long file.\n'.repeat(60) }

function expectPaired({ messages }) {
  const ids = messages.flatMap(({ role, tool_calls = [], tool_call_id }) =>
    role === 'tool' ? `result ${tool_call_id}` : ['message', ...tool_calls.map(({ id }) => `call ${id}`)],
  )
  const expected = messages.flatMap(({ role, tool_calls = [] }) =>
    role === 'tool'
      ? []
      : ['message', ...['call', 'result'].flatMap((side) => tool_calls.map(({ id }) => `${side} ${id}`))],
  )
  expect(ids).toEqual(expected)
}

test('300 steps in a small context: it compacts again and again, loses no result, and keeps the task, plan and todos', async ({
  world,
}) => {
  world.settings({
    'coppice.models': { 'mock/scripted': { contextTokens: CONTEXT } },
    'coppice.limits.stepsPerTurn': 1000,
  })
  const work = Array.from({ length: 298 }, (_, index) =>
    index % 3 ? readFile('long') : together(call('list_dir', {}), readFile('long')),
  )
  world.model.play([
    remember('/memories/session/plan.md', 'The grand plan'),
    todos({ 'Count walruses': 'in-progress' }),
    ...work,
    say('Finished.'),
  ])
  const { client } = await world.api()
  const { id } = await world.session(world.repository(files), [], { task: 'The long haul', detach: true })
  for await (const events of await client.sessions.events({ id, after: 0 }))
    if (events.some(({ type }) => type === 'turn.ended')) break
  const { answer, meter } = await world.settled(id)
  const { requests } = world.model
  expect([answer, requests.length]).toEqual(['Finished.', 301])
  const summaries = await world.events(id, 'conversation.compacted')
  expect(summaries.length).toBeGreaterThan(10)
  expect(summaries.length).toBeLessThan(100)
  for (const request of requests) expectPaired(request)
  for (const { messages } of requests.slice(2))
    expect(JSON.stringify(messages)).toMatch(/Use tabs.*The long haul.*The grand plan.*Count walruses/)
  expect(JSON.stringify(requests)).not.toContain('was interrupted')
  const counted = (await client.debug.exchanges({ id })).map(({ usage }) => usage.inputTokens)
  expect(
    Math.max(
      ...counted,
      ...requests.map(({ messages, tools }) => JSON.stringify([messages, tools]).length / 4),
    ),
  ).toBeLessThan(CONTEXT)
  expect([meter.context.size, Object.keys(meter.context.parts)]).toEqual([
    CONTEXT,
    ['instructions', 'memory', 'tools', 'summary', 'messages', 'results'],
  ])
}, 300_000)

test('an overflow error is answered with a summary, and one that no summary can fix fails', async ({
  world,
}) => {
  world.model.play([...Array(4).fill(readFile('long')), overflow, say('Through.')])
  const { id, answer } = await world.session(world.repository(files), [])
  expect([answer, world.model.said('user')[0]]).toEqual([
    'Through.',
    expect.stringMatching(/Task 1.*<summary>\nAside/s),
  ])
  expect(world.model.results().length).toBeLessThan(4)
  world.model.play(Array(9).fill(overflow))
  expect((await world.reply(id, [])).problem.code).toBe('model-context-full')
})

test('/compact summarizes at once, a fork keeps the summary, and a restore undoes it', async ({ world }) => {
  const { id } = await world.session(world.repository(files), [readFile('long'), say('It is long.')])
  await world.reply(id, [], { text: '/compact the walruses' })
  expect(world.model.said('user')[0]).toMatch(
    /Task 1.*A line of the long file.*It is long.*kept: the walruses/s,
  )
  await world.reply(id, [say('Second answer')], { text: 'Second' })
  await world.reply(id, [], { text: 'Third' })
  const [, compacting, , third] = await world.events(id, 'message.sent')
  const fork = await world.json('fork', id, third.checkpointId)
  await world.reply(fork.id, [], { text: 'Forked' })
  expect([world.model.said('user'), world.model.said('assistant')]).toEqual([
    [expect.stringContaining('<summary>'), 'Second', expect.stringContaining('Forked')],
    ['Second answer'],
  ])

  await world.json('restore', id, compacting.checkpointId)
  await world.reply(id, [])
  expect([world.model.said('user')[0], world.model.said('assistant').at(-1)]).toEqual([
    'Task 1',
    'It is long.',
  ])
})

test('a conversation far past a context of unknown size is summarized from as much as fits', async ({
  world,
}) => {
  const { id } = await world.session(world.repository(files), Array(60).fill(readFile('long')))
  const relay = await connectThroughRelay(world, wires[3])
  relay.answer = (request, response) =>
    request.headers['content-length'] > 30_000 && response.writeHead(400).end(JSON.stringify(overflow))
  await world.stopHost()
  expect((await world.reply(id, [say('Through.')])).answer).toBe('Through.')
  const refused = (await world.events(id, 'model.exchanged')).filter(({ exchange }) => exchange.failed)
  expect(refused.map(({ exchange }) => exchange.purpose)).toContain('summary')
})

test('what the model has yet to read is shortened, and never summarized away', async ({ world }) => {
  const huge = (name) => `Start of ${name}\n${'A line of a huge file.\n'.repeat(1700)}End of ${name}\n`
  const names = ['a', 'b', 'c']
  const relay = await connectThroughRelay(world, wires[3])
  relay.answer = (request, response) =>
    request.headers['content-length'] > 45_000 && response.writeHead(400).end(JSON.stringify(overflow))
  world.model.play([together(...names.map(readFile)), say('Read.')])
  const { answer } = await world.session(
    world.repository(Object.fromEntries(names.map((name) => [name, huge(name)]))),
    [],
    { task: 'See #file:a' },
  )
  expect([answer, world.model.requests[0].messages[1].content]).toEqual([
    'Read.',
    expect.stringMatching(/Start of a.*left out.*End of a.*See #file:a$/s),
  ])
  expect(world.model.results()).toEqual(names.map((name) => expect.stringContaining(`Start of ${name}`)))
})

test('a gateway that took too long is tried again, with nothing summarized', async ({ world }) => {
  world.model.play([
    readFile('long'),
    readFile('long'),
    { status: 504, error: { message: 'The request took too long' } },
    say('Through.'),
  ])
  const { id, answer } = await world.session(world.repository(files), [])
  expect([answer, await world.events(id, 'conversation.compacted')]).toEqual(['Through.', []])
})
