import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import {
  button,
  card,
  column,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  hunk,
  openCoppice,
  openSession,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { say } from '../support/scripted-model.ts'
import { write } from '../support/world.ts'

test.use({ connected: false })

const [FIX, THEME, FORMAT] = [
  'Fix what the site check finds',
  'Add a dark theme',
  'Format files when they are saved',
]

test('with no model, the tour goes through review, a restore, an approval and a merge', async ({
  page,
  world,
}) => {
  const dialog = page.getByRole('dialog')
  write(world.home, { '.gitconfig': '[user]\nuseConfigOnly = true\n[commit]\ngpgsign = true\n' })
  await openCoppice(page, world)
  await expect(page.getByRole('region', { name: 'This machine' })).toContainText('git, settings, sandbox')
  await expectAccessible(page)
  await button(page, 'Take the tour').click()
  await expect(column(page, 'Ready to review').getByRole('article')).toHaveCount(2)
  await expect(card(column(page, 'Needs you'), FORMAT)).toBeVisible()
  for (const title of [FIX, THEME, FORMAT]) await expect(card(page, title)).toContainText('Scripted model')
  await expectAccessible(page)
  const [fix, theme] = await world.json('list')
  const sample = join(world.data, 'tour/orchard')

  await openSession(page, FIX)
  await expect(transcript(page)).toContainText('the check passes')
  const commands = (await world.events(fix.id, 'tool.finished')).filter(({ result }) => result.command)
  expect(commands.map(({ result }) => [result.command.sandboxed, result.command.ending])).toEqual([
    [true, 1],
    [true, 0],
  ])
  await button(hunk(page, 'Line 11'), 'Accept').click()
  await expect(page.getByText('1 of 2 hunks reviewed')).toBeVisible()
  await button(hunk(page, 'Line 22'), 'Reject').click()
  await expect.poll(() => world.git(fix.worktree, 'diff', '--numstat')).toBe('1\t1\tindex.html')
  await type(page, 'Message', 'And the other page?')
  await expect(transcript(page)).toContainText('cannot understand messages')

  await openSession(page, THEME)
  expect(existsSync(join(theme.worktree, 'varieties.html'))).toBe(false)
  await page.getByRole('tab', { name: 'Checkpoints' }).click()
  await button(page, /^Restore: .*style\.css/).click()
  await button(dialog, 'Restore').click()
  await expect.poll(() => world.git(theme.worktree, 'status', '--short')).toBe(' M style.css')
  await type(page, 'Message', 'What now?')
  await expect(transcript(page)).toContainText('cannot understand messages')
  expect(existsSync(join(theme.worktree, 'varieties.html'))).toBe(true)

  await openSession(page, FORMAT)
  await button(page, /^Allow/)
    .first()
    .click()
  await expect(transcript(page)).toContainText('Try landing it')
  await button(page, 'Accept all').click()
  await expect(button(page, 'Create PR')).toBeHidden()
  await button(page, 'Merge…').click()
  await button(dialog, 'Merge').click()
  await expect.poll(() => existsSync(join(sample, '.vscode/settings.json'))).toBe(true)

  await goTo(page, 'Board')
  await button(page, 'End the tour').click()
  await button(dialog, 'End the tour').click()
  await expect(button(page, 'Take the tour')).toBeVisible()
  expect(await world.json('list')).toEqual([])
  await expect.poll(() => readdirSync(join(world.data, 'tour'))).toEqual([])
  expect(world.model.requests).toEqual([])
})

test('the tour starts once, for a user with no git identity, and stops where it is denied', async ({
  world,
}) => {
  write(world.home, { '.gitconfig': '[commit]\ngpgsign = true\n' })
  const { client } = await world.api()
  await Promise.all([client.host.startTour(), client.host.startTour()])
  const sessions = await client.sessions.list()
  expect(sessions.map(({ title }) => title)).toEqual([FIX, THEME, FORMAT])
  const { id, worktree } = await world.settled(sessions[2].id)
  expect((await world.answer(id, false)).answer).toContain('so I stop here')
  expect(existsSync(join(worktree, '.vscode'))).toBe(false)
  const [{ id: checkpointId }] = await client.checkpoints.list({ id })
  await client.checkpoints.resend({ id, checkpointId, text: FORMAT })
  await world.settled(id)
  expect((await world.answer(id, true)).answer).toContain("The setting is in this session's worktree")
  expect((await client.host.doctor()).filter(({ ok }) => !ok).map(({ name }) => name)).toEqual(['models'])
})

test('three steps lead to a working session, by a local server that is sought only when asked', async ({
  page,
  world,
}) => {
  const KEY = 'dummy-found-key-0123456789'
  const { host } = new URL(world.model.url)
  world.env.ANTHROPIC_API_KEY = KEY
  world.settings({ 'coppice.localModelServers': [`${world.model.url}/v1`, `${world.model.url}/no-models`] })
  world.repository()
  world.model.script('Say hello', [say('Hello.')])
  const received = []
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => received.push(`${payload}`)))
  await openCoppice(page, world)
  await expect(page.getByText('ANTHROPIC_API_KEY is set')).toBeVisible()
  await expect(button(page, /^Use (Anthropic|OpenAI|Google|OpenRouter|127)/)).toHaveText(['Use Anthropic'])

  await button(page, 'Add a repository').click()
  await type(page, 'Folder', '~/code/project')
  await expect(button(page, 'Trust repository')).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Trust repository').click()
  await button(page, 'Look for local servers').click()
  await button(page, `Use ${host}`).click()
  await expectAccessibleDialog(page)
  await expect(page.locator('textarea[aria-label="New task"]')).toBeAttached()
  await expect(page.getByRole('dialog').getByRole('combobox')).toBeFocused()
  await page.keyboard.type('scripted')
  await page.getByRole('option', { name: /^scripted/ }).click()
  await expect(page.getByLabel('New task')).toBeFocused()
  await type(page, 'New task', 'Say hello')
  await expect(card(page, 'Say hello')).toContainText('Hello.')
  expect(received.join()).not.toContain(KEY)
})
