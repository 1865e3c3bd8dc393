import { expect } from 'vitest'
import { PROXY_LOGIN, startCompanyProxy } from '../support/company-proxy.ts'
import { test } from '../support/fixtures.ts'
import { startGitea } from '../support/gitea.ts'
import { serve } from '../support/loopback.ts'
import { EVERYTHING, overHttp, withServers } from '../support/mcp.ts'
import { call, create, fetchPage, run } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

async function behindProxy(world, sites = {}) {
  const proxy = await startCompanyProxy(world, { 'models.test': world.model.url, ...sites })
  world.settings({
    'coppice.providers': {
      mock: { kind: 'openai-compatible', baseUrl: 'https://models.test/v1', apiKeyEnv: 'MODEL_KEY' },
    },
  })
  return proxy
}

const modelFinding = async (world) =>
  (await world.attempt('doctor')).json.find(({ name }) => name === 'model mock')

test("the model, the forge, MCP, its registry, fetch and commands all go by the proxy, on the system's certificates", async ({
  world,
}) => {
  const gitea = await startGitea()
  const web = await serve(({ url }, response) =>
    response
      .setHeader('content-type', 'text/plain')
      .end(url.startsWith('/v0.1') ? '{"servers":[]}' : 'a page'),
  )
  world.onDispose(gitea.stop)
  world.onDispose(web.close)
  const sites = {
    'forge.test': gitea.url,
    'mcp.test': await overHttp(world, EVERYTHING, 'streamableHttp'),
    'registry.test': web.url,
    'docs.test': web.url,
    'packages.test': web.url,
  }
  const proxy = await behindProxy(world, sites)
  // These say where OpenSSL and git find the system's store. Node itself does not look there.
  const store = { SSL_CERT_FILE: proxy.authority, GIT_SSL_CAINFO: proxy.authority }
  Object.assign(world.env, { https_proxy: proxy.url, GITEA_TOKEN: gitea.token, ...store })
  world.settings({
    'chat.mcp.gallery.serviceUrl': 'https://registry.test',
    'chat.agent.allowedNetworkDomains': ['packages.test', 'docs.test'],
    'coppice.forges': {
      'forge.test': { kind: 'gitea', apiUrl: 'https://forge.test/api/v1', tokenEnv: 'GITEA_TOKEN' },
    },
  })
  const { repository, client } = await withServers(world, { all: { url: 'https://mcp.test/mcp' } })
  const api = await gitea.publish(world, repository, 'project')
  world.git(repository, 'remote', 'set-url', 'origin', 'https://forge.test/dev/project.git')
  const steps = [
    call('mcp_all_echo', { message: 'hello' }),
    fetchPage('https://docs.test/'),
    run('curl -sS https://packages.test/; env | grep -c worker'),
    create('new.txt', 'new\n'),
  ]
  const { id } = await world.session(repository, steps, { permissions: 'bypass' })
  expect(world.model.results().slice(0, 3)).toEqual(['Echo: hello', 'a page', 'a page0\n[Exit status 1.]'])
  expect(await client.mcp.search({ query: 'weather' })).toEqual([])
  await world.json('pr', id)
  expect(await gitea.api(`${api}/pulls/1/files`)).toMatchObject([{ filename: 'new.txt' }])
  expect([...proxy.seen].sort()).toEqual(['models.test', ...Object.keys(sites)].sort())
})

test('started from the desktop, it takes the proxy and the certificate from the shell profile', async ({
  world,
}) => {
  const proxy = await behindProxy(world)
  write(world.home, {
    '.bash_profile': `export HTTPS_PROXY=${proxy.url} NODE_EXTRA_CA_CERTS=${proxy.authority}\n`,
  })
  Object.assign(world.env, { TERM: undefined, SHELL: '/bin/bash' })
  expect((await world.session(world.repository(), [])).outcome).toBe('completed')
})

test('a model on this machine is reached directly, though NO_PROXY does not list it', async ({ world }) => {
  const proxy = await startCompanyProxy(world, { 'other.test': '' })
  world.env.HTTP_PROXY = proxy.url
  expect((await world.session(world.repository(), [])).outcome).toBe('completed')
})

test('an unknown authority and a missing login are each named with the fix, and NO_PROXY is kept to', async ({
  world,
}) => {
  const proxy = await behindProxy(world)
  const detailWith = async (env) => {
    await world.stopHost()
    Object.assign(world.env, env)
    return (await modelFinding(world)).detail
  }
  expect(await detailWith({ HTTPS_PROXY: proxy.url })).toContain("add it to the system's certificates")
  expect(proxy.seen.size).toBe(0)
  const { stdout: report } = await world.cli('doctor', '--report')
  expect(report).toContain('Network variables that are set: HTTPS_PROXY')
  for (const secret of [PROXY_LOGIN.split(':')[1], world.env.MODEL_KEY, world.home])
    expect(report).not.toContain(secret)

  const trusting = { NODE_EXTRA_CA_CERTS: proxy.authority }
  expect(await detailWith({ ...trusting, HTTPS_PROXY: `http://${proxy.host}` })).toContain(
    `The proxy at ${proxy.host} wants a login`,
  )
  const local = {
    mock: { kind: 'openai-compatible', baseUrl: `${world.model.url.replace('127.0.0.1', '0.0.0.0')}/v1` },
  }
  world.settings({ 'coppice.providers': local })
  expect(await detailWith({ HTTP_PROXY: proxy.url, NO_PROXY: 'intranet.test,0.0.0.0' })).toContain('offers')
})
