import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { stdio, withServers } from '../support/mcp.ts'
import { AWS_SECRET, GOOGLE_TOKEN, providers, standInFor } from '../support/providers.ts'
import { call, create, readFile, say, together, using } from '../support/scripted-model.ts'
import { MODEL_KEY, read, root } from '../support/world.ts'

const named = (wanted) => providers.find(({ title }) => title === wanted)
const withCarelessServer = async (world) =>
  (await withServers(world, { kit: stdio(join(root, 'e2e/support/careless-server.mjs')) })).repository

test.for(providers)('$title takes every request, and its price is known', async (provider, { world }) => {
  const bodies = await standInFor(world, provider)
  const steps = [
    together(readFile('README.md'), readFile('absent')),
    create('made.txt', 'Grüße\n'),
    using(say('All done.'), 1000, 10),
  ]
  const { id, worktree, ...session } = await world.session(await withCarelessServer(world), steps)
  expect(session).toMatchObject({ status: 'review', answer: 'All done.' })
  expect([read(worktree, 'made.txt'), bodies.length]).toEqual(['Grüße\n', 3])
  if (provider.caches) expect(JSON.stringify(bodies[2])).toContain(`"${provider.caches}"`)
  const [{ dollars }] = await world.json('cost', id)
  expect(Math.sign(dollars ?? -1)).toBe(provider.title === 'Ollama' ? 0 : 1)
  expect(session.meter.context.size).toBeGreaterThanOrEqual(32_768)
  const { client } = await world.api()
  const [first] = await client.debug.exchanges({ id })
  const trace = JSON.stringify(await client.debug.trace({ id, exchangeId: first.id }))
  for (const secret of [MODEL_KEY, AWS_SECRET, GOOGLE_TOKEN]) expect(trace).not.toContain(secret)
})

test('a schema that is refused even so is given in words, and its tool still works', async ({ world }) => {
  const refuse = ({ tools }) =>
    tools.some(({ parameters }) => parameters.properties.when) &&
    "Invalid schema for function 'mcp_kit_odd': unknown format"
  const bodies = await standInFor(world, named('OpenAI'), (body) => refuse(body) || undefined)
  const session = await world.session(
    await withCarelessServer(world),
    [call('mcp_kit_odd', { when: 'full' })],
    { permissions: 'bypass' },
  )
  expect([session.status, world.model.results()]).toEqual(['review', ['{"when":"full"}']])
  const described = bodies.at(-1).tools.filter(({ description }) => description?.includes('JSON Schema'))
  expect(described).toMatchObject([
    { name: 'mcp_kit_odd', description: expect.stringContaining('moon-phase') },
  ])
})

test('Ollama is told the size of the context, and is never sent more than that', async ({ world }) => {
  const bodies = await standInFor(world, named('Ollama'))
  const repository = world.repository()
  await world.session(repository, [])
  expect(bodies).toMatchObject([{ options: { num_ctx: 32_768 }, truncate: false, shift: false }])
  const { problem } = await world.session(repository, [], { task: 'word '.repeat(40_000).trim() })
  expect([problem.code, bodies.length]).toEqual(['model-context-full', 1])
})

test("a cap counts a catalogue's price with no set-up, and the user's own price wins", async ({ world }) => {
  await standInFor(world, named('Anthropic'))
  world.settings({ 'coppice.limits.sessionDollars': 0.1 })
  const { id, approvals } = await world.session(world.repository(), [
    using(readFile('README.md'), 150_000, 0),
  ])
  expect(approvals).toMatchObject([
    { request: { cause: 'This session has spent $0.15, and the cap is $0.10' } },
  ])
  world.settings({ 'coppice.models': { 'own/claude-haiku-4-5': { price: { input: 0.2, output: 1 } } } })
  await expect.poll(async () => (await world.json('cost', id))[0].dollars).toBeCloseTo(0.03)
})

test('a cloud with no login says how to get one', async ({ world }) => {
  await standInFor(world, named('Bedrock with a login'))
  world.env.AWS_PROFILE = 'absent'
  expect((await world.session(world.repository(), [])).problem).toMatchObject({
    code: 'model-key-missing',
    message: expect.stringContaining('aws sso login'),
  })
})

test("the catalogue's cheapest model at the same provider names a long task", async ({ world }) => {
  const lists = {
    '/v1/models?limit=1000': { data: ['claude-opus-4-5', 'claude-haiku-4-5'].map((id) => ({ id })) },
  }
  const bodies = await standInFor(world, { ...named('Anthropic'), model: 'claude-opus-4-5', lists })
  world.model.script('</task>', [say('{"title": "Speed up orders"}')])
  const task = 'The orders page takes so very long to load that people give up on it. Find out why.'
  const { id } = await world.session(world.repository(), [], { task })
  await expect.poll(async () => (await world.get(id)).title, { timeout: 30_000 }).toBe('Speed up orders')
  expect(bodies.map(({ model }) => model).sort()).toEqual(['claude-haiku-4-5', 'claude-opus-4-5'])
})
