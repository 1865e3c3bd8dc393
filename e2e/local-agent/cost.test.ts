import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { delegate, readFile, say, together, using } from '../support/scripted-model.ts'
import { connectThroughRelay, wires } from '../support/wires.ts'
import { MODEL_KEY, until } from '../support/world.ts'

/** Each costs a dollar. */
const step = using(readFile('README.md'), 500, 250)
const priced = { 'coppice.models': { 'mock/scripted': { price: { input: 1000, output: 2000 } } } }

test('tokens and cache hits are counted, and a price that is set later applies to them', async ({
  world,
}) => {
  const relay = await connectThroughRelay(world, wires[3])
  const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 800 } }
  const chunk = { choices: [{ delta: { content: 'Hi' }, finish_reason: 'stop' }], usage }
  const stream = `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`
  relay.answer = (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream)
  const repository = world.repository()
  const { id } = await world.session(repository, [])
  await world.reply(id, [])
  const used = { model: 'mock/scripted', inputTokens: 2000, cacheReadTokens: 1600, outputTokens: 200 }
  expect(await world.json('cost', id)).toEqual([{ ...used, dollars: null }])
  expect((await world.cli('cost', id)).stdout).toContain('cost unknown')
  const { client } = await world.api()
  await client.models.setProfile({
    model: used.model,
    profile: { price: { input: 1000, output: 5000, cacheRead: 125 } },
  })
  expect(await world.json('cost', id)).toEqual([{ ...used, dollars: 1.6 }])
  const [first] = await client.debug.exchanges({ id })
  expect((await client.debug.trace({ id, exchangeId: first.id })).response).toMatchObject({
    status: 200,
    body: stream,
  })

  await world.session(repository, [])
  await world.json('delete', id, '--force')
  expect(await world.json('cost')).toMatchObject([{ inputTokens: 3000, dollars: 2.4 }])
})

test("a session's cap pauses it and its subagents, under Autopilot too, until the user allows more", async ({
  world,
}) => {
  world.settings({ ...priced, 'coppice.limits.sessionDollars': 2 })
  world.model.script('Help', Array(9).fill(step))
  const { id, approvals } = await world.session(
    world.repository(),
    [step, using(together(delegate('Help'), delegate('Help')), 500, 250)],
    { permissions: 'autopilot' },
  )
  expect(approvals.map(({ request }) => request.cause)).toEqual([
    'This session has spent $2.00, and the cap is $2.00',
  ])
  expect(world.model.requests).toHaveLength(2)
  await world.answer(id, true)
  await until('the next pause', async () => (await world.events(id, 'approval.requested')).length === 2)
  expect(await world.answer(id, false)).toMatchObject({ status: 'review', approvals: [] })
  expect([4, 5]).toContain(world.model.requests.length)
})

test("the day's cap counts every session, and raising it lets them go on", async ({ world }) => {
  world.settings({ ...priced, 'coppice.limits.dailyDollars': 1.5 })
  const repository = world.repository()
  await world.session(repository, [using(say('One'), 500, 250)])
  const { id, status } = await world.session(repository, [step, say('Two')])
  expect([status, world.model.requests.length]).toEqual(['needs-input', 2])
  await (await world.api()).client.settings.set({ key: 'coppice.limits.dailyDollars', value: 10 })
  await until('the answer', async () => (await world.settled(id)).answer === 'Two')
  const asked = world.model.requests.length
  const { approvals } = await world.reply(id, [], { model: 'mock/unpriced' })
  expect([approvals[0].request.cause, world.model.requests.length]).toEqual([
    'mock/unpriced has no price, so the spending cap cannot count it',
    asked,
  ])
  await world.answer(id, true)
  expect(await world.reply(id, [])).toMatchObject({ status: 'review', approvals: [] })
})

test('every request is kept exactly as it was sent, failed ones too, with secrets masked', async ({
  world,
}) => {
  const { id } = await world.session(
    world.repository({ a: 'Grüße 🌳' }),
    [readFile('a'), readFile('a'), { status: 400, error: { message: `Bad ${MODEL_KEY}` } }],
    { task: `Use ${MODEL_KEY}` },
  )
  const { client } = await world.api()
  const exchanges = await client.debug.exchanges({ id })
  const traces = await Promise.all(exchanges.map((one) => client.debug.trace({ id, exchangeId: one.id })))
  expect(exchanges.map(({ status }) => status)).toEqual([200, 200, 400])
  expect(traces.map(({ request }) => request.body).join('')).toBe(
    world.model.raw().replaceAll(MODEL_KEY, '[secret]'),
  )
  expect(JSON.stringify(traces)).not.toContain(MODEL_KEY)
  await expect(client.debug.trace({ id, exchangeId: '../../x' })).rejects.toThrow('no request')
})
