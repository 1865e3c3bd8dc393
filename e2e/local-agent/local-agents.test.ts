import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import {
  askUser,
  call,
  create,
  delegate,
  edit,
  held,
  readFile,
  remember,
  run,
  say,
  together,
  toolNames,
  using,
} from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const PLAN = '# Greet people\n\n## Steps\n1. Write greeting.txt\n'
const savePlan = remember('/memories/session/plan.md', PLAN)
const NO_TOOL = expect.stringContaining('There is no tool named')
const writers = [
  create('a', 'a'),
  run('touch b'),
  call('apply_patch', { input: '*** Begin Patch\n*** Add File: c\n+c\n*** End Patch' }),
]

describe('Ask', () => {
  test('cannot change anything at any level, nor through a subagent', async ({ world }) => {
    world.model.script('Write for me', writers)
    const steps = [...writers, delegate('Write for me', { agentName: 'Agent' }), readFile('README.md')]
    const { id, status } = await world.session(world.repository(), steps, {
      agent: 'ask',
      permissions: 'autopilot',
    })
    expect(world.model.results()).toEqual([NO_TOOL, NO_TOOL, NO_TOOL, 'Done.', '1\t# Project'])
    expect(toolNames(world.model.requests[0])).toEqual([
      'read_file',
      'list_dir',
      'file_search',
      'grep_search',
      'semantic_search',
      'get_changed_files',
      'get_errors',
      'list_code_usages',
      'fetch_webpage',
      'runSubagent',
      'vscode_askQuestions',
    ])
    expect([status, await world.json('changes', id)]).toEqual(['review', []])
  })

  test('is a file, whose body the model gets, and lasts until another is picked', async ({ world }) => {
    const repository = world.repository()
    const { id } = await world.json('run', 'Why?', '--repo', repository, '--trust', '--agent', 'Ask')
    const { client } = await world.api()
    const ask = (await client.agents.list(await world.get(id))).find(({ name }) => name === 'Ask')
    expect([ask.path.endsWith('ask.agent.md'), read(ask.path)]).toEqual([true, ask.source])
    await world.reply(id, [])
    expect(world.model.said('system')[0]).toContain(ask.instructions)
    const { worktree } = await world.reply(id, [create('a', 'a')], { agent: 'Agent' })
    expect(read(worktree, 'a')).toBe('a')
    expect((await world.attempt('send', id, 'Hi', '--agent', 'Nobody')).json.error.message).toContain(
      'Agent, Ask, Plan',
    )
  })
})

describe('Plan', () => {
  test('researches, asks, saves a plan and has it implemented, each with its own model', async ({
    world,
  }) => {
    const repository = world.repository({
      '.vscode/settings.json': JSON.stringify({
        'chat.planAgent.defaultModel': 'mock/planner',
        'github.copilot.chat.implementAgent.model': 'mock/builder',
      }),
    })
    world.model.script('Add a greeting', [
      delegate('Look around'),
      askUser('Which language?', 'English'),
      create('a', 'a'),
      savePlan,
      say('Planned.'),
    ])
    const { id, title } = await world.session(repository, [], { task: '/plan Add a greeting' })
    await world.answer(id, true, 'English')
    expect([title, world.model.said('user'), world.model.results()]).toEqual([
      'Add a greeting',
      ['Add a greeting'],
      ['Done.', expect.stringContaining('English'), NO_TOOL, 'Saved /memories/session/plan.md.'],
    ])
    expect(new Set(world.model.requests.map(({ model }) => model))).toEqual(new Set(['planner']))
    expect([await world.json('plan', id), await world.json('changes', id)]).toEqual([{ text: PLAN }, []])

    world.model.script('Implement the plan.', [create('greeting.txt', 'Hello')])
    for (const where of [['--target', 'local'], []]) {
      const done = await world.json('implement', id, ...where)
      expect([done.id === id, done.agent, read(done.worktree, 'greeting.txt')]).toEqual([
        where.length === 0,
        'Agent',
        'Hello',
      ])
      expect([world.model.requests.at(-1).model, world.model.said('user').at(-1)]).toEqual([
        'builder',
        expect.stringContaining(PLAN),
      ])
      expect(await world.json('plan', done.id)).toEqual({ text: PLAN })
    }
  })

  test('a model that no provider has is named, and one that the user picks comes first', async ({
    world,
  }) => {
    world.settings({ 'chat.planAgent.defaultModel': 'Nowhere 9 (copilot)' })
    const { id } = await world.session(world.repository(), [], { agent: 'Plan' })
    expect((await world.events(id, 'turn.steered'))[0].text).toContain(
      'No provider has “Nowhere 9 (copilot)”',
    )
    const { client } = await world.api()
    await client.settings.set({ key: 'chat.planAgent.defaultModel', value: 'mock/planner' })
    await world.reply(id, [], { agent: 'Agent' })
    await world.reply(id, [], { agent: 'Plan' })
    await world.reply(id, [], { model: 'mock/scripted' })
    const fork = await world.json('fork', id, (await world.json('checkpoints', id)).at(-1).id)
    await world.reply(fork.id, [])
    expect(world.model.requests.map(({ model }) => model)).toEqual([
      'scripted',
      'scripted',
      'planner',
      'scripted',
      'scripted',
    ])
  })

  test('additional tools never include one that edits, and each command asks even under Bypass', async ({
    world,
  }) => {
    world.settings({ 'github.copilot.chat.planAgent.additionalTools': ['execute/runInTerminal', 'edit'] })
    const { id, approvals } = await world.session(
      world.repository(),
      [create('a', 'a'), run('echo looked')],
      { agent: 'Plan', permissions: 'bypass' },
    )
    expect(approvals).toMatchObject([{ request: { command: 'echo looked' }, offers: [] }])
    await world.answer(id, true)
    expect(world.model.results()).toEqual([NO_TOOL, expect.stringContaining('looked')])
  })

  test('opens in the editor, and what is saved there is what gets implemented', async ({ world }) => {
    write(world.home, { editor: '#!/bin/sh\necho "2. And wave" >> "$1"\n' })
    world.settings({ 'coppice.openWith': { editor: [join(world.home, 'editor'), '{path}'] } })
    const { id } = await world.session(world.repository(), [], { agent: 'Plan' })
    expect((await world.attempt('implement', id)).json.error.code).toBe('no-plan')
    await world.reply(id, [savePlan])
    await (await world.api()).client.plans.openInEditor({ id })
    await until('the edit', async () => (await world.json('plan', id)).text.includes('wave'))
    await world.json('implement', id)
    expect(world.model.said('user').at(-1)).toContain('2. And wave')
  })
})

describe('subagents', () => {
  test('start afresh, run at once, return only their answers and have their own cost', async ({ world }) => {
    const repository = world.repository({ 'AGENTS.md': 'Use tabs.', shared: 'one\ntwo\n' })
    await world.session(repository, [remember('/memories/me.md', 'Likes walruses')])
    const [first, second] = [
      held(using(edit('shared', 'one', '1'), 100, 10)),
      held(edit('shared', 'two', '2')),
    ]
    world.model.script('First part', [first, using(say('Did the first'), 200, 20)])
    world.model.script('Second part', [second, run('echo made > made'), say('Did the second')])
    const { id, worktree } = await world.session(
      repository,
      [together(delegate('First part'), delegate('Second part'))],
      { task: 'The whole', detach: true },
    )
    await Promise.all([first.reached, second.reached])
    const [{ messages, ...request }] = world.model.about('First part')
    expect(messages).toEqual([
      { role: 'system', content: expect.stringContaining('Use tabs.') },
      { role: 'user', content: 'First part' },
    ])
    expect(messages[0].content).not.toMatch(/walruses|The whole/)
    expect(toolNames(request).filter((name) => /memory|insight|Subagent|Questions|todo/.test(name))).toEqual(
      [],
    )
    first.release()
    second.release()
    await world.settled(id)
    expect(world.model.results()).toEqual(['Did the first', 'Did the second'])
    expect(read(worktree, 'shared')).toBe('1\n2\n')
    expect(new Set((await world.json('checkpoints', id)).flatMap(({ by }) => by ?? []))).toEqual(
      new Set(['agent']),
    )
    const [{ callId }] = await world.events(id, 'tool.started')
    const own = (await world.events(id, 'model.exchanged')).filter(
      ({ exchange }) => exchange.within?.[0] === callId,
    )
    expect(own.map(({ exchange }) => exchange.usage.inputTokens)).toEqual([100, 200])
  })

  test("ask as the parent would, stop with it, and a failed one is the parent's to handle", async ({
    world,
  }) => {
    world.model.script('Sensitive', [create('package.json', '{}')])
    world.model.script('Slow', [run('touch started; sleep 4242')])
    world.model.script('Doomed', [{ status: 400, error: { message: 'No luck' } }])
    const { id, worktree } = await world.session(world.repository(), [
      delegate('Doomed'),
      together(delegate('Sensitive'), delegate('Slow')),
    ])
    expect((await world.settled(id)).approvals[0].request.path).toBe('package.json')
    await until('the command', () => existsSync(join(worktree, 'started')))
    expect(await world.json('stop', id)).toMatchObject({ status: 'interrupted', approvals: [] })
    expect(world.processes().filter((line) => line.includes('4242'))).toEqual([])
    await world.reply(id, [])
    expect(world.model.results()).toEqual([
      expect.stringMatching(/subagent failed.*No luck/),
      ...Array(2).fill(expect.stringContaining('interrupted')),
    ])
  })

  test('when the user stops one at a limit, the others stop too', async ({ world }) => {
    const slow = held(readFile('README.md'))
    world.model.script('Stuck', Array(3).fill(readFile('nothing')))
    world.model.script('Busy', [slow, create('late', 'late')])
    const { id } = await world.session(world.repository(), [together(delegate('Stuck'), delegate('Busy'))])
    await (await world.api()).client.sessions.answer({ id, allow: false })
    slow.release()
    expect([(await world.settled(id)).status, world.model.about('Busy').length]).toEqual(['review', 1])
  })

  test.for([
    [false, 1],
    [true, 5],
  ])('with nesting %s, go %i deep', async ([allowed, depth], { world }) => {
    world.settings({ 'chat.subagents.allowInvocationsFromSubagents': allowed })
    world.model.script('Go deeper', [delegate('Go deeper')])
    const { id, status } = await world.session(world.repository(), [delegate('Go deeper')])
    const depths = (await world.events(id, 'model.exchanged')).map(
      ({ exchange }) => exchange.within?.length ?? 0,
    )
    expect([status, Math.max(...depths)]).toEqual(['review', depth])
  })
})
