import { pipeline } from 'node:stream'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { startKeychain } from '../support/keychain.ts'
import { serve } from '../support/loopback.ts'
import { leftOut, overHttp, V2, withServers } from '../support/mcp.ts'
import { call } from '../support/scripted-model.ts'
import { until } from '../support/world.ts'

const bypass = { permissions: 'bypass' }
const greet = [call('mcp_v2_greet', { name: 'Ada' })]

/** A server behind a strict provider: a code is for the client that asked, and a refresh token works once. */
async function behindOAuth(world) {
  const inner = await overHttp(world, V2)
  const provider = { clients: [], grants: [], refused: 0, answersAfter: 0 }
  let refreshToken
  const { url, close } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url)
    const body = Buffer.concat(await Array.fromAsync(request)).toString()
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value))
    if (pathname.includes('oauth-protected-resource'))
      return json({ resource: `${url}/mcp`, authorization_servers: [url] })
    if (pathname.includes('oauth-authorization-server'))
      return json({
        issuer: provider.issuer ?? url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        registration_endpoint: `${url}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      })
    if (pathname === '/authorize') {
      const { client_id, redirect_uri, state } = Object.fromEntries(searchParams)
      if (!provider.clients[client_id].redirect_uris.includes(redirect_uri)) return json({}, 400)
      return response
        .writeHead(302, { location: `${redirect_uri}?code=for-${client_id}&state=${state}` })
        .end()
    }
    if (pathname === '/register' || pathname === '/token')
      await until('the other sessions', () => provider.refused >= provider.answersAfter)
    if (pathname === '/register') {
      const client = { ...JSON.parse(body), client_id: `${provider.clients.length}` }
      provider.clients.push(client)
      return json(client, 201)
    }
    if (pathname === '/token') {
      const { grant_type, client_id, code, refresh_token } = Object.fromEntries(new URLSearchParams(body))
      const serial = provider.grants.push(grant_type)
      if (code ? code !== `for-${client_id}` : refresh_token !== refreshToken)
        return json({ error: 'invalid_grant' }, 400)
      provider.valid = `dummy-access-token-${serial}`
      refreshToken = `dummy-refresh-token-${serial}`
      return json({ access_token: provider.valid, refresh_token: refreshToken, token_type: 'Bearer' })
    }
    if (request.headers.authorization !== `Bearer ${provider.valid}`) {
      provider.refused++
      return json({}, 401)
    }
    const { host: _host, connection: _connection, ...headers } = request.headers
    const answer = await fetch(inner, { method: request.method, headers, body: body || undefined })
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' })
    pipeline(answer.body ?? [], response, () => {})
  })
  world.onDispose(close)
  return { provider, ...(await withServers(world, { v2: { url: `${url}/mcp` } })) }
}

const finished = (world, { id }) =>
  until('the turn', async () => (await world.settled(id)).status === 'review')

const answersIn = async (world, { id }) =>
  (await world.sent(id))
    .at(-1)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => content)

test('OAuth waits under Needs you for the browser, and the token is kept and refreshed', async ({
  world,
}) => {
  await startKeychain(world)
  const { provider, repository } = await behindOAuth(world)
  provider.issuer = 'http://127.0.0.1:1'
  expect((await leftOut(world, (await world.session(repository, [])).id))[0].text).toContain(
    `claims to be ${provider.issuer}`,
  )
  provider.issuer = undefined
  const session = await world.session(repository, greet, bypass)
  const page = new URL(session.approvals[0].request.url)
  expect((await fetch(`${page.searchParams.get('redirect_uri')}?code=forged&state=other`)).status).toBe(400)
  await fetch(page)
  await finished(world, session)
  await world.stopHost()
  provider.valid = 'expired'
  await world.reply(session.id, greet)
  expect(world.model.results()).toEqual(['Hello, Ada.', 'Hello, Ada.'])
  expect(provider.grants).toEqual(['authorization_code', 'refresh_token'])
})

test('sessions that start together share one sign-in, and one renewal of it', async ({ world }) => {
  const { provider, repository } = await behindOAuth(world)
  provider.answersAfter = 4
  const started = []
  for (const task of ['A', 'B', 'C', 'D'])
    started.push(await world.session(repository, greet, { ...bypass, task, detach: true }))
  const [declined, ...sessions] = await Promise.all(started.map(({ id }) => world.settled(id)))
  expect(sessions.map(({ approvals }) => approvals[0].request.signIn)).toEqual([true, true, true])

  expect((await world.answer(declined.id, false)).status).toBe('review')
  await fetch(sessions[1].approvals[0].request.url)
  await Promise.all(sessions.map((session) => finished(world, session)))
  Object.assign(provider, { valid: 'expired', refused: 0, answersAfter: 3 })
  await Promise.all(sessions.map(({ id }) => world.reply(id, greet, { text: 'Again' })))

  for (const session of sessions)
    expect(await answersIn(world, session)).toEqual(['Hello, Ada.', 'Hello, Ada.'])
  expect(provider.clients).toHaveLength(1)
  expect(provider.grants).toEqual(['authorization_code', 'refresh_token'])
})
