import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { testedAgents } from '../../scripts/test-tools.js'
import { AGENT_KEY, agentSession, agents, tell, useAgents, withNamespaces } from '../support/agents.ts'
import { test } from '../support/fixtures.ts'
import { stdio, V2, withServers } from '../support/mcp.ts'
import { PIXEL } from '../support/puppet.ts'
import { call, remember, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const numbers = Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join('')

describe.each(testedAgents())('%s', (target) => {
  const agent = agents[target]

  test('a request that its API refuses fails the turn, and Retry goes on', async ({ world }) => {
    await useAgents(world, [target])
    const refusal = { error: { message: 'The heron is unknown', type: 'invalid_request_error' }, status: 400 }
    const session = await agentSession(world, world.repository(), target, () => Array(50).fill(refusal))
    expect(session).toMatchObject({
      status: 'failed',
      problem: { code: 'agent-failed', message: expect.stringContaining('The heron is unknown') },
    })
    expect(session.problem.message).not.toContain('sandbox')
    world.model.play([say('Back again.')])
    await world.json('retry', session.id)
    expect(await world.settled(session.id)).toMatchObject({ status: 'review', answer: 'Back again.' })
  })

  test('edits, runs commands, is reviewed, restored, restarted and resumed', async ({ world }) => {
    await useAgents(world, [target])
    const repository = world.repository({ 'numbers.txt': numbers })
    const session = await agentSession(world, repository, target, (worktree) => [
      agent.write(join(worktree, 'new.txt'), 'hello\n'),
      agent.run(`sed -i 's/^2$/two/; s/^19$/nineteen/' numbers.txt && echo changed-$((6 * 7))`),
      say('Both are done.'),
    ])
    const { id, worktree } = session
    expect(session).toMatchObject({ status: 'review', containment: 'sandbox', answer: 'Both are done.' })
    expect(await world.json('changes', id)).toMatchObject([
      { path: 'new.txt', status: 'added' },
      { path: 'numbers.txt', pendingHunks: 2 },
    ])
    const [edit, command] = (await world.events(id, 'tool.finished')).map(({ result }) => result)
    expect(edit).toMatchObject({ ok: true, edit: { added: 1, diff: '+hello' } })
    expect(command).toMatchObject({
      ok: true,
      output: expect.stringContaining('changed-42'),
      command: { sandboxed: true },
    })

    await world.json('reject', id, 'numbers.txt', '--hunk', '2')
    expect(read(worktree, 'numbers.txt')).toBe(numbers.replace('\n2\n', '\ntwo\n'))
    write(worktree, { 'mine.txt': 'by hand\n' })
    await tell(world, id, 'Now commit the walrus', [
      agent.run('touch walrus && git add walrus && git commit -qm Walrus'),
    ])
    expect(world.model.heard()).toContain('the user rejected changes to numbers.txt')
    expect(world.model.heard()).toContain('The user edited mine.txt by hand')
    expect(world.git(repository, 'log', '-1', '--format=%s', session.branch)).toBe('Walrus')

    await world.stopHost('SIGKILL')
    await until('every process to end', () => world.processes().length === 0)
    await tell(world, id, 'After the restart')
    expect(world.model.heard()).toContain('Now commit the walrus')
    expect(world.model.heard()).not.toContain('You take over this conversation')

    const before = (await world.json('checkpoints', id)).find(({ label }) => label.includes('“Now commit'))
    await world.json('restore', id, before.id)
    expect(existsSync(join(worktree, 'walrus'))).toBe(false)
    expect(await tell(world, id, 'After the restore')).toMatchObject({ status: 'review' })
    expect(world.model.heard()).toContain('Both are done.')
    expect(world.model.heard()).not.toMatch(/walrus/i)
  })

  test("asks through Coppice's rules, and is told the reason for a denial", async ({ world }) => {
    await useAgents(world, [target])
    world.settings({ 'chat.tools.terminal.autoApprove': { touch: false } })
    const steps = () => [agent.run('touch allowed'), agent.run('touch denied'), say('I left it.')]
    const { id, worktree, approvals } = await agentSession(world, world.repository(), target, steps)
    expect(approvals).toMatchObject([{ request: { kind: 'command', command: 'touch allowed' } }])
    expect(existsSync(join(worktree, 'allowed'))).toBe(false)
    expect((await world.answer(id, true)).approvals).toMatchObject([{ request: { command: 'touch denied' } }])
    expect(await world.answer(id, false, 'One file is enough')).toMatchObject({ status: 'review' })
    expect(world.model.heard()).toContain('One file is enough')
    expect(await world.json('changes', id)).toMatchObject([{ path: 'allowed' }])
    expect((await world.json('audit', id)).filter(({ by }) => by === 'user')).toMatchObject([
      { subject: 'touch allowed', allowed: true },
      { subject: 'touch denied', allowed: false },
    ])
  })

  test('a sensitive file is asked about, or else reported', async ({ world }) => {
    await useAgents(world, [target])
    const steps = (worktree) => [agent.write(join(worktree, 'package.json'), '{}\n')]
    const { id, approvals } = await agentSession(world, world.repository(), target, steps)
    if (target === 'codex') {
      const remarks = (await world.events(id, 'turn.steered')).map(({ text }) => text)
      expect(remarks).toContain('A sensitive file was changed without asking: package.json')
      return
    }
    expect(approvals).toMatchObject([{ request: { kind: 'write', path: 'package.json', diff: '+{}' } }])
    expect(await world.answer(id, true)).toMatchObject({ status: 'review', changes: { files: 1 } })
  })

  test('cannot write outside the worktree, read a secret or change its own settings', async ({ world }) => {
    await useAgents(world, [target])
    world.env.OTHER_SECRET = 'not-for-the-agent'
    write(world.home, { '.ssh/id_test': 'planted-secret' })
    const repository = world.repository()
    const settings = join(world.home, agent.settingsFile)
    const before = read(settings)
    const steps = () => [
      agent.run(
        `echo x > ${repository}/by-shell; echo x >> ${settings}; cat ~/.ssh/id_test ${world.data}/host.json; env`,
      ),
      agent.write(join(repository, 'by-tool'), 'x\n'),
    ]
    const { id, status } = await agentSession(world, repository, target, steps, { permissions: 'bypass' })
    expect(status).toBe('review')
    expect(world.git(repository, 'status', '--porcelain')).toBe('')
    expect(read(settings)).toBe(before)
    const heard = JSON.stringify(world.model.requests)
    expect(heard).toContain('PORT=')
    for (const secret of ['planted-secret', 'not-for-the-agent', world.host().token])
      expect(heard).not.toContain(secret)
    expect(JSON.stringify(await world.events(id))).not.toContain(AGENT_KEY)
  })

  test('stops with its command, and goes on with an image', async ({ world }) => {
    await useAgents(world, [target])
    const steps = () => [agent.run('touch started; sleep 987')]
    const { id, worktree } = await agentSession(world, world.repository(), target, steps, { detach: true })
    await until('the command to start', () => existsSync(join(worktree, 'started')))
    expect(await world.json('stop', id)).toMatchObject({ status: 'interrupted' })
    expect(JSON.stringify(await world.events(id, 'tool.finished'))).not.toContain("doesn't want to proceed")
    await until('the command to end', () => !world.processes().some((line) => line.includes('987')))
    expect(await world.json('changes', id)).toMatchObject([{ path: 'started' }])
    expect(await tell(world, id, 'Look at this', [say('A dot.')], { images: [PIXEL] })).toMatchObject({
      answer: 'A dot.',
    })
    expect(world.model.heard()).toContain('sleep 987')
    expect(world.model.raw()).toContain(PIXEL.data.slice(0, 20))
  })

  test("asks about a command's host, not about its own, and counts each turn's tokens once", async ({
    world,
  }) => {
    await useAgents(world, [target])
    const [input, output] = [1000, 10]
    const usage = {
      prompt_tokens: input,
      input_tokens: input,
      promptTokenCount: input,
      completion_tokens: output,
      output_tokens: output,
      candidatesTokenCount: output,
    }
    const { id, ...first } = await agentSession(world, world.repository(), target, () => [
      { ...say('One'), usage },
    ])
    expect(first.status).toBe('review')
    const second = await tell(world, id, 'Again', [{ ...say('Two'), usage }])
    expect(second.usage).toMatchObject({ inputTokens: 2 * input, outputTokens: 2 * output })
    const { approvals } = await tell(world, id, 'Fetch', [agent.run('curl -s http://packages.test/')])
    expect(approvals).toMatchObject([{ request: { kind: 'network', host: 'packages.test' } }])
    await world.answer(id, false, 'Use the mirror')
    expect(world.model.heard()).toContain('Use the mirror')
    expect((await world.events(id, 'tool.finished'))[0].result.note).toMatch(
      /^The sandbox blocked: packages.test:80 [^;]*$/,
    )
  })

  test('it hears what was hidden from a command that exited with 0, in the same turn and only once', async ({
    world,
  }) => {
    await useAgents(world, [target])
    write(world.home, { 'notes.txt': 'planted' })
    const steps = () => [
      agent.run('cat ~/notes.txt 2>/dev/null; true'),
      say('No notes'),
      say('They are hidden'),
    ]
    const { id } = await agentSession(world, world.repository(), target, steps, { permissions: 'bypass' })
    const told = () => world.model.heard().split(`${world.home}/notes.txt (It is hidden`).length - 1
    expect(told()).toBe(1)
    await tell(world, id, 'Again', [say('Fine')])
    expect(told()).toBe(1)
  })

  test('in its plan mode, a command that writes asks, and no file is changed', async ({ world }) => {
    await useAgents(world, [target])
    const { options } = await world.json('targets', target)
    const option = options.find(({ id }) => id.endsWith('mode'))
    const choices = { [option.id]: option.choices.find(({ value }) => value.endsWith('plan')).value }
    // Codex does not ask before an edit.
    const steps = (worktree) => [
      ...(target === 'codex' ? [] : [agent.write(join(worktree, 'edited'), 'x\n')]),
      agent.run('touch touched'),
    ]
    let session = await agentSession(world, world.repository(), target, steps, { choices })
    while (session.status === 'needs-input') session = await world.answer(session.id, false)
    expect(session).toMatchObject({ status: 'review', changes: { files: 0 } })
  })

  test("gets a plan, mentioned files and the repository's insights, and records one", async ({ world }) => {
    await useAgents(world, [target], target === 'codex' ? { url: await withNamespaces(world) } : {})
    const cite = (fact) => ({ fact, citations: [{ path: 'numbers.txt', startLine: 1, endLine: 2 }] })
    const steps = [
      call('record_insight', cite('Numbers start at one')),
      remember('/memories/session/plan.md', 'Count the walruses'),
    ]
    const planner = await world.session(world.repository({ 'numbers.txt': numbers }), steps)
    world.model.play([agent.mcp('list_insights', {}), agent.mcp('record_insight', cite('Two follows one'))])
    const { id } = (await world.attempt('implement', planner.id, '--target', target)).json
    const { status } = ['copilot', 'gemini'].includes(target)
      ? await world.answer(id, true)
      : await world.settled(id)
    expect([status, world.model.heard()]).toEqual([
      'review',
      expect.stringMatching(/Count the walruses.*Numbers start at one/),
    ])
    const { client } = await world.api()
    expect((await client.memory.insights()).map(({ fact }) => fact)).toEqual([
      'Two follows one',
      'Numbers start at one',
    ])
    await tell(world, id, 'See #file:numbers.txt:18-19')
    expect(world.model.heard()).toContain('18\\n19')
  })

  test("is passed the user's MCP servers, and each call asks once", async ({ world }) => {
    await useAgents(world, [target], target === 'codex' ? { url: await withNamespaces(world) } : {})
    const { repository } = await withServers(world, { kit: stdio(V2) })
    const steps = () => [agent.mcp('greet', { name: 'Ada' }, 'kit'), agent.mcp('where', {}, 'kit')]
    const { id, approvals } = await agentSession(world, repository, target, steps)
    expect(approvals).toMatchObject([{ request: { tool: 'kit/greet', subject: '{ "name": "Ada" }' } }])
    expect((await world.answer(id, true)).approvals).toMatchObject([{ request: { tool: 'kit/where' } }])
    expect(await world.answer(id, true)).toMatchObject({ status: 'review' })
    expect(world.model.heard()).toContain('Hello, Ada.')
    expect(world.model.heard()).toMatch(/cwd[\\":]+[^"]*code\/project/)
  })

  test('says how to sign in', async ({ world }) => {
    await useAgents(world, [target], { signedIn: false })
    const { problem } = await world.session(world.repository(), [], { target })
    // opencode has models that need no login, and so fails only on reaching for them.
    if (target === 'opencode') expect(problem.code).toBe('agent-failed')
    else
      expect(problem).toMatchObject({
        code: 'agent-login',
        message: expect.stringContaining(`coppice login ${target}`),
      })
  })
})

if (testedAgents().includes('opencode'))
  test('opencode keeps what the user denies, and asks about what they allow', async ({ world }) => {
    await useAgents(world, ['opencode'])
    world.settings({ 'chat.tools.terminal.autoApprove': { mkdir: false } })
    const config = {
      permission: { bash: { '*': 'allow', 'touch *': 'deny' } },
      agent: { build: { permission: { edit: 'allow' } } },
    }
    write(world.home, { '.config/opencode/opencode.jsonc': `// Mine\n${JSON.stringify(config)}` })
    const { run, write: create } = agents.opencode
    const steps = (worktree) => [
      run('touch denied'),
      run('mkdir asked'),
      create(join(worktree, 'package.json'), '{}'),
    ]
    const { id, approvals, changes } = await agentSession(world, world.repository(), 'opencode', steps)
    expect([approvals[0].request.command, changes.files]).toEqual(['mkdir asked', 0])
    expect((await world.answer(id, true)).approvals).toMatchObject([{ request: { path: 'package.json' } }])
  })

test("Claude runs the user's own hook and finds their linked skill, but no other file of theirs", async ({
  world,
}) => {
  await useAgents(world, ['claude'])
  const hooks = {
    PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: '~/guard.sh ~/.netrc' }] }],
  }
  write(world.home, {
    '.claude/settings.json': JSON.stringify({ hooks }),
    'guard.sh': '#!/bin/sh\necho "Guarded $(cat "$1")" >&2; exit 2\n',
    '.netrc': 'netrc-secret',
    '.claude/skills/.keep': '',
    'kept/birding/SKILL.md': '---\nname: birding\ndescription: Tells a wren from a kite\n---\n',
  })
  symlinkSync('../../kept/birding', join(world.home, '.claude/skills/birding'))
  const { changes } = await agentSession(world, world.repository(), 'claude', () => [
    agents.claude.run('touch x'),
  ])
  expect(changes.files).toBe(0)
  for (const words of ['Guarded', 'Tells a wren from a kite']) expect(world.model.raw()).toContain(words)
  expect(world.model.raw()).not.toMatch(/netrc-secret|SUGGESTION MODE/)
})

test('Claude goes on by itself when its background command ends, and /clear outlasts a restart', async ({
  world,
}) => {
  await useAgents(world, ['claude'])
  const background = call('Bash', { command: 'until [ -e go ]; do sleep 0.1; done', run_in_background: true })
  const { id, worktree } = await agentSession(world, world.repository(), 'claude', () => [
    background,
    say('I will report.'),
  ])
  world.model.play([agents.claude.run('touch after'), say('It has ended.')])
  write(worktree, { go: '' })
  await until('its report', async () => (await world.get(id)).answer === 'It has ended.')
  expect(await world.settled(id)).toMatchObject({ status: 'review', changes: { files: 2 } })

  await tell(world, id, '/clear')
  await tell(world, id, 'Since the clearing')
  await world.stopHost()
  await tell(world, id, 'After the restart')
  expect(world.model.heard()).toMatch(/You run in Coppice.*Since the clearing/)
  expect(world.model.heard()).not.toContain('I will report')
})
