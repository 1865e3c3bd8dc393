// A real model through llama.cpp's server. The assertions are on Coppice; how well the model did is only reported.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { afterAll, beforeAll, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { MODEL_KEY } from '../support/world.ts'
import { findModel, startLlama } from './llama.ts'

let model
let llama
beforeAll(async () => {
  model = await findModel()
  llama = await startLlama(model, '--ctx-size', '8192', '--predict', '600', '--api-key', MODEL_KEY)
  console.log(`Model: ${model.name}`)
})
afterAll(() => llama?.stop())

/** With no default model set, Coppice takes the one that the server lists. */
function connectTo(world, { url }) {
  world.settings({
    'coppice.providers': {
      llama: { kind: 'openai-compatible', baseUrl: `${url}/v1`, apiKeyEnv: 'MODEL_KEY' },
    },
    'coppice.defaultModel': undefined,
    'coppice.limits.stepsPerTurn': 6,
  })
}

/** Runs a task to its end, denying whatever it asks, and prints what happened. */
async function attempt(world, task) {
  const repository = world.repository({ 'README.md': '# Orchard\n\nThe orchard grows plums.\n' })
  const { client } = await world.api()
  const { id } = await world.json('run', task, '--repo', repository, '--trust', '--detach')
  const events = []
  for await (const batch of await client.sessions.events({ id, after: 0 })) {
    events.push(...batch)
    for (const { type } of batch)
      if (type === 'approval.requested') await client.sessions.answer({ id, allow: false })
    if (batch.some(({ type }) => type === 'turn.ended')) break
  }
  const session = await world.get(id)
  const ofType = (type) => events.filter((event) => event.type === type)
  const calls = ofType('tool.started').map(({ name, summary }, index) => ({
    name,
    subject: summary.subject,
    ...ofType('tool.finished')[index]?.result,
  }))
  const lines = calls.map(
    ({ name, subject, ok, output }) =>
      `  ${ok ? 'ok ' : 'bad'} ${name} ${JSON.stringify(subject)}: ${JSON.stringify(output?.slice(0, 80))}`,
  )
  console.log(
    [task, ...lines, `  ${session.status}: ${session.problem?.message ?? session.answer}`].join('\n'),
  )
  return { session, calls, ofType }
}

/** A small model may ramble up to the limit or say nothing. Any other failure is Coppice's. */
const MODELS_OWN_FAULTS = [undefined, 'model-reply-cut', 'model-reply-empty']

test('an answer streams, and what streamed is what was stored', async ({ world }) => {
  connectTo(world, llama)
  const { session, ofType } = await attempt(world, 'What is the capital of France?')
  const stored = ofType('model.replied').flatMap(({ parts }) => parts.filter(({ type }) => type === 'text'))
  expect(MODELS_OWN_FAULTS).toContain(session.problem?.code)
  expect(stored.length).toBeGreaterThan(0)
  expect(
    ofType('text.streamed')
      .map(({ text }) => text)
      .join(''),
  ).toBe(stored.map(({ text }) => text).join(''))
  expect(session.usage.inputTokens).toBeGreaterThan(500)
})

test('a task runs to an end, with every call answered', async ({ world }) => {
  connectTo(world, llama)
  const { session, calls } = await attempt(
    world,
    'Create a file named hello.txt that contains the word hello.',
  )
  console.log(`  hello.txt ${existsSync(join(session.worktree, 'hello.txt')) ? 'was' : 'was not'} made.`)
  expect(MODELS_OWN_FAULTS).toContain(session.problem?.code)
  expect(calls.filter(({ ok }) => ok === undefined)).toEqual([])
})

/** The server's grammar allows any text before a call, so a model this small must first be shown one. */
function demonstration(name) {
  const examples = {
    read_file: (word) => [`Read ${word}.md`, { filePath: `${word}.md` }],
    create_file: (word) => [
      `Create ${word}.txt containing ${word}`,
      { filePath: `${word}.txt`, content: word },
    ],
    run_in_terminal: (word) => [`Run echo ${word}`, { command: `echo ${word}` }],
  }[name]
  const shown = ['one', 'two', 'three'].flatMap((id) => [
    { role: 'user', content: examples(id)[0] },
    {
      role: 'assistant',
      tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(examples(id)[1]) } }],
    },
  ])
  return [...shown, { role: 'user', content: examples(name === 'read_file' ? 'README' : 'hello')[0] }]
}

test("made to call tools, the model's own calls pass the gate and the server takes their results", async ({
  world,
}) => {
  // A model too small to choose a tool can still fill one in, under the server's grammar for its schema.
  const forced = ['read_file', 'create_file', 'run_in_terminal']
  const relay = await serve(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined
    const name = body && forced.shift()
    if (name)
      Object.assign(body, {
        tool_choice: 'required',
        messages: [...body.messages, ...demonstration(name)],
        parallel_tool_calls: false,
        tools: body.tools.filter((tool) => tool.function.name === name),
      })
    const reply = await fetch(llama.url + request.url, {
      method: request.method,
      headers: { authorization: request.headers.authorization },
      body: body && JSON.stringify(body),
    })
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') })
    for await (const chunk of reply.body) response.write(chunk)
    response.end()
  })
  world.onDispose(relay.close)
  connectTo(world, relay)
  const { session, calls } = await attempt(
    world,
    'Read README.md, create hello.txt with the word hello, then run the command ls.',
  )
  expect(MODELS_OWN_FAULTS).toContain(session.problem?.code)
  expect(calls.slice(0, 3).map(({ name }) => name)).toEqual(['read_file', 'create_file', 'run_in_terminal'])
})

test('a wrong key is named', async ({ world }) => {
  world.env.MODEL_KEY = 'dummy-wrong-key'
  connectTo(world, llama)
  const { json: outcome } = await world.attempt(
    'run',
    'Hello',
    '--repo',
    world.repository(),
    '--trust',
    '--model',
    'llama/any',
  )
  expect(outcome.error.code).toBe('model-key-rejected')
})

test('a context that is too small is named', async ({ world }) => {
  const cramped = await startLlama(model, '--ctx-size', '512')
  world.onDispose(cramped.stop)
  connectTo(world, cramped)
  expect((await attempt(world, 'Hello')).session.problem.code).toBe('model-context-full')
})

test('a server killed mid-reply is named', async ({ world }) => {
  const doomed = await startLlama(model, '--ctx-size', '8192', '--ignore-eos')
  world.onDispose(doomed.stop)
  connectTo(world, doomed)
  const { id } = await world.json(
    'run',
    'Tell a long story.',
    '--repo',
    world.repository(),
    '--trust',
    '--detach',
  )
  for await (const batch of await (await world.api()).client.sessions.events({ id, after: 0 })) {
    if (batch.some(({ type }) => type.endsWith('.streamed'))) break
  }
  await doomed.stop()
  expect((await world.settled(id)).problem.code).toBe('model-stream-broken')
})
