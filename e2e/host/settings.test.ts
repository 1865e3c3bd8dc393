import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { held, readFile, run, runOutside, say } from '../support/scripted-model.ts'
import { FILE_SYSTEM } from '../support/system.ts'
import { read, root, write } from '../support/world.ts'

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
  expect((await world.attempt('doctor')).json).toContainEqual({
    name: 'settings',
    ok: false,
    detail: expect.stringContaining('.vscode/settings.json, line 3'),
    problem: expect.objectContaining({ message: expect.stringContaining('line 3') }),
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
  world.settings({ 'chat.promptFilesLocations': false })
  expect((await world.session(world.repository(), [])).status).toBe('review')
  expect((await world.attempt('doctor')).json.find(({ name }) => name === 'settings').detail).toContain(
    'chat.promptFilesLocations',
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

const reading = [readFile('secret.txt'), run('cat secret.txt')]
const withSecret = (world, files, name) => world.repository({ 'secret.txt': 'swordfish\n', ...files }, name)

test('denyRead holds when it is nested, in another case and a string, for a folder named with ~', async ({
  world,
}) => {
  const nested = FILE_SYSTEM.toUpperCase()
    .split('.')
    .reduceRight((inner, word) => ({ [word]: inner }), { denyread: 'secret.txt' })
  world.settings({ 'coppice.repositories': { '~/code/mine/': nested } })
  for (const repository of [withSecret(world, workspace(nested)), withSecret(world, {}, 'mine')]) {
    expect((await world.session(repository, reading)).status).toBe('review')
    expect(world.model.results()[0]).toContain('listed under denyRead')
  }
  expect(world.model.raw()).not.toContain('swordfish')
  await world.session(withSecret(world, {}, 'other'), reading)
  expect(world.model.results()).toEqual(reading.map(() => expect.stringContaining('swordfish')))
})

test('no turn of any kind starts while a restriction cannot be understood, and each goes on once it is fixed', async ({
  world,
}) => {
  const repository = withSecret(world)
  const idle = await world.session(repository, [])
  const thinking = held(readFile('README.md'))
  const busy = await world.session(repository, [thinking, say('Over.')], { detach: true })
  await thinking.reached
  const lacksComma = `{\n"editor.tabSize": 2\n"${FILE_SYSTEM}": { "denyRead": ["secret.txt"] } }`
  write(repository, { '.vscode/settings.json': lacksComma })
  const named = `${repository}/.vscode/settings.json, line 3: Comma expected.`
  world.model.script('Read it', reading)

  await world.json('send', busy.id, 'Read it', '--steer', '--detach')
  thinking.release()
  expect((await world.settled(busy.id)).problem.message).toContain(named)
  expect((await world.cli('send', idle.id, 'Read it')).stderr).toContain(named)
  await world.stopHost()
  const first = await world.attempt('run', 'Read it', '--repo', repository)
  expect([first.status, first.json.error.message]).toEqual([
    1,
    expect.stringMatching(/line 3: .* No turn starts until this is fixed. Go on with `coppice retry /),
  ])
  const { client } = await world.api()
  const { repositoryId } = idle
  const schedule = { cron: '0 0 1 1 *', timeZone: 'UTC' }
  const nightly = await client.automations.save({ name: 'Nightly', repositoryId, task: 'Read it', schedule })
  const automated = await world.attempt('automations', 'run', nightly.id)
  expect(automated.json.error.message).toContain(named)
  expect(world.model.raw()).not.toContain('Read it')
  expect((await world.session(world.repository(undefined, 'other'), [])).status).toBe('review')

  write(repository, { '.vscode/settings.json': lacksComma.replace(': 2', ': 2,') })
  for (const { id } of [busy, idle, first.json.session, automated.json.session]) {
    expect((await world.json('retry', id)).status).toBe('review')
    expect(world.model.results().at(-2)).toContain('listed under denyRead')
  }
  expect(world.model.raw()).not.toContain('swordfish')
})

test('a misspelt key is named with the nearest, and stops the turn only where it would restrict', async ({
  world,
}) => {
  const repository = world.repository(workspace({ 'editor.tabSise': 2, 'coppice.setupComand': 'true' }))
  const other = world.repository(undefined, 'other')
  world.settings({ 'coppice.repositories': { [other]: { 'chat.agent.networkFiltre': true } } })
  expect(await world.cli('run', 'Go', '--repo', repository, '--trust')).toMatchObject({
    status: 0,
    stderr: `Warning: ${repository}/.vscode/settings.json, line 3: coppice.setupComand: There is no such setting. The nearest is coppice.setupCommand.\n`,
  })
  expect((await world.session(other, [])).problem.message).toContain('nearest is chat.agent.networkFilter.')
  world.settings({ 'coppice.repositories': {}, 'coppice.limits.dailyDolars': 5 })
  expect(await world.cli('run', 'Go', '--repo', repository)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(
      'dailyDolars: There is no such setting. The nearest is coppice.limits.dailyDollars.',
    ),
  })
})

test('a settings file that is a broken link is not taken for none', async ({ world }) => {
  const repository = world.repository({ '.vscode': 'Not a folder\n' })
  const { id, status } = await world.session(repository, [])
  expect(status).toBe('review')
  rmSync(join(repository, '.vscode'))
  mkdirSync(join(repository, '.vscode'))
  symlinkSync('../../dotfiles/settings.json', join(repository, '.vscode/settings.json'))
  expect((await world.reply(id, [])).problem.message).toContain('settings.json, which cannot be read')
})
