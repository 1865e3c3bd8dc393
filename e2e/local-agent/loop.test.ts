import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { PIXEL } from '../support/puppet.ts'
import {
  askUser,
  create,
  edit,
  held,
  readFile,
  run,
  say,
  todos,
  together,
  toolNames,
} from '../support/scripted-model.ts'
import { connectThroughRelay, wires } from '../support/wires.ts'
import { until, write } from '../support/world.ts'

const failure = (status, more) => ({ status, error: { message: 'No luck' }, ...more })
const modelsAsked = (world) => world.model.requests.splice(0).map(({ model }) => model)

test("the system prompt sets out the method and holds the repository's instructions", async ({ world }) => {
  const repository = world.repository({
    'AGENTS.md': '\ufeffUse tabs.\r\nAlways.\r\n',
    '.github/copilot-instructions.md': 'Be terse.',
    'CLAUDE.md': Buffer.from('\ufeffWide.', 'utf16le'),
  })
  const { id } = await world.session(repository, [])
  expect(world.model.said('system')[0]).toMatch(
    /Understand first.*Then act.*Then validate.*Be terse.*>\nUse tabs.\nAlways.\n</s,
  )
  const [{ references }] = await world.events(id, 'context.attached')
  expect(references).toEqual([
    { label: '.github/copilot-instructions.md' },
    { label: 'AGENTS.md' },
    { label: 'CLAUDE.md', failed: true, text: expect.stringContaining('UTF-16') },
  ])

  write(world.home, { secret: 'The secret.' })
  await world.reply(id, [run(`ln -sf ${join(world.home, 'secret')} CLAUDE.local.md`)])
  await world.reply(id, [])
  expect(world.model.heard()).not.toContain('The secret.')
})

test('reads run at once and come back in order, and a write waits its turn', async ({ world }) => {
  write(world.home, { 'notes/first': 'First', 'notes/second': 'Second' })
  const outside = ['first', 'second'].map((name) => readFile(join(world.home, 'notes', name)))
  const { id } = await world.session(world.repository(), [
    together(...outside, create('a', 'Third'), readFile('a')),
  ])
  const { approvals } = await until('both to ask', async () => {
    const session = await world.get(id)
    return session.approvals.length === 2 && session
  })
  await world.answer(id, true, {
    approvalId: approvals.find(({ request }) => request.path.endsWith('second')).id,
  })
  await until(
    'the second to finish first',
    async () => (await world.events(id, 'tool.finished')).length === 1,
  )
  expect(await world.events(id, 'tool.started')).toHaveLength(2)
  await world.answer(id, true)
  expect(world.model.results()).toEqual(['1\tFirst', '1\tSecond', 'Created a.', '1\tThird'])
})

test('the todo list is the progress', async ({ world }) => {
  const session = await world.session(world.repository(), [
    todos({ Read: 'completed', Write: 'in-progress', Test: 'not-started' }),
  ])
  expect([session.planProgress, world.model.results()]).toEqual([{ done: 1, of: 3 }, ['1 of 3 done.']])
})

test('a message that steers comes at the next step, and one that queues after the turn', async ({
  world,
}) => {
  const step = held(readFile('README.md'))
  const { id } = await world.session(world.repository(), [step], { task: 'Begin', detach: true })
  const { client } = await world.api()
  await step.reached
  await client.sessions.send({ id, text: 'Later' })
  await world.json('send', id, 'Now', '--steer', '--detach')
  const { queue } = (await client.sessions.send({ id, text: 'Also now' })).chat
  await client.sessions.steer({ id, messageId: queue.at(-1).id })
  step.release()
  await world.settled(id)
  expect(
    world.model.requests.map(({ messages }) =>
      messages.slice(1).map(({ role, content }) => (role === 'user' ? content : role)),
    ),
  ).toEqual([
    ['Begin'],
    ['Begin', 'assistant', 'tool', 'Now', 'Also now'],
    ['Begin', 'assistant', 'tool', 'Now', 'Also now', 'assistant', 'Later'],
  ])
})

test('the same failing call pauses the session, unless something changed in between', async ({ world }) => {
  const [failing, missing] = [run('false'), readFile('nothing')]
  const steps = [
    failing,
    failing,
    edit('README.md', 'Project', 'Fixed'),
    failing,
    missing,
    missing,
    missing,
    missing,
    missing,
    missing,
  ]
  const { id, approvals } = await world.session(world.repository(), steps, { permissions: 'autopilot' })
  expect([approvals[0].request.cause, world.model.requests.length]).toEqual([
    expect.stringContaining('read_file has failed 3 times'),
    7,
  ])
  await world.answer(id, true, 'Look elsewhere')
  expect(world.model.heard()).toContain('Look elsewhere')
  expect([(await world.answer(id, false)).status, world.model.requests.length]).toEqual(['review', 10])
})

test('a retry waits as long as it is asked to, and a long wait gives up its place', async ({ world }) => {
  const arrivals = []
  const limited = () => (arrivals.push(Date.now()) === 1 ? failure(429, { retryAfter: 2 }) : say('Through'))
  const { id, answer } = await world.session(world.repository(), [limited])
  expect([answer, arrivals[1] - arrivals[0] >= 2000]).toEqual(['Through', true])
  const { client } = await world.api()
  world.model.script('Again', [failure(429, { retryAfter: 3600 })])
  await client.sessions.send({ id, text: 'Again' })
  const { until: end } = await until('the wait', async () => (await world.get(id)).postponed)
  expect(Math.round((end - Date.now()) / 600_000)).toBe(6)
})

test('an account with no credit is not tried again', async ({ world }) => {
  const { status } = await world.session(world.repository(), [
    { status: 429, error: { message: 'Quota', code: 'insufficient_quota' } },
  ])
  expect([status, world.model.requests.length]).toEqual(['failed', 1])
})

test('Auto uses the first model, the cheapest for light work, and the next when one fails or is too small', async ({
  world,
}) => {
  const price = (input) => ({ input, output: input })
  world.settings({
    'coppice.models': {
      'mock/barred': { auto: false, price: price(0) },
      'mock/strong': { price: price(5) },
      'mock/cheap': { price: price(1), contextTokens: 8000 },
      'mock/middle': { price: price(2) },
    },
  })
  const { id } = await world.session(world.repository(), [], { model: 'auto' })
  await world.reply(id, [], { agent: 'Ask' })
  await world.reply(id, [], { text: 'long '.repeat(8000) })
  expect(modelsAsked(world)).toEqual(['strong', 'cheap', 'middle'])
  const session = await world.reply(
    id,
    [({ model }) => (model === 'strong' ? failure(401) : readFile('README.md'))],
    { agent: 'Agent' },
  )
  expect([modelsAsked(world), session.status, session.picked]).toEqual([
    ['strong', 'middle', 'middle'],
    'review',
    'mock/middle',
  ])
  expect((await world.events(id, 'model.picked')).at(-1).reason).toBe('strong failed')
  await world.reply(id, [failure(401)])
  expect([modelsAsked(world), (await world.settled(id)).problem.code]).toEqual([
    ['middle', 'scripted', 'cheap', 'strong'],
    'model-key-rejected',
  ])
})

test('when every model fails, Auto goes back to the one that can be tried first', async ({ world }) => {
  world.settings({ 'coppice.models': { 'mock/limited': {} } })
  world.model.play([failure(429, { retryAfter: 40 }), failure(500), readFile('README.md')])
  await world.session(world.repository(), [], { model: 'auto' })
  expect(modelsAsked(world)).toEqual(['limited', 'scripted', 'scripted', 'scripted'])
})

test('each queued message keeps its own agent, and its model waits for it', async ({ world }) => {
  const step = held(readFile('README.md'))
  const { id } = await world.session(world.repository(), [step], { detach: true })
  const { client } = await world.api()
  await step.reached
  await client.sessions.send({ id, text: 'Add tests', model: 'mock/other' })
  const { queue } = (await client.sessions.send({ id, text: '/ask First' })).chat
  await client.sessions.send({ id, text: '/ask Second' })
  await client.sessions.withdraw({ id, messageId: queue.at(-1).id })
  step.release()
  await world.settled(id)
  expect(
    world.model.requests.map((request) => [request.model, toolNames(request).includes('create_file')]),
  ).toEqual([
    ['scripted', true],
    ['scripted', true],
    ['other', true],
    ['other', false],
  ])
})

test("a command is no answer to a question, and an answer's image and mentions reach the model", async ({
  world,
}) => {
  const { id } = await world.session(world.repository(), [askUser('Which?')])
  const { client } = await world.api()
  expect((await client.sessions.send({ id, text: '/compact' })).chat.approvals).toHaveLength(1)
  await client.sessions.send({ id, text: 'Like #file:README.md', images: [PIXEL] })
  await world.settled(id)
  expect(JSON.stringify((await world.sent(id))[1])).toMatch(/The user answered: Like.*image_url.*# Project/)
})

const efforts = {
  anthropic: ['claude-sonnet-4-5', { thinking: { type: 'enabled' } }],
  openai: [
    'gpt-5',
    { reasoning: { effort: 'high' }, store: false, include: ['reasoning.encrypted_content'] },
  ],
  google: [
    'gemini-3-pro-preview',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'high', includeThoughts: true } } },
  ],
  'openai-compatible': ['qwen3', { reasoning_effort: 'high' }],
}

describe.for(wires)('$kind', (wire) => {
  test('effort and images are sent, reasoning is shown, and each request begins with the one before', async ({
    world,
  }) => {
    await connectThroughRelay(world, wire)
    const [model, expected] = efforts[wire.kind]
    const steps = [{ ...readFile('README.md'), reasoning: 'Let me look' }, create('a', 'a'), run('true')]
    const { id, status } = await world.session(world.repository(), steps, {
      model: `mock/${model}`,
      effort: 'high',
      images: [PIXEL],
    })
    expect(status).toBe('review')
    expect((await world.events(id, 'reasoning.streamed')).map(({ text }) => text).join('')).toBe(
      'Let me look',
    )
    await world.reply(id, [], { model: 'mock/another', effort: 'default' })
    const bodies = await world.sent(id)
    const switched = JSON.stringify(bodies.pop())
    expect(bodies[0]).toMatchObject(expected)
    expect(JSON.stringify(bodies[0])).toContain(PIXEL.data)
    expect(switched).not.toMatch(/Let me look|"high"|budget_tokens/)

    const plain = (value) =>
      JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner))
    const parts = bodies.map(({ messages, input, contents, ...rest }) => [
      plain(rest),
      plain(messages ?? input ?? contents).slice(0, -1),
    ])
    for (const [index, [rest, conversation]] of parts.slice(1).entries()) {
      expect(rest).toBe(parts[index][0])
      expect(conversation.slice(0, parts[index][1].length)).toBe(parts[index][1])
    }
    if (wire.kind === 'openai') expect(bodies[0].prompt_cache_key).toBe(id)
    if (wire.kind !== 'anthropic') return
    const { system, messages } = bodies[1]
    expect(messages[1].content[0]).toMatchObject({
      type: 'thinking',
      thinking: 'Let me look',
      signature: expect.any(String),
    })
    expect(
      [system[0], ...messages.map(({ content }) => content.at(-1))].map((block) => block.cache_control?.type),
    ).toEqual(['ephemeral', 'ephemeral', undefined, 'ephemeral'])
  })
})
