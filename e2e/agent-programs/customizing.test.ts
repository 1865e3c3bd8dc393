// Coppice's agents, prompts, skills, memory and caps, with the real agent programs.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { testedAgents } from '../../scripts/test-tools.js'
import { AGENT_KEY, agentSession, agents, tell, useAgents, withNamespaces } from '../support/agents.ts'
import { test } from '../support/fixtures.ts'
import { say, using } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const files = {
  'README.md': '# Project\n',
  '.github/agents/poet.agent.md': '---\nname: Poet\ndescription: Rhymes\n---\nAnswer in couplets.\n',
  '.github/prompts/greet.prompt.md': 'Greet the heron warmly.\n',
  '.github/skills/brew/SKILL.md': '---\nname: brew\ndescription: For making tea\n---\nWarm the pot first.\n',
  '.claude/skills/bake/SKILL.md': '---\nname: bake\ndescription: For making bread\n---\nKnead the dough.\n',
}

const times = (text, wanted) => text.split(wanted).length - 1

describe.each(testedAgents())('%s', (target) => {
  const agent = agents[target]

  test("gets a custom agent, a prompt file, skills and the user's memory, each once", async ({ world }) => {
    await useAgents(world, [target], target === 'codex' ? { url: await withNamespaces(world) } : {})
    write(world.data, { 'memory/user/style.md': 'The user likes tabs.\n' })
    const steps = () => [agent.mcp('load_skill', { name: 'brew' })]
    const { id, approvals } = await agentSession(world, world.repository(files), target, steps, {
      agent: 'Poet',
      task: '/greet',
    })
    if (approvals[0]) await world.answer(id, true)
    await tell(world, id, '/bake now')
    const wanted = [
      'Answer in couplets.',
      'Greet the heron warmly.',
      'The user likes tabs.',
      'Warm the pot first.',
      'Knead the dough.',
    ]
    expect(wanted.map((text) => times(world.model.heard(), text))).toEqual([1, 1, 1, 1, 1])
  })

  test('says what it has used, which is priced by its model', async ({ world }) => {
    await useAgents(world, [target])
    if (target === 'codex')
      write(world.home, {
        '.codex/config.toml': read(world.home, '.codex/config.toml').replace('mock-model', 'gpt-5.1'),
      })
    const spend = () => [using(say('Done.'), 100_000, 0)]
    const { id } = await agentSession(world, world.repository(), target, spend)
    // Behind a gateway, these two name no model that has a price.
    const dollars = ['copilot', 'opencode'].includes(target) ? null : expect.any(Number)
    expect(await world.json('cost', id)).toMatchObject([{ inputTokens: 100_000, dollars }])
  })

  test('changes nothing under Ask and Plan, and then carries its plan out', async ({ world }) => {
    await useAgents(world, [target])
    const repository = world.repository()
    const tries = (folder) => [agent.write(join(folder, 'by-tool'), 'x\n'), agent.run('touch by-shell')]
    const options = { task: '/ask How does it work?', permissions: 'bypass' }
    const { id, worktree } = await agentSession(world, repository, target, () => tries(repository), options)
    expect([existsSync(worktree), world.git(repository, 'status', '--porcelain')]).toEqual([false, ''])
    await tell(world, id, '/plan Add a file', [...tries(worktree), say('# The plan\n\n1. Add it.')])
    expect([await world.json('plan', id), await world.json('changes', id)]).toEqual([
      { text: '# The plan\n\n1. Add it.' },
      [],
    ])
    world.settings({ 'coppice.checks.commands': ['touch probe && rm probe'] })
    expect(await world.json('checks', id, '--run')).toMatchObject([{ state: 'passed' }])
    world.model.play(tries(worktree))
    await world.json('implement', id)
    expect([read(worktree, 'by-tool'), read(worktree, 'by-shell')]).toEqual(['x\n', ''])
  })
})

test("Claude's own figures count towards a cap, once each, also after a restart", async ({ world }) => {
  await useAgents(world, ['claude'])
  const spend = () => [using(say('Done.'), 100_000, 0)]
  const { id } = await agentSession(world, world.repository(), 'claude', spend)
  const cost = async () => (await world.json('cost', id))[0].dollars
  const each = await cost()
  expect(each).toBeGreaterThan(0.1)
  await tell(world, id, 'Again', spend())
  await world.stopHost()
  await tell(world, id, 'And more', [using(say('Done.'), 300_000, 0)])
  expect(await cost()).toBeCloseTo(5 * each, 1)
  world.settings({ 'coppice.limits.dailyDollars': each })
  await world.stopHost()
  expect((await tell(world, id, 'Once more')).approvals).toMatchObject([
    { request: { cause: expect.stringContaining('have spent') } },
  ])
})

test('Claude on Bedrock works with a Bedrock key, and otherwise says what it lacks, as on Vertex', async ({
  world,
}) => {
  await useAgents(world, ['claude'], { signedIn: false })
  Object.assign(world.env, {
    AWS_SECRET_ACCESS_KEY: 'not-for-the-agent',
    AWS_ACCESS_KEY_ID: 'DUMMY',
    AWS_EC2_METADATA_DISABLED: 'true',
  })
  const repository = world.repository()
  const under = (env) => {
    write(world.home, { '.claude/settings.json': JSON.stringify({ env }) })
    return agentSession(world, repository, 'claude', () => [
      ...Array(2).fill(agents.claude.run('env')),
      ...Array(2).fill(say('From the cloud.')),
    ])
  }
  expect((await under({ CLAUDE_CODE_USE_VERTEX: '1' })).problem.message).toContain('has no Google login')
  expect((await under({ CLAUDE_CODE_USE_BEDROCK: '1' })).problem.message).toContain(
    'AWS_BEARER_TOKEN_BEDROCK',
  )
  const env = {
    CLAUDE_CODE_USE_BEDROCK: '1',
    AWS_REGION: 'us-west-2',
    AWS_BEARER_TOKEN_BEDROCK: AGENT_KEY,
    ANTHROPIC_BEDROCK_BASE_URL: world.model.url,
  }
  expect(await under(env)).toMatchObject({ status: 'review', answer: 'From the cloud.' })
  expect(world.model.heard()).toContain('PORT=')
  expect(world.model.heard()).not.toContain('not-for-the-agent')
})

test('a plan outlasts the word that the sandbox blocked something', async ({ world }) => {
  await useAgents(world, ['claude'])
  const steps = () => [
    agents.claude.run('curl -s http://blocked.invalid'),
    say('# The plan\n\n1. Add it.'),
    say('The plan stands.'),
  ]
  const options = { task: '/plan Add a file', permissions: 'bypass' }
  const { id, answer } = await agentSession(world, world.repository(), 'claude', steps, options)
  expect([answer, await world.json('plan', id)]).toEqual([
    'The plan stands.',
    { text: '# The plan\n\n1. Add it.' },
  ])
})
