import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { call, create, toolNames } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { write } from '../support/world.ts'

const search = (query) => call('semantic_search', { query })
const pathsIn = (result) => [...result.matchAll(/^\[(.+):\d+-\d+\]$/gm)].map(([, path]) => path)
const json = (response, value) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value))
const code = {
  'src/backoff.js': 'export function retryDelay(attempt) {\n  return 2 ** attempt\n}\n',
  'src/cart.js': 'export const addToCart = (item) => cart.push(item)\n',
  'notes.md': 'There may be a delay.\n',
  'package-lock.json': '{"retry": "delay"}',
  '.env': 'RETRY_DELAY=hidden',
  'production.env': 'RETRY_DELAY=hidden in production',
  'credentials.json': '{"retry delay": "hidden"}',
  'SERVER.PEM': 'hidden retry delay',
  'private/plan.txt': 'retry delay hidden',
  'logo.bin': 'retry delay\0',
}
const denyPrivate = { [FILE_SYSTEM]: { denyRead: ['./private'] } }

test('mentions and implicit context go ahead of the message, and are its references', async ({ world }) => {
  world.settings(denyPrivate)
  const { id, worktree, repositoryId } = await world.session(world.repository(code), [
    create('new file.txt', 'one\ntwo\nthree\n'),
  ])
  write(worktree, { 'private/plan.txt': 'still hidden' })
  const { client } = await world.api()
  const completed = async (query) =>
    (await client.agents.complete({ repositoryId, id, query })).map(({ kind, name }) => `${kind} ${name}`)
  expect([await completed('new'), await completed('folder:'), await completed('runsub')]).toEqual([
    ['file new file.txt'],
    ['folder src'],
    ['tool runSubagent'],
  ])

  const text =
    'Retrying delays? #codebase #file:"new file.txt":2-3 #folder:src #changes #file:private/plan.txt #web #runSubagent #12'
  await world.reply(id, [], { text, attachments: [{ kind: 'git' }, { kind: 'open', path: 'notes.md' }] })
  const { references } = (await world.events(id, 'context.attached')).at(-1)
  expect(references.map(({ label, text: given, failed }) => [label, given, failed])).toEqual([
    [
      'Git state',
      expect.stringMatching(/^On coppice\/task-1 at \w{10}. Since main:\nAdded new file.txt$/),
      undefined,
    ],
    ['notes.md is open', expect.stringContaining('notes.md open'), undefined],
    ['#codebase', expect.stringMatching(/^\[src\/backoff.js:1-3\]/), undefined],
    ['new file.txt:2-3', '2\ttwo\n3\tthree', undefined],
    ['src/', 'backoff.js\ncart.js', undefined],
    ['#changes', expect.stringContaining('+three'), undefined],
    ['private/plan.txt', expect.stringContaining('denyRead'), true],
    ['#web', expect.stringContaining('No web search provider'), true],
    ['#runSubagent', expect.stringContaining('runSubagent'), undefined],
  ])
  const heard = world.model.said('user').at(-1)
  for (const reference of references) expect(heard).toContain(reference.text)
  expect([heard.endsWith(text), references.some((one) => one.text.includes('hidden'))]).toEqual([true, false])
  expect(toolNames(world.model.requests.at(-1))).not.toContain('web_search')
})

test('a mentioned page needs the approvals that a fetch does', async ({ world }) => {
  const site = await serve((_, response) =>
    response.writeHead(200, { 'content-type': 'text/plain' }).end('The page'),
  )
  world.onDispose(site.close)
  const { id, approvals } = await world.session(world.repository(), [], { task: `Read #${site.url}/doc` })
  expect(approvals[0].request).toEqual({ kind: 'url', url: `${site.url}/doc` })
  expect((await world.answer(id, true)).approvals[0].request.content).toBe('The page')
  await world.answer(id, true)
  expect(world.model.said('user')[0]).toContain('The page')
})

describe('the codebase index', () => {
  test('ranks, leaves out what is generated or closed, and is shared by blob', async ({ world }) => {
    world.settings(denyPrivate)
    const repository = world.repository(code)
    const { repositoryId } = await world.session(repository, [
      search('How is the retry delayed?'),
      create('src/cart.js', 'walrus\n'),
      search('walrus cart'),
      search('"*) NEAR'),
    ])
    expect(world.model.results().map(pathsIn)).toEqual([
      ['src/backoff.js', 'notes.md'],
      [],
      ['src/cart.js'],
      [],
    ])
    using index = new DatabaseSync(join(world.data, 'indexes', `${repositoryId}.1.db`))
    const chunks = () => index.prepare('SELECT id, oid FROM chunks').all()
    const before = chunks()
    await world.session(repository, [search('walrus'), search('add item')])
    expect([world.model.results().map(pathsIn), chunks()]).toEqual([[[], ['src/cart.js']], before])
  })

  test('finds by meaning with an embedding model, embeds a blob once, and falls back to text', async ({
    world,
  }) => {
    const embedded = []
    const server = await serve(async (request, response) => {
      const { input } = JSON.parse(Buffer.concat(await request.toArray()))
      if (input.includes('delay')) return response.writeHead(500).end()
      embedded.push(...input)
      json(response, {
        data: input.map((text) => ({ embedding: /cart|basket/.test(text) ? [3, 0] : [0, 1] })),
        usage: { prompt_tokens: 5 },
      })
    })
    world.onDispose(server.close)
    const provider = (baseUrl) => ({ kind: 'openai-compatible', baseUrl: `${baseUrl}/v1` })
    world.settings({
      ...denyPrivate,
      'coppice.providers': { mock: provider(world.model.url), vectors: provider(server.url) },
      'coppice.embeddingModel': 'vectors/small',
    })
    const repository = world.repository(code)
    await world.session(repository, [search('basket')])
    const { spent } = await world.session(repository, [search('basket'), search('delay')])
    const [byMeaning, byText] = world.model.results()
    expect([pathsIn(byMeaning)[0], byText]).toEqual([
      'src/cart.js',
      expect.stringMatching(/backoff.*by text alone/s),
    ])
    expect([embedded.length, embedded.join().includes('hidden'), spent['vectors/small'].inputTokens]).toEqual(
      [5, false, 5],
    )
  })
})

const page = { title: 'Walruses', url: 'https://example.test/walrus' }

test.for([
  ['searxng', { results: [{ ...page, content: 'Tusks' }] }, /^GET \/search\?q=About\+walruses&format=json/],
  [
    'brave',
    { web: { results: [{ ...page, description: 'Tusks' }] } },
    /^GET \/res\/v1\/web\/search\?q=About\+walruses.*"x-subscription-token":"search-key"/,
  ],
  [
    'tavily',
    { results: [{ ...page, content: 'Tusks' }] },
    /^POST \/search.*Bearer search-key.*"query":"About walruses"/,
  ],
])('the web is searched through %s, under the network filter', async ([kind, reply, asked], { world }) => {
  const requests = []
  const server = await serve(async (request, response) => {
    requests.push(
      `${request.method} ${request.url} ${JSON.stringify(request.headers)} ${await request.toArray()}`,
    )
    json(response, reply)
  })
  world.onDispose(server.close)
  world.env.SEARCH_KEY = 'search-key'
  world.settings({ 'coppice.webSearch': { kind, baseUrl: server.url, apiKeyEnv: 'SEARCH_KEY' } })
  const { id } = await world.session(world.repository(), [], { task: 'About walruses #web' })
  expect(world.model.said('user')[0]).toContain('Walruses\nhttps://example.test/walrus\nTusks')
  await (await world.api()).client.settings.set({ key: 'chat.agent.networkFilter', value: true })
  await world.reply(id, [call('web_search', { query: 'More' })])
  expect([requests, world.model.results()]).toEqual([
    [expect.stringMatching(asked)],
    [expect.stringContaining('chat.agent.networkFilter')],
  ])
})
