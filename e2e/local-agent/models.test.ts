import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { startKeychain } from '../support/keychain.ts'
import { freePort, serve } from '../support/loopback.ts'
import { call, create, run, say, together } from '../support/scripted-model.ts'
import { connectThroughRelay, wires } from '../support/wires.ts'
import { MODEL_KEY, read } from '../support/world.ts'

describe.for(wires)('$kind', (wire) => {
  test('carries tool calls, their results and their errors', async ({ world }) => {
    const relay = await connectThroughRelay(world, wire)
    const session = await world.session(world.repository(), [
      {
        ...say('Looking.'),
        ...together(call('read_file', { filePath: 'README.md' }), call('read_file', { startLine: 1 })),
      },
      create('made.txt', 'Grüße, 世界\n'),
      say('All done.'),
    ])
    expect(session).toMatchObject({ status: 'review', answer: 'All done.' })
    expect(read(session.worktree, 'made.txt')).toBe('Grüße, 世界\n')
    expect(world.model.results()).toEqual([
      expect.stringContaining('# Project'),
      expect.stringContaining('Invalid arguments to read_file'),
      expect.stringContaining('Created made.txt.'),
    ])
    expect(
      relay.requests.slice(1).map(({ url, headers }) => [url, headers[wire.header].replace('Bearer ', '')]),
    ).toEqual(Array(3).fill([wire.path, MODEL_KEY]))
  })

  test('each failure names its cause, keeps the key to itself, and can be retried', async ({ world }) => {
    const relay = await connectThroughRelay(world, wire)
    relay.fault = 401
    const { id } = await world.session(world.repository(), [
      say(`${'The start of a long answer. '.repeat(5)}${'CUT '.repeat(30)}The end.`),
    ])
    const { client } = await world.api()
    const problemAfter = async (fault) => {
      relay.fault = fault
      await client.sessions.retry({ id })
      return (await world.settled(id)).problem
    }
    expect(await problemAfter(401)).toEqual({
      code: 'model-key-rejected',
      message: expect.stringMatching(/rejected the key.*in Settings.*correct MODEL_KEY.*`coppice shutdown`/),
      detail: expect.stringContaining('[secret]'),
    })
    const codes = []
    for (const fault of [404, 429, 500, 'reset', 'early end']) codes.push((await problemAfter(fault))?.code)
    expect(codes).toEqual([
      'model-not-found',
      'model-rate-limited',
      'model-server-error',
      'model-stream-broken',
      'model-stream-broken',
    ])
    expect(await problemAfter(undefined)).toBeUndefined()
    expect([world.model.said('user'), world.model.said('assistant')]).toEqual([['Task 1'], []])
  })
})

test('a server that is down is named, and the task goes on once it is up', async ({ world }) => {
  const port = await freePort()
  world.settings({
    'coppice.providers': { mock: { kind: 'openai-compatible', baseUrl: `http://127.0.0.1:${port}/v1` } },
  })
  const { id, problem } = await world.session(world.repository(), [create('late.txt', 'x')])
  expect(problem).toMatchObject({
    code: 'model-unreachable',
    message: expect.stringContaining(`127.0.0.1:${port}/v1. Start the server`),
  })
  await connectThroughRelay(world, wires[3], port)
  expect(read((await world.json('retry', id)).worktree, 'late.txt')).toBe('x')
})

test('a key variable that is not set is named', async ({ world }) => {
  world.env.MODEL_KEY = undefined
  expect((await world.session(world.repository(), [])).problem).toMatchObject({
    code: 'model-key-missing',
    message: expect.stringContaining('MODEL_KEY'),
  })
})

test('a key that turns up in a file or in output is masked', async ({ world }) => {
  const { id } = await world.session(world.repository({ 'config.ini': `key=${MODEL_KEY}` }), [
    call('read_file', { filePath: 'config.ini' }),
    run('cat config.ini'),
  ])
  expect(world.model.results()).toEqual(['1\tkey=[secret]', 'key=[secret]\n[Exit status 0.]'])
  const { value: events } = await (await (await world.api()).client.sessions.events({ id, after: 0 })).next()
  expect(JSON.stringify(events)).not.toContain(MODEL_KEY)
})

describe('connecting', () => {
  const listings = {
    anthropic: { data: [{ type: 'model', id: 'chat-1' }], has_more: false },
    openai: { object: 'list', data: [{ object: 'model', id: 'chat-1' }] },
    google: {
      models: [
        { name: 'models/chat-1', supportedGenerationMethods: ['generateContent'] },
        { name: 'models/embed-1', supportedGenerationMethods: ['embedContent'] },
      ],
    },
  }

  test.for(wires.slice(0, 3))(
    '$kind: a wrong key is not saved, and a right one outlives the host',
    async ({ kind, root, header }, { world }) => {
      await startKeychain(world)
      const server = await serve(({ url, headers }, response) => {
        const allowed = headers[header]?.endsWith('the-right-key')
        response
          .writeHead(!url.startsWith(`${root}/models`) ? 404 : allowed ? 200 : 401)
          .end(JSON.stringify(allowed ? listings[kind] : {}))
      })
      world.onDispose(server.close)
      const connection = { name: 'hosted', kind, baseUrl: server.url + root }
      const { client } = await world.api()
      await expect(client.models.connect({ ...connection, apiKey: 'a-wrong-key' })).rejects.toMatchObject({
        code: 'model-key-rejected',
        message: expect.stringMatching(/\): Unauthorized\. Enter a valid one\.$/),
      })
      await expect(
        client.models.connect({ ...connection, baseUrl: server.url, apiKey: 'the-right-key' }),
      ).rejects.toMatchObject({ code: 'model-list-missing' })
      expect(read(world.data, 'settings.json')).not.toContain('hosted')
      expect(await client.models.connect({ ...connection, apiKey: ' the-right-key\n' })).toEqual(['chat-1'])
      expect(JSON.parse(read(world.data, 'settings.json'))['coppice.providers'].hosted).toEqual({
        kind,
        baseUrl: connection.baseUrl,
        keychain: true,
      })
      await world.stopHost()
      expect(await (await world.api()).client.models.list({ name: 'hosted' })).toEqual(['chat-1'])
    },
  )

  test('with no keychain, the message offers the environment instead', async ({ world }) => {
    const { client } = await world.api()
    const connecting = client.models.connect({
      name: 'other',
      kind: 'openai',
      baseUrl: `${world.model.url}/v1`,
      apiKey: 'a-dummy-key',
    })
    await expect(connecting).rejects.toMatchObject({
      code: 'keychain-unavailable',
      message: expect.stringContaining('environment variable'),
    })
  })
})
