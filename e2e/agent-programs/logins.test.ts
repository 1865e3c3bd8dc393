import { execFileSync } from 'node:child_process'
import { existsSync, globSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { spawn as spawnInTerminal } from '@lydell/node-pty'
import { describe, expect } from 'vitest'
import { HOST_TERMINALS } from '#shared/terminal.ts'
import { recipes } from '../../electron/host/agents/targets/recipes/index.ts'
import { agentFolder, testedAgents } from '../../scripts/test-tools.js'
import { AGENT_KEY, holdConversation, tell, useAgents } from '../support/agents.ts'
import { test } from '../support/fixtures.ts'
import { startKeychain } from '../support/keychain.ts'
import { serveLogins } from '../support/logins.ts'
import { IMAGE, usePodman } from '../support/podman.ts'
import { acting, puppetSession } from '../support/puppet.ts'
import { run } from '../support/scripted-model.ts'
import { read, root, until, write } from '../support/world.ts'

/** What makes each agent use a login, and no key. */
const subscriptions = {
  gemini: {
    env: { GEMINI_MODEL: 'gemini-2.5-pro' },
    files: { '.gemini/settings.json': '{"security":{"auth":{"selectedType":"oauth-personal"}}}' },
  },
  opencode: {
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1' },
    files: {
      '.config/opencode/opencode.json':
        '{"$schema":"https://opencode.ai/config.json","model":"openai/gpt-5.5","enabled_providers":["openai"]}',
    },
  },
}

/** How each real sign-in is finished with nobody there. Gemini's is a full-screen program. */
const unattended = {
  claude: [],
  // Over SSH, Coppice asks it for a device code.
  codex: [],
  copilot: ['--device-code'],
  opencode: ['--provider', 'openai', '--method', '"ChatGPT Pro/Plus (headless)"'],
}

const BROWSER = `#!/usr/bin/env node
const asked = new URL(process.argv[2]).searchParams
fetch(asked.get('redirect_uri') + '?code=code&state=' + asked.get('state'), { redirect: 'manual' })
`

async function useSubscription(world, target) {
  await useAgents(world, [target], { signedIn: false })
  Object.assign(world.env, subscriptions[target]?.env)
  write(world.home, subscriptions[target]?.files ?? {})
  world.model.play([])
  return serveLogins(world)
}

async function signIn(world, target) {
  const program = join(agentFolder(target), 'node_modules/.bin', recipes.get(target).command[0])
  write(world.folder, {
    browser: BROWSER,
    answering: `#!/bin/sh\nexec ${program} "$@" ${unattended[target].join(' ')}\n`,
  })
  world.env.BROWSER = join(world.folder, 'browser')
  if (target === 'codex') world.env.SSH_CONNECTION = '127.0.0.1 50000 127.0.0.1 22'
  await withCommand(world, target, [join(world.folder, 'answering')])
  const result = await world.cli('login', target)
  await withCommand(world, target, undefined)
  return result
}

async function withCommand(world, target, command) {
  await world.stopHost()
  world.settings({ 'coppice.targets': { [target]: { command } } })
}

const asPuppet = (world, target) =>
  withCommand(world, target, ['node', join(root, 'e2e/support/puppet-agent.mjs')])

async function startTogether(world, repository, target, count = 3) {
  await (await world.api()).client.repositories.add({ path: repository })
  const tasks = Array.from({ length: count }, (_, index) => `Together ${index}`)
  return Promise.all(tasks.map((task) => world.session(repository, [], { target, task })))
}

const outcomes = (sessions) => sessions.map(({ status, problem }) => problem?.message ?? status)

/** The files in Coppice's data folder, outside the stores, that hold a token. */
const copiesOf = (world, token) =>
  readdirSync(world.data, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.startsWith(join(world.data, 'logins')))
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => {
      try {
        return file.startsWith(world.data) && statSync(file).size < 2 ** 24 && read(file).includes(token)
      } catch (error) {
        // An agent that is ending removes files of its own.
        if (error.code === 'ENOENT') return false
        throw error
      }
    })

// Each test starts up to five agent programs.
describe.each(testedAgents())('%s', { timeout: 300_000 }, (target) => {
  // Copilot's token does not expire, and Google's refresh token is not spent.
  const expired = target !== 'copilot'
  const renewedOnce = { reuses: 0, ...(recipes.get(target).login.renewal && { renewals: 1 }) }

  test("sessions that start together on an expired login all succeed, and leave the user's alone", async ({
    world,
  }) => {
    const server = await useSubscription(world, target)
    const own = server.signInUser(target, { expired })
    const before = read(world.home, own.file)
    const shared = server.signInCoppice(target, { expired })
    const repository = world.repository()
    await world.api()
    const [sessions] = await Promise.all([
      startTogether(world, repository, target),
      world.json('targets', target),
    ])
    expect(outcomes(sessions)).toEqual(['review', 'review', 'review'])
    expect(shared).toMatchObject(renewedOnce)
    expect(shared.requests).toBeGreaterThanOrEqual(3)

    await world.stopHost()
    expect(copiesOf(world, shared.refresh ?? shared.access)).toEqual([])
    expect(await tell(world, sessions[0].id, 'After a restart')).toMatchObject({ status: 'review' })
    expect(shared).toMatchObject(renewedOnce)
    expect(own).toMatchObject({ renewals: 0, reuses: 0, requests: 0 })
    expect(read(world.home, own.file)).toBe(before)
  })

  test("the user's own copy renews its login at the same moment, and stays signed in", async ({ world }) => {
    const server = await useSubscription(world, target)
    const own = server.signInUser(target, { expired })
    const shared = server.signInCoppice(target, { expired })
    const repository = world.repository()
    const [sessions] = await Promise.all([
      startTogether(world, repository, target, 2),
      holdConversation(world, target, repository, 'Mine'),
    ])
    expect(outcomes(sessions)).toEqual(['review', 'review'])
    expect([own, shared]).toMatchObject([renewedOnce, renewedOnce])
    expect(own.requests).toBeGreaterThan(0)
    expect(read(world.home, own.file)).toContain(own.access)
  })

  if (recipes.get(target).login.renewal === 'unlocked')
    test('sessions that race for a renewal, just after the login has worked, all succeed', async ({
      world,
    }) => {
      const server = await useSubscription(world, target)
      server.signInCoppice(target)
      const repository = world.repository()
      await startTogether(world, repository, target, 1)
      const shared = server.signInCoppice(target, { expired })
      expect(outcomes(await startTogether(world, repository, target))).toEqual(['review', 'review', 'review'])
      expect(shared.renewals).toBe(1)
    })

  test("with only the user's own login, a turn says how to sign in", async ({ world }) => {
    const server = await useSubscription(world, target)
    const own = server.signInUser(target)
    const { problem } = await world.session(world.repository(), [], { target })
    expect(problem).toMatchObject({
      code: 'agent-login',
      message: expect.stringContaining(`coppice login ${target}`),
    })
    expect(own.requests).toBe(0)
    expect(copiesOf(world, own.access)).toEqual([])
  })

  if (unattended[target])
    test("its own sign-in fills the store, and does not touch the user's login", async ({ world }) => {
      await startKeychain(world)
      const server = await useSubscription(world, target)
      const own = server.signInUser(target)
      const before = read(world.home, own.file)
      expect(await signIn(world, target)).toMatchObject({
        status: 0,
        stderr: expect.stringContaining("signed in for Coppice's sessions"),
      })
      expect(outcomes(await startTogether(world, world.repository(), target, 1))).toEqual(['review'])
      expect(server.logins.map(({ requests }) => requests > 0)).toEqual([false, true])
      expect(read(world.home, own.file)).toBe(before)
      expect(readdirSync(join(world.data, 'logins'))).toEqual([target])
      expect(statSync(join(world.data, 'logins', target)).mode & 0o777).toBe(0o700)
    })

  if (target !== 'gemini')
    for (const sandbox of ['on', 'off'])
      test(`listing past conversations does not renew the user's login, with the sandbox ${sandbox}`, async ({
        world,
      }) => {
        const server = await useSubscription(world, target)
        world.settings({ 'chat.agent.sandbox.enabled': sandbox })
        const repository = world.repository()
        server.signInUser(target)
        await holdConversation(world, target, repository, 'What is the capital of Peru?')
        const own = server.signInUser(target, { expired })
        const before = read(world.home, own.file)
        server.signInCoppice(target, { expired })
        const [past, ...others] = await world.json('conversations', target, '--repo', repository, '--trust')
        expect(others).toEqual([])
        const session = await world.session(repository, [], { target, conversationId: past.id })
        expect(outcomes([session])).toEqual(['review'])
        expect(await world.events(session.id, 'history.imported')).toMatchObject([
          { messages: [{ text: expect.stringContaining('capital of Peru') }, { role: 'agent' }] },
        ])
        expect(own).toMatchObject({ renewals: 0, requests: 0 })
        expect(read(world.home, own.file)).toBe(before)
      })
})

test('Claude is not ended in the middle of a renewal, by a visit or by a stop', async ({ world }) => {
  const server = await useSubscription(world, 'claude')
  const repository = world.repository()
  const visited = server.signInCoppice('claude', { expired: true })
  await world.json('targets', 'claude')
  expect(visited.renewals).toBe(1)
  expect(read(world.data, 'logins/claude/.credentials.json')).toContain(visited.refresh)

  const stopped = server.signInCoppice('claude', { expired: true })
  const { id } = await world.session(repository, [], { target: 'claude', detach: true })
  await until('the renewal to begin', () => stopped.renewals === 1)
  await (await world.api()).client.sessions.stop({ id })
  expect(read(world.data, 'logins/claude/.credentials.json')).toContain(stopped.refresh)
})

test('a session in a Dev Container shares the login and its lock, and loses it with a handoff', async ({
  world,
}) => {
  await useAgents(world, ['claude'], { signedIn: false })
  await usePodman(world, { forAgent: true })
  const server = await serveLogins(world)
  const shared = server.signInCoppice('claude', { expired: true })
  const { HTTPS_PROXY, NODE_EXTRA_CA_CERTS } = world.env
  const definition = {
    image: IMAGE,
    mounts: [agentFolder('claude'), NODE_EXTRA_CA_CERTS].map(
      (path) => `source=${path},target=${path},type=bind,readonly`,
    ),
    remoteEnv: {
      PATH: `/bin:${agentFolder('claude')}/node_modules/.bin`,
      SHELL: '/bin/bash',
      HTTPS_PROXY,
      NODE_EXTRA_CA_CERTS,
    },
  }
  const repository = world.repository({ '.devcontainer.json': JSON.stringify(definition) })
  world.model.play([])
  const { id } = await world.session(repository, [], { target: 'claude', container: true, detach: true })
  await until('the renewal to begin', () => shared.renewals === 1)
  const sessions = await Promise.all([world.settled(id), world.session(repository, [], { target: 'claude' })])
  expect(sessions).toMatchObject([
    { status: 'review', containment: 'container' },
    { status: 'review', containment: 'sandbox' },
  ])
  expect(shared).toMatchObject({ renewals: 1, reuses: 0 })

  world.model.play([run(`ls -A ${world.data}/logins/claude`)])
  await world.json('handoff', id, 'local', 'Look for the login')
  expect(world.model.results().at(-1)).toContain('No such file')
})

test('a turn that loses a renewal to another session goes on with the new login', async ({ world }) => {
  await asPuppet(world, 'codex')
  write(world.data, { 'logins/codex/auth.json': 'spent' })
  const message = acting(({ fs, say }) => {
    const login = fs.readFileSync(`${process.env.CODEX_HOME}/auth.json`, 'utf8')
    if (login !== 'spent') return say(login)
    fs.writeFileSync('refused', '')
    throw { code: -32000, message: 'Authentication required' }
  })
  const { id, worktree } = await puppetSession(world, world.repository(), message, {
    target: 'codex',
    detach: true,
  })
  await until('the refusal', () => existsSync(join(worktree, 'refused')))
  write(world.data, { 'logins/codex/auth.json': 'renewed' })
  expect(await world.settled(id)).toMatchObject({ status: 'review', answer: 'renewed' })
})

test('Codex takes a key from the environment until it is signed in, and does not store it', async ({
  world,
}) => {
  await useAgents(world, ['codex'], { signedIn: false })
  world.env.OPENAI_API_KEY = AGENT_KEY
  write(world.home, {
    '.codex/config.toml': `model = "mock-model"\nopenai_base_url = "${world.model.url}/v1"\n`,
  })
  world.model.play([])
  expect(outcomes(await startTogether(world, world.repository(), 'codex', 1))).toEqual(['review'])
  expect(
    globSync('**/auth.json', { cwd: world.data }).filter((file) => existsSync(join(world.data, file))),
  ).toEqual([])
})

test("a session sees its own agent's store and no other login, and its tokens are masked", async ({
  world,
}) => {
  const server = await serveLogins(world)
  const own = server.signInUser('claude')
  write(world.home, {
    '.claude.json': JSON.stringify({ primaryApiKey: AGENT_KEY, oauthAccount: {}, mcpServers: {} }),
  })
  const shared = server.signInCoppice('claude')
  server.signInCoppice('codex')
  await asPuppet(world, 'claude')
  const message = acting(
    ({ fs, say }, hidden) => {
      const { CLAUDE_CONFIG_DIR: folder, CLAUDE_SECURESTORAGE_CONFIG_DIR: store } = process.env
      const { accessToken, refreshToken } = JSON.parse(
        fs.readFileSync(`${store}/.credentials.json`),
      ).claudeAiOauth
      say([
        hidden.filter(fs.existsSync),
        JSON.parse(fs.readFileSync(`${folder}/.claude.json`)),
        accessToken,
        refreshToken,
      ])
    },
    [join(world.home, own.file), join(world.data, 'logins/codex/auth.json')],
  )
  const { id, answer } = await puppetSession(world, world.repository(), message, { target: 'claude' })
  expect(JSON.parse(answer)).toEqual([[], { mcpServers: {} }, '[secret]', '[secret]'])
  expect(JSON.stringify(await world.events(id))).not.toContain(shared.refresh)
})

test("Copilot is given none of the user's GitHub tokens, and cannot change its store", async ({ world }) => {
  await startKeychain(world)
  const store = `new (require('@napi-rs/keyring').Entry)('copilot-cli', 'user', { linux: { store: 'secret-service' } }).setPassword('stored')`
  execFileSync(process.execPath, ['-e', store], { env: world.env, cwd: root })
  world.env.GH_TOKEN = AGENT_KEY
  write(world.home, { '.copilot/config.json': "the user's" })
  write(world.data, { 'logins/copilot/config.json': 'shared' })
  await asPuppet(world, 'copilot')
  const message = acting(async ({ fs, say }) => {
    const file = `${process.env.COPILOT_HOME}/config.json`
    const refusal = await fs.promises.writeFile(file, '').catch(({ code }) => code)
    say([process.env.COPILOT_GITHUB_TOKEN, process.env.GH_TOKEN, fs.readFileSync(file, 'utf8'), refusal])
  })
  const { answer } = await puppetSession(world, world.repository(), message, { target: 'copilot' })
  expect(JSON.parse(answer)).toEqual([null, null, 'shared', 'EROFS'])
})

test('a sign-in that is cancelled in the window leaves nothing behind', async ({ world }) => {
  write(world.home, { copilot: '#!/bin/sh\necho token > "$COPILOT_HOME/config.json"; exec sleep 600\n' })
  await withCommand(world, 'copilot', [join(world.home, 'copilot')])
  const { client } = await world.api()
  const { id: terminalId } = await client.targets.signIn({ target: 'copilot' })
  const logins = () => globSync('logins/**/config.json', { cwd: world.data })
  await until('the sign-in to write', () => logins().length > 0)
  await client.terminals.close({ id: HOST_TERMINALS, terminalId })
  await until('its folder to go', () => readdirSync(join(world.data, 'logins')).length === 1)
  expect(logins()).toEqual([])
})

test('a sign-in reads nothing that a session left in the store, and one that fails keeps the login', async ({
  world,
}) => {
  const stored = join(world.data, 'logins/opencode/auth.json')
  write(world.home, {
    'own.json': '{"own":1}',
    opencode:
      '#!/bin/sh\nmkdir -p "$XDG_DATA_HOME/opencode"; cd "$XDG_DATA_HOME/opencode"; ls; echo "$LOGIN" > auth.json; exit $STATUS\n',
  })
  write(world.data, { 'logins/opencode/auth.json': '', 'logins/opencode/planted': '' })
  rmSync(stored)
  symlinkSync(join(world.home, 'own.json'), stored)
  await withCommand(world, 'opencode', [join(world.home, 'opencode')])
  const signInAs = (login, status = 0) => {
    Object.assign(world.env, { LOGIN: JSON.stringify(login), STATUS: status })
    return world.cli('login', 'opencode')
  }
  expect(await signInAs({ first: 1 })).toMatchObject({
    status: 0,
    stderr: "opencode is signed in for Coppice's sessions.\n",
  })
  expect((await signInAs({ second: 2 })).stderr).toContain('This replaces the login')
  expect(await signInAs({ third: 3 }, 1)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('left no login'),
  })
  expect([read(stored), read(world.home, 'own.json')]).toEqual(['{"second":2}\n', '{"own":1}'])
  expect(readdirSync(join(world.data, 'logins'))).toEqual(['opencode'])
})

test('opencode adds several providers to one login by itself, in one sign-in', async ({ world }) => {
  write(world.home, {
    opencode:
      '#!/bin/sh\nmkdir -p "$XDG_DATA_HOME/opencode"; echo Provider:; read name; [ "$name" != broken ] && echo $name >> "$XDG_DATA_HOME/opencode/auth.json"\n',
  })
  await withCommand(world, 'opencode', [join(world.home, 'opencode')])
  const terminal = spawnInTerminal(process.execPath, [join(root, 'dist/node/cli.js'), 'login', 'opencode'], {
    env: world.env,
  })
  let shown = ''
  terminal.onData((text) => {
    shown += text
  })
  const exit = new Promise((resolve) => terminal.onExit(resolve))
  for (const [provider, another] of [
    ['first', 'y\r'],
    ['broken', 'y\r'],
    ['second', '\x03'],
  ])
    for (const [prompt, keys] of [
      ['Provider:', `${provider}\r`],
      ['[y/N]', another],
    ]) {
      await until(prompt, () => shown.includes(prompt))
      shown = ''
      terminal.write(keys)
    }
  expect((await exit).exitCode).toBe(0)
  expect(read(world.data, 'logins/opencode/auth.json')).toBe('first\nsecond\n')
})
