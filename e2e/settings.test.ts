import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from './support/fixtures.ts'
import { run, runOutside } from './support/scripted-model.ts'
import { read, root, write } from './support/world.ts'

const RULES = 'chat.tools.terminal.autoApprove'
const workspace = (values) => ({ '.vscode/settings.json': JSON.stringify(values, null, 2) })
const decisions = (world, repository, ...commands) =>
  Promise.all(
    commands.map(async (command) => (await world.json('explain', command, '--repo', repository)).decision),
  )

test("a repository's settings count once it is trusted, merge by key, and keep their last good values", async ({
  world,
}) => {
  world.settings({ [RULES]: { make: true, cargo: true } })
  const repository = world.repository(
    workspace({ [RULES]: { go: true, cargo: null }, 'coppice.defaultModel': 'sly/model' }),
  )
  expect(await decisions(world, repository, 'make', 'cargo', 'go')).toEqual(['allow', 'allow', 'ask'])
  expect(await world.json('explain', 'go test', '--repo', repository, '--trust')).toEqual({
    decision: 'allow',
    reason: `Allowed by the rule \`go\` of ${RULES}, from the repository's .vscode/settings.json.`,
  })
  expect(await decisions(world, repository, 'make', 'cargo', 'ls')).toEqual(['allow', 'ask', 'allow'])

  const off = JSON.stringify({ 'chat.agent.sandbox.enabled': 'off' })
  const { id, model } = await world.session(repository, [run(`echo '${off}' > .vscode/settings.json`)])
  expect([model, (await world.json('permissions', id)).sandbox]).toEqual(['mock/scripted', 'on'])

  write(repository, { '.vscode/settings.json': `{\n"${RULES}": {\n"go": "yes" } }` })
  expect(await decisions(world, repository, 'go')).toEqual(['allow'])
  expect(await world.json('doctor')).toContainEqual({
    name: 'settings',
    ok: false,
    detail: expect.stringContaining('.vscode/settings.json, line 3'),
  })
})

test('the policy overrides every layer, grant and level, and cannot be edited', async ({ world }) => {
  world.policy({
    [RULES]: { make: true },
    'chat.agent.sandbox.enabled': 'on',
    'chat.tools.global.autoApprove': false,
  })
  const loose = {
    [RULES]: { go: true },
    'chat.agent.sandbox.enabled': 'off',
    'chat.agent.sandbox.allowNetwork': true,
    'chat.permissions.default': 'autopilot',
  }
  world.settings(loose)
  const repository = world.repository(workspace(loose))
  const { id, approvals } = await world.session(repository, [runOutside('go')])
  expect([approvals[0].offers, await decisions(world, repository, 'make', 'go')]).toEqual([
    [],
    ['allow', 'ask'],
  ])
  expect(await world.json('permissions', id)).toMatchObject({ level: 'default', sandbox: 'on' })
  await world.json('stop', id)
  for (const command of [
    ['permissions', id, 'bypass'],
    ['retry', id, '--no-sandbox'],
    ['run', 'Go', '--repo', repository, '--permissions', 'autopilot'],
  ])
    expect((await world.attempt(...command)).json.error.code).toBe('setting-locked')
  const { client } = await world.api()
  await expect(client.settings.set({ key: RULES, value: {} })).rejects.toThrow('set by your administrator')
})

test('no turn starts under a policy that cannot be read', async ({ world }) => {
  world.policy('{\n"chat.agent.sandbox.enabled" "on" }')
  const { status, problem } = await world.session(world.repository(), [])
  expect([status, problem.message, world.model.requests]).toEqual([
    'failed',
    expect.stringContaining('policy.json, line 2'),
    [],
  ])
})

test('a file from before a key was known still works, but for that key', async ({ world }) => {
  world.settings({ 'chat.tools.edits.autoApprove': false })
  expect((await world.session(world.repository(), [])).status).toBe('review')
  expect((await world.json('doctor')).find(({ name }) => name === 'settings').detail).toContain(
    'chat.tools.edits.autoApprove',
  )
})

test('a pattern that cannot match is pointed at, and the rules beside it hold', async ({ world }) => {
  const repository = world.repository(workspace({ [RULES]: { make: true, '/go(/': false } }))
  expect(await world.json('explain', 'make', '--repo', repository, '--trust')).toEqual({
    decision: 'allow',
    reason: expect.stringMatching(/line 4: .*\/go\(\/: This pattern is invalid/),
  })
})

test('the settings files of real projects load, and their rules hold', async ({ world, skip }) => {
  const corpus = join(root, '../shared/corpus/settings')
  if (!existsSync(corpus)) skip('There is no corpus of settings files beside this checkout.')
  const repository = world.repository()
  await world.json('explain', 'ls', '--repo', repository, '--trust')
  const { client } = await world.api()
  const explain = (command) => client.permissions.explain({ command, folder: repository })
  let rulesTried = 0
  for (const name of readdirSync(corpus)) {
    const text = read(corpus, name)
    write(repository, { '.vscode/settings.json': text })
    expect([name, (await explain('pwd')).reason]).toEqual([
      name,
      `Allowed by the rule \`pwd\` of ${RULES}, from the defaults.`,
    ])
    const approvesScripts = text.includes('".specify/scripts/bash/": true')
    expect([name, (await explain('.specify/scripts/bash/setup.sh --json')).decision]).toEqual([
      name,
      approvesScripts ? 'allow' : 'ask',
    ])
    rulesTried += Number(approvesScripts)
  }
  expect(rulesTried).toBeGreaterThan(0)
})
