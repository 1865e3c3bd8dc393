import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import {
  button,
  card,
  choose,
  expectAccessible,
  goTo,
  openCoppice,
  openSession,
  openTab,
  statusLines,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { askUser, call, edit, run, runOutside, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const setting = (page, key) => page.getByRole('listitem', { name: key, exact: true })

test('approvals are edited, granted, audited and revoked', async ({ page, world }) => {
  const repository = world.repository({ 'package.json': '{\n  "scripts": { "build": "echo built" }\n}\n' })
  const session = await world.session(repository, [
    runOutside('echo theirs', 'To show something.'),
    runOutside('npm run build'),
    runOutside('npm run build -- --minify'),
    edit('package.json', 'built', 'done'),
    call('request_sandbox_access', { kind: 'port', target: '5432', explanation: 'The tests need Postgres.' }),
  ])
  await openCoppice(page, world, session)
  const dialog = page.getByRole('dialog')
  await button(dialog, 'Edit').click()
  await dialog.getByLabel('Command', { exact: true }).fill('')
  await button(dialog, 'Allow as edited').click()
  await expect(dialog).toContainText('Invalid arguments to run_in_terminal: command is empty.')
  await dialog.getByLabel('Command', { exact: true }).fill('echo mine')
  await expectAccessible(page)
  await button(dialog, 'Allow as edited').click()
  await expect(transcript(page)).toContainText('$ echo mine')

  await expect(dialog).toContainText('npm run build')
  await button(dialog, 'More ways to allow').click()
  await dialog.getByRole('radio', { name: 'npm run build with any arguments' }).click()
  await expectAccessible(page)
  await button(dialog, 'Allow for repository').click()
  await expect(dialog).toContainText('wants to change a file')
  await button(dialog, 'Allow once').dispatchEvent('click', { detail: 2 })
  await expect(dialog).toContainText('+  "scripts": { "build": "echo done" }')
  await expectAccessible(page)
  await button(dialog, 'Allow once').click()
  await expect(dialog).toContainText('read or destroy')
  await expectAccessible(page)
  await button(dialog, 'Allow for repository').click()

  await openTab(page, 'Access')
  const audit = page.getByRole('log', { name: 'Audit' })
  await expect(audit).toContainText(
    'Allowed by your grant (for this repository) of npm run build with any arguments',
  )
  await expect(audit).toContainText('You changed the arguments')
  await expectAccessible(page)
  await page.getByRole('radio', { name: 'Effective policy' }).click()
  await expect(page.getByRole('listitem').filter({ hasText: /^Writable/ })).toContainText(session.worktree)
  await expectAccessible(page)

  await goTo(page, 'Permissions')
  await page.getByLabel('Try a command').fill('ls && find . -delete')
  await expect(page.getByText('Asks. find . -delete matches the rule find -exec')).toBeVisible()
  await type(page, 'Open something on this machine to the sandbox', '6379')
  const grants = page.getByRole('region', { name: 'Grants' }).getByRole('listitem')
  await expect(grants).toHaveCount(3)
  await expectAccessible(page)
  await button(grants.filter({ hasText: 'npm run build' }), 'Revoke').click()
  await expect(grants).toHaveCount(2)
  await page.getByLabel('All execute tools: Review its result').click()
  await expect(page.getByLabel('run_in_terminal: Review its result')).toBeChecked()

  await openSession(page, session.title)
  await world.reply(session.id, [runOutside('npm run build')])
  await button(dialog, 'Allow once').click()
  await expect(dialog).toContainText('wants to read a result')
  await expectAccessible(page)
})

test('a higher level warns on first use, and a question is answered on the card', async ({ page, world }) => {
  world.settings({ 'chat.permissions.default': 'autoApprove' })
  await world.json('explain', 'ls', '--repo', world.repository(), '--trust')
  world.model.script('Pick a colour', [
    askUser('Which colour?', 'Green', 'Blue'),
    askUser('Which shade?'),
    say('Picked.'),
  ])
  await openCoppice(page, world)
  await type(page, 'New task', 'Pick a colour')
  await expect(page.getByRole('dialog')).toContainText('The sandbox stays on')
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('textbox', { name: 'New task' })).toHaveValue('Pick a colour')
  expect(await world.json('list')).toEqual([])
  await button(page, 'Start').click()
  await button(page, 'Use Bypass Approvals').click()
  await expect(card(page, 'Pick a colour')).toContainText('Which colour?')
  await expectAccessible(page)
  await button(card(page, 'Pick a colour'), 'Blue').click()

  await openSession(page, 'Pick a colour')
  await expect(page.getByRole('dialog')).toContainText('Which shade?')
  await expectAccessible(page)
  await type(page, 'Message', 'Navy')
  await expect(transcript(page)).toContainText('Picked.')
  expect(world.model.results()).toEqual([
    'Which colour?\nThe user answered: Blue',
    'Which shade?\nThe user answered: Navy',
  ])
  await choose(page, 'Permission level', 'Autopilot')
  await button(page, 'Use Autopilot').click()
  await expect(transcript(page)).toContainText('Switched to Autopilot')
  await choose(page, 'Permission level', 'Bypass Approvals')
  await expect(transcript(page)).toContainText('Switched to Bypass Approvals')
})

test('settings are searched and edited, by control and as JSON, and the policy shows as locked', async ({
  page,
  world,
}) => {
  world.policy({ 'chat.agent.networkFilter': true })
  const repository = world.repository({
    '.vscode/settings.json': '{ "chat.agent.allowedNetworkDomains": ["ours.test"] }',
  })
  await world.json('explain', 'ls', '--repo', repository, '--trust')
  const saved = () => JSON.parse(read(world.data, 'settings.json'))
  await openCoppice(page, world)
  await goTo(page, 'Settings')
  await page.getByLabel('Search settings').fill('network')
  await expect(setting(page, 'coppice.limits.diffBytes')).toBeHidden()
  await expect(setting(page, 'chat.agentFilesLocations')).toBeHidden()
  await expect(setting(page, 'chat.agent.networkFilter')).toContainText('Locked by your administrator')
  await expect(setting(page, 'chat.agent.networkFilter').getByRole('checkbox')).toBeDisabled()
  await setting(page, 'chat.agent.sandbox.enabled').getByRole('radio', { name: 'allowNetwork' }).click()
  await expect(statusLines(page)).toContainText('network open')
  const domains = setting(page, 'chat.agent.allowedNetworkDomains')
  await domains.getByRole('textbox').fill('a.test\n *.b.test\n')
  await button(domains, 'Save').click()
  await expect(domains).toContainText('From your settings')
  expect(saved()['chat.agent.allowedNetworkDomains']).toEqual(['a.test', '*.b.test'])
  await choose(page, 'Scope', 'project')
  await expect(domains).toContainText("From the repository's .vscode/settings.json")
  await expectAccessible(page)

  await button(page, 'Edit JSON').click()
  const editor = page.getByRole('textbox', { name: 'settings.json' })
  await expect(editor).toHaveValue(/a\.test/)
  await editor.fill('{\n  // Mine\n  "chat.agent.sandbox.enabled": "of"\n}')
  await button(page.getByRole('dialog'), 'Save').click()
  await expect(page.getByRole('dialog')).toContainText('Line 3: chat.agent.sandbox.enabled')
  await expectAccessible(page)
  await page.keyboard.type('"chat.agent.sandbox.enabled": "off"')
  await button(page.getByRole('dialog'), 'Save').click()
  await expect(statusLines(page)).toContainText('Sandbox off')
  expect(read(world.data, 'settings.json')).toContain('// Mine')

  write(world.data, { 'settings.json': '{\n\n"a" 1 }' })
  await expect(page.getByRole('alert')).toContainText('settings.json, line 3')
  await expect(statusLines(page)).toContainText('Sandbox off')
})

test('a missing sandbox can be done without, visibly, or installed', async ({ page, world }) => {
  const bin = join(world.folder, 'bin')
  mkdirSync(bin)
  for (const program of ['git', 'sh', 'bash', 'which', 'socat', 'nice', 'ln', 'mkdir', 'rm', 'sleep'])
    symlinkSync(`/usr/bin/${program}`, join(bin, program))
  // They stand for the system's own, which a test must not run.
  write(bin, {
    sudo: '#!/bin/sh\nexec "$@"\n',
    'apt-get': `#!/bin/sh\n[ "$*" = "install -y bubblewrap" ] || exit\nprintf 'Password: '; read word; [ "$word" = dummy ] && ln -s /usr/bin/bwrap ${bin}/bwrap\n`,
  })
  world.env.PATH = bin
  const session = await world.session(world.repository(), [run('echo first'), run('echo second')])
  await openCoppice(page, world, session)
  await expectAccessible(page)
  await button(transcript(page), 'Go on without it…').click()
  await expectAccessible(page)
  await button(page.getByRole('dialog'), 'Go on without it').click()
  await expect(transcript(page)).toContainText('outside the sandbox')
  await goTo(page, 'Board')
  await expect(card(page, session.title)).toContainText('No sandbox')

  await button(page, 'Install…').click()
  await button(page.getByRole('dialog'), 'Install').click()
  await expect(page.locator('.xterm-rows')).toContainText('Password:')
  await expect(page.getByLabel('Terminal input')).toBeFocused()
  await expect(button(page.getByRole('dialog'), /^Install$/)).toBeDisabled()
  await expectAccessible(page)
  await page.keyboard.type('dummy\n')
  await expect(page.getByRole('dialog')).toContainText('The sandbox works')
  await button(page, 'Done').click()

  await openSession(page, session.title)
  await openTab(page, 'Access')
  await page.getByRole('radio', { name: 'Effective policy' }).click()
  await button(page, 'Use the sandbox').click()
  await expect(page.getByText('No sandbox')).toHaveCount(0)
})

test('a repository whose sandbox is off says so under the task box, and when Autopilot is picked', async ({
  page,
  world,
}) => {
  const repository = world.repository({ '.vscode/settings.json': '{"chat.agent.sandbox.enabled": "off"}' })
  await world.json('explain', 'true', '--repo', repository, '--trust')
  await openCoppice(page, world)
  await expect(page.getByRole('main')).toContainText('The sandbox is off here')
  await expect(statusLines(page)).not.toContainText('Sandbox off')
  await choose(page, 'Permission level', 'Autopilot')
  await expect(page.getByRole('dialog')).toContainText('The sandbox is off here')
})
