import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { findProgram, testedAgents } from '../../scripts/test-tools.js'
import { AGENT_KEY, agentSession, agents, holdConversation, useAgents } from '../support/agents.ts'
import { test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { PIXEL, usePuppet } from '../support/puppet.ts'
import { call, create, held, run, say } from '../support/scripted-model.ts'
import { read, root, until, write } from '../support/world.ts'

test('a session goes from Local to Claude to Codex and back, with its files, conversation and plan', async ({
  world,
}) => {
  await useAgents(world, ['claude', 'codex'])
  const task = 'Name three birds'
  const { id, worktree } = await world.session(
    world.repository(),
    [create('local.txt', 'wren\n'), say('I began with the wren.')],
    { task },
  )

  const plan = 'First the heron, and last the kite'
  world.model.play([
    call('ExitPlanMode', { plan }),
    agents.claude.write(join(worktree, 'claude.txt'), 'heron\n'),
    say('Then the heron.'),
  ])
  expect(await world.json('handoff', id, 'claude')).toMatchObject({ target: 'claude', status: 'review' })
  await (await world.api()).client.targets.choose({ id, option: 'mode', value: 'plan' })
  expect((await world.attempt('send', id, 'Add a second')).json.approvals).toMatchObject([
    { request: { kind: 'question' } },
  ])
  for (const words of [task, 'Created local.txt', 'I began with the wren.', 'Add a second'])
    expect(world.model.heard()).toContain(words)
  expect(await world.answer(id, true)).toMatchObject({
    answer: 'Then the heron.',
    choices: { mode: 'default' },
  })

  world.model.play([
    agents.codex.run('cat local.txt claude.txt > all.txt; echo kite >> all.txt'),
    say('And the kite.'),
  ])
  expect(await world.json('handoff', id, 'Codex', 'Add a third')).toMatchObject({ target: 'codex', worktree })
  for (const words of [task, 'Then the heron.', `<plan>\\n${plan}`, 'Add a third'])
    expect(world.model.heard()).toContain(words)
  expect(read(worktree, 'all.txt')).toBe('wren\nheron\nkite\n')
  expect(world.processes().join()).not.toContain('claude-agent')

  world.model.play([])
  expect(await world.json('handoff', id, 'local', 'Sum up')).toMatchObject({
    target: 'local',
    model: 'mock/scripted',
  })
  expect(world.model.said('user').join()).toMatch(
    /the wren.*the heron.*Ran cat local.txt.*the kite.*Sum up$/s,
  )
  await world.json('reject', id, 'claude.txt')
  expect((await world.json('changes', id)).map(({ path }) => path)).toEqual(['all.txt', 'local.txt'])
})

test('a handoff in the middle of a turn goes on with it, and one that is refused stops nothing', async ({
  world,
}) => {
  usePuppet(world)
  const step = held(say('Never said'))
  const { id } = await world.session(world.repository(), [run('echo so-far > notes'), step], {
    detach: true,
    images: [PIXEL],
  })
  await step.reached
  expect(JSON.stringify(world.model.requests[0])).toContain(PIXEL.data)
  expect((await world.attempt('handoff', id, 'nobody')).json.error.code).toBe('target-not-found')
  expect(await world.json('show', id)).toMatchObject({ status: 'working', target: 'local' })
  expect(await world.json('handoff', id, 'puppet', '--model', 'large')).toMatchObject({ status: 'review' })
  const { model, prompt } = JSON.parse((await world.events(id, 'model.replied')).at(-1).parts[0].text)
  expect(model).toBe('large')
  expect(prompt[0].text).toMatch(/User: Task 1.*Ran echo so-far.*cut short/s)

  await world.json('restore', id, (await world.json('checkpoints', id)).at(-1).id)
  await world.json('send', id, '/review')
  const [told, commanded] = (await world.events(id, 'model.replied'))
    .slice(-2)
    .map(({ parts }) => parts[0].text)
  expect(`${told}${commanded}`).toMatch(/User: Task 1.*A command from the user follows.*"text":"\/review"/s)

  const fork = await world.json('fork', id, (await world.json('checkpoints', id)).at(-1).id)
  expect(fork).toMatchObject({ target: 'puppet' })
})

describe.each(testedAgents())('%s', (target) => {
  test('offers its options, and a past conversation goes on as a session', async ({ world }) => {
    await useAgents(world, [target])
    const repository = world.repository()
    const { options, commands } = await world.json('targets', target)
    expect(options.map(({ id }) => id)).toContain(target === 'copilot' ? 'mode' : 'model')
    expect(commands.length).toBeGreaterThan(0)
    const listing = ['conversations', target, '--repo', repository, '--trust']
    if (target === 'gemini') {
      expect((await world.attempt(...listing)).json.error.code).toBe('agent-cannot-list')
      return
    }
    world.model.play([say('The capital is Lima.')])
    await holdConversation(world, target, repository, 'What is the capital of Peru?')
    const [past, ...others] = await world.json(...listing)
    expect(others).toEqual([])
    const session = await world.json(
      'run',
      'And of Chile?',
      '--repo',
      repository,
      '--target',
      target,
      '--continue',
      past.id,
    )
    expect(session.status).toBe('review')
    expect(world.model.heard()).toMatch(/User: .*capital of Peru.*Agent: The capital is Lima.*And of Chile/)
    expect(world.git(repository, 'status', '--porcelain')).toBe('')
    expect(readdirSync(join(world.data, 'visits'))).toEqual([])
  })
})

test("Claude uses its subscription's login, and waits until its limit ends", async ({ world }) => {
  await useAgents(world, ['claude'], { signedIn: false })
  const reset = Math.floor(Date.now() / 1000) + 7200
  const logins = new Set()
  const api = await serve((request, response) => {
    if (request.method === 'POST') logins.add(request.headers.authorization)
    const limit = { status: 'rejected', reset, 'representative-claim': 'five_hour' }
    for (const [name, value] of Object.entries(limit))
      response.setHeader(`anthropic-ratelimit-unified-${name}`, value)
    response.writeHead(429).end('{"type":"error","error":{"type":"rate_limit_error","message":"Error"}}')
  })
  world.onDispose(api.close)
  world.env.ANTHROPIC_BASE_URL = api.url
  const claudeAiOauth = {
    accessToken: AGENT_KEY,
    expiresAt: 2 * Date.now(),
    scopes: ['user:inference'],
    subscriptionType: 'max',
  }
  write(world.data, { 'logins/claude/.credentials.json': JSON.stringify({ claudeAiOauth }) })
  const { id } = await world.session(world.repository(), [], { target: 'claude', detach: true })
  const end = await until('the wait', async () => (await world.json('show', id)).waitingUntil)
  expect(Math.abs(end - reset * 1000)).toBeLessThanOrEqual(60_000)
  expect([...logins]).toEqual([`Bearer ${AGENT_KEY}`])

  expect(await world.json('handoff', id, 'local')).toMatchObject({ status: 'review' })
  expect(world.model.said('user').join()).toContain('Task 1')
})

test("Codex's usage limit is waited out, and with Coppice's sandbox off it runs under its own", async ({
  world,
}) => {
  await useAgents(world, ['codex'])
  world.settings({ 'chat.agent.sandbox.enabled': 'off' })
  const limit = {
    status: 429,
    error: { type: 'usage_limit_reached', message: 'The usage limit has been reached' },
  }
  const repository = world.repository()
  const { id } = await agentSession(world, repository, 'codex', () => [limit], { detach: true })
  await until('the wait', async () => (await world.json('show', id)).waitingUntil)
  world.model.play([agents.codex.run('touch inside')])
  expect(await world.json('retry', id)).toMatchObject({ status: 'review', containment: 'own' })
  expect(await world.json('changes', id)).toMatchObject([{ path: 'inside' }])
})

test('a missing agent is installed into the data folder, and a failed install leaves none', async ({
  world,
}) => {
  const manifest = {
    name: '@google/gemini-cli',
    bin: { gemini: 'agent.mjs' },
    scripts: { postinstall: 'exit 1' },
  }
  const { package: spec } = (await world.json('targets')).find(({ id }) => id === 'gemini')
  manifest.version = spec.split('@').at(-1)
  write(world.folder, {
    'package/package.json': JSON.stringify(manifest),
    'package/agent.mjs': read(root, 'e2e/support/puppet-agent.mjs'),
  })
  execFileSync('tar', ['-czf', 'package.tgz', 'package'], { cwd: world.folder })
  let published = false
  const registry = await serve((request, response) => {
    if (!published) return response.writeHead(404).end('{}')
    if (request.url.endsWith('.tgz')) return response.end(readFileSync(join(world.folder, 'package.tgz')))
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${registry.url}/package.tgz` } } }
    response.end(JSON.stringify({ name: manifest.name, versions }))
  })
  world.onDispose(registry.close)
  write(world.home, { '.npmrc': `registry=${registry.url}\nupdate-notifier=false\n`, 'bin/.keep': '' })
  symlinkSync(findProgram('npm'), join(world.home, 'bin/npm'))
  await world.stopHost()
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`

  const start = ['run', 'Hello', '--repo', world.repository(), '--trust', '--target', 'gemini']
  expect((await world.attempt('install', 'gemini')).json.error.code).toBe('install-failed')
  expect((await world.attempt(...start)).json.error.message).toContain('coppice install gemini')
  published = true
  expect(await world.cli('install', 'gemini')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/package\.tgz.*Gemini is installed/s),
  })
  expect(await world.json(...start)).toMatchObject({ status: 'review', containment: 'sandbox' })
  expect(await world.json('doctor')).toContainEqual({
    name: 'agent gemini',
    ok: true,
    detail: expect.stringContaining(world.data),
  })
  await (await world.api()).client.targets.remove({ target: 'gemini' })
  expect((await world.attempt(...start)).json.error.code).toBe('agent-missing')
})

test("Claude's plan shows while it asks, and starting on it later leaves the plan mode", async ({
  world,
}) => {
  await useAgents(world, ['claude'])
  const plan = 'First the heron'
  const { client } = await world.api()
  const { id, worktree, approvals } = await agentSession(
    world,
    world.repository(),
    'claude',
    () => [call('ExitPlanMode', { plan })],
    { choices: { mode: 'plan' } },
  )
  expect(approvals).toMatchObject([{ request: { kind: 'question', yesOrNo: true } }])
  expect(await client.plans.get({ id })).toBe(plan)
  await world.answer(id, false)
  expect(await world.events(id, 'tool.started')).toMatchObject([{ summary: { kind: 'question' } }])
  expect(await world.events(id, 'tool.finished')).toMatchObject([
    { result: { ok: true, output: approvals[0].request.options[1] } },
  ])

  world.model.play([agents.claude.write(join(worktree, 'bird.txt'), 'heron\n'), say('Done with the heron.')])
  await client.plans.implement({ id })
  expect(await world.settled(id)).toMatchObject({
    answer: 'Done with the heron.',
    choices: { mode: 'default' },
  })
  expect(read(worktree, 'bird.txt')).toBe('heron\n')
})
