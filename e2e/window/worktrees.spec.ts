import { existsSync, renameSync, rmSync } from 'node:fs'
import { expect } from '@playwright/test'
import {
  button,
  card,
  changedFile,
  column,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  openCoppice,
  openSession,
  sessionAction,
  showOptions,
  test,
  type,
} from '../support/page.ts'
import { create, run } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

test('a worktree is prepared with progress, names what it lacks, and its server opens', async ({
  page,
  world,
}) => {
  const repository = world.repository({ '.gitignore': '.env\n', 'a.txt': 'a\n' })
  write(repository, { '.env': 'KEY=1\n', 'a.txt': 'uncommitted\n' })
  await world.session(repository, [])
  await openCoppice(page, world)
  await goTo(page, 'Worktrees')
  await button(page, 'Worktree settings').click()
  await page.getByLabel('Setup command').fill('echo installing; printf "|\\b \\b/"; sleep 600')
  await type(page, 'Branch name', 'a b')
  await expect(page.getByRole('alert')).toContainText('A branch pattern is')
  await expectAccessible(page)
  await type(page, 'Branch name', 'bot/{name}')

  await goTo(page, 'Board')
  await showOptions(page)
  await button(page, 'With uncommitted changes').click()
  const server = `node -e "require('http').createServer((_, reply) => reply.end(require('fs').readFileSync('a.txt'))).listen(process.env.PORT)"`
  world.model.script('Serve it', [
    run(server, { isBackground: true }),
    run('curl -s --retry 30 --retry-connrefused --retry-delay 1 localhost:$PORT'),
  ])
  await type(page, 'New task', 'Serve it')
  await expect(card(page, 'Serve it')).toContainText('Running echo installing')
  await expect(card(page, 'Serve it').getByTitle('bot/serve-it')).toBeVisible()
  await openSession(page, 'Serve it')
  await expect(page.getByText('installing', { exact: true })).toBeVisible()
  await button(page, 'Skip').click()
  await button(page, /^The worktree lacks the result of .* and \.env/).click()
  await expectAccessible(page)
  await button(page.getByRole('listitem', { name: '.env' }), 'Copy').click()
  await expect(page.getByRole('listitem', { name: '.env' })).toBeHidden()
  const { worktree, id } = (await world.json('list'))[1]
  expect(read(worktree, '.env')).toBe('KEY=1\n')

  await world.settled(id)
  await button(column(page, 'Conversation'), 'Preview').click()
  await page.context().route('**/favicon.ico', (route) => route.fulfill())
  const opened = page.context().waitForEvent('page')
  await button(page, 'Open in the browser').click()
  await expect((await opened).locator('body')).toHaveText('uncommitted')
})

test('archive warns of what it cannot keep and can be undone, and delete warns of unmerged work', async ({
  page,
  world,
}) => {
  world.settings({ 'coppice.limits.archiveBytes': 100 })
  const session = await world.session(world.repository({ '.gitignore': '*.db\n' }), [
    run('echo a > a.txt; seq 999 > data.db'),
  ])
  await openCoppice(page, world, session)
  const dialog = page.getByRole('dialog')
  await sessionAction(page, 'Archive')
  await expect(dialog.getByRole('listitem')).toHaveText(['data.db'])
  await expectAccessible(page)
  await button(dialog, 'Archive').click()
  await expect(page.getByText('Archived “Task 1”.')).toBeVisible()
  await expect(changedFile(page, 'a.txt')).toBeVisible()
  expect(existsSync(session.worktree)).toBe(false)
  await goTo(page, 'Worktrees 1 archived', 'Settings')
  await expect(page.getByRole('listitem').first()).toContainText(/archived\d+ KB/)
  await expectAccessible(page)
  await button(page, 'Unarchive').click()
  await openSession(page, session.title)
  await expect(button(page, 'Accept all')).toBeEnabled()
  expect(read(session.worktree, 'a.txt')).toBe('a\n')

  await sessionAction(page, 'Delete')
  await expect(dialog).toContainText('has work that is not in main')
  await expectAccessible(page)
  await button(dialog, 'Delete unmerged work').click()
  await expect(column(page, 'Working')).toBeVisible()
  await expect(page.getByRole('article')).toHaveCount(0)
})

test('a worktree that is removed and a repository that is moved are reported, and recovered', async ({
  page,
  world,
}) => {
  const repository = world.repository()
  const session = await world.session(repository, [create('a.txt', 'a\n')])
  await openCoppice(page, world, session)
  await expect(changedFile(page, 'a.txt')).toBeVisible()
  rmSync(session.worktree, { recursive: true })
  await expect(page.getByRole('main').getByRole('alert')).toContainText('was moved or removed')
  await button(page, 'Recover').click()
  await expect(button(page, 'Accept all')).toBeEnabled()
  await world.settled(session.id)
  expect(read(session.worktree, 'a.txt')).toBe('a\n')

  await goTo(page, 'Board')
  renameSync(repository, `${repository}-moved`)
  await page.evaluate(() => dispatchEvent(new Event('focus')))
  await button(card(column(page, 'Needs you'), session.title), 'Say where it is').click()
  await expectAccessibleDialog(page)
  await type(page, 'Folder', '~/code/project-moved')
  await expect(card(column(page, 'Ready to review'), session.title)).toContainText('project-moved')
  expect(world.git(session.worktree, 'status', '--short')).toBe('?? a.txt')
})
