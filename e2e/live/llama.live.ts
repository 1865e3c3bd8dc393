// A real model through llama.cpp's server. It is a tiny one, since these are about the server.
import { afterAll, beforeAll, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { MODEL_KEY } from '../support/world.ts'
import { attempt, MODELS_OWN_FAULTS } from './attempt.ts'
import { startLlama } from './llama.ts'
import { startOllama } from './ollama.ts'

let model
let llama
beforeAll(async () => {
  const ollama = await startOllama()
  model = await ollama.add('HuggingFaceTB/SmolLM2-135M-Instruct').finally(ollama.stop)
  llama = await startLlama(model, '--ctx-size', '8192', '--predict', '600', '--api-key', MODEL_KEY)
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
  // The broken reply is asked for again, and by then the server is gone.
  expect((await world.settled(id)).problem.code).toBe('model-unreachable')
  expect(JSON.stringify(await world.events(id))).toContain('The reply broke off')
})
