// Sessions that fit the work: where they run, how they start, and how they are split.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import {
  button,
  card,
  choose,
  column,
  diffOf,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  hunk,
  openCoppice,
  openSession,
  runCommand,
  sessionAction,
  showOptions,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { takePictures } from '../support/pictures.ts'
import { call, create, edit, held, remember, run, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const dialog = (page) => page.getByRole('dialog')

async function withRepository(page, world, files = { 'a.txt': numbered() }) {
  const repository = world.repository(files)
  await world.json('trust', repository)
  await openCoppice(page, world)
  return repository
}

async function start(page, world, task, steps) {
  await goTo(page, 'Board')
  world.model.script(task, steps)
  await type(page, 'New task', task)
  await expect(card(column(page, 'Ready to review'), task)).toBeVisible()
  await openSession(page, task)
  return world.get((await world.json('list')).at(-1).id)
}

test("in my checkout, the agent's changes are reviewed beside my own", async ({ page, world }) => {
  const repository = await withRepository(page, world)
  write(repository, { 'a.txt': numbered({ 20: 'mine' }) })
  await choose(page, 'Base branch', 'In my checkout')
  await start(page, world, 'Fix line two', [line(2, 'two')])
  await expect(column(page, 'Conversation')).toContainText('in your checkout on main')
  await expect(hunk(page, 'Line 20')).toContainText('Accepted')
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'two', 20: 'mine' }))
  await expectAccessible(page)
  await takePictures(page, 'in my checkout')
  await button(page, 'Reject all').click()
  await expect
    .poll(() => existsSync(join(repository, 'a.txt')) && read(repository, 'a.txt'))
    .toBe(numbered({ 20: 'mine' }))
  await button(page.getByRole('main'), 'Archive').click()
  await expect(page.getByText('Your files are as it left them')).toBeVisible()
})

test('a session is tried in my checkout, and one press puts my files back', async ({ page, world }) => {
  const repository = await withRepository(page, world)
  await start(page, world, 'Fix line two', [line(2, 'two')])
  await sessionAction(page, 'Try it in my checkout')
  await expect(page.getByText('has the files of “Fix line two”')).toBeVisible()
  world.model.script('And nine', [line(9, 'nine')])
  await type(page, 'Message', 'And nine')
  await expect
    .poll(() => existsSync(join(repository, 'a.txt')) && read(repository, 'a.txt'))
    .toBe(numbered({ 2: 'two', 9: 'nine' }))
  await takePictures(page, 'trying')
  await button(page, 'Put my files back').click()
  await expect(button(page, 'Put my files back')).toBeHidden()
  expect(world.git(repository, 'status', '--porcelain')).toBe('')
})

test('a task gets a subfolder and a branch name, and another starts from it', async ({ page, world }) => {
  await withRepository(page, world, { 'apps/web/main.js': '1\n' })
  await choose(page, 'Folder', 'apps/web')
  await button(page, /^Branch name/).click()
  await page.keyboard.type('me/web')
  await page.keyboard.press('Enter')
  await takePictures(page, 'task options')
  const { worktree, branch } = await start(page, world, 'Make a file', [run('echo x > made')])
  expect([read(worktree, 'apps/web/made'), branch]).toEqual(['x\n', 'me/web'])
  await sessionAction(page, 'Rename…')
  await page.getByLabel('Branch', { exact: true }).fill('me/site')
  await button(page, 'Rename').click()
  await expect(column(page, 'Conversation')).toContainText('me/site in apps/web')

  await sessionAction(page, 'New task from here')
  await expect(button(page, 'Base branch: from me/site')).toBeVisible()
  await start(page, world, 'Go on', [])
  await expect(transcript(page)).toContainText('Done.')
  const stacked = (await world.json('list')).find(({ title }) => title === 'Go on')
  expect([existsSync(`${stacked.worktree}/apps/web/made`), await world.json('changes', stacked.id)]).toEqual([
    true,
    [],
  ])

  await sessionAction(page, 'Worktree settings…')
  await page.getByLabel('Teardown command').fill('exit 3')
  await button(page, 'Save').click()
  await sessionAction(page, 'Archive')
  await expect(page.getByText('Archived “Go on”. The teardown command failed')).toBeVisible()
})

test('a repository is added by its address, and a task starts from its newest commit', async ({
  page,
  world,
}) => {
  const upstream = world.repository(undefined, 'upstream')
  await openCoppice(page, world)
  await button(page, /^(Add a repository|Choose a folder)/).click()
  await page.getByLabel('Folder').fill(`file://${upstream}`)
  await page.getByLabel('Clone into').fill('~/code/mine')
  await takePictures(page, 'dialog clone')
  await button(page, 'Clone and add').click()
  await expect(button(page, 'Trust repository')).toBeVisible()
  world.commit(upstream, { news: 'x\n' }, 'News')
  await button(page, 'Trust repository').click()
  await start(page, world, 'Look around', [])
  await expect(transcript(page)).toContainText('Starts from origin/main, since main is 1 commit behind')
})

test('a plain folder, a question about a checkout, and one with no folder', async ({ page, world }) => {
  const repository = await withRepository(page, world)
  world.model.script('How does it work?', [say('Like so.')])
  await goTo(page, 'Board')
  await type(page, 'New task', '/ask How does it work?')
  await openSession(page, 'How does it work?')
  await expect(transcript(page)).toContainText('Like so.')
  await expect(column(page, 'Conversation')).toContainText('reads your checkout')
  expect(world.git(repository, 'branch', '--list', '*how*')).toBe('')
  await takePictures(page, 'asking')

  await goTo(page, 'Board')
  await choose(page, 'Repository', 'No folder')
  await expect(button(page, /^Base branch/)).toBeHidden()
  await start(page, world, 'What is a monad?', [say('A monoid.')])
  await expect(button(page, 'Create PR')).toBeHidden()

  write(world.home, { 'notes/a.txt': numbered() })
  await runCommand(page, 'Add a repository')
  await page.getByLabel('Folder', { exact: true }).fill('~/notes')
  await button(page, 'Add repository').click()
  await expect(dialog(page)).toContainText('agents work in the folder itself')
  await button(page, 'Trust repository').click()
  await start(page, world, 'Tidy my notes', [line(2, 'two')])
  await expect(diffOf(page, 'a.txt')).toContainText('two')
  expect(read(world.home, 'notes/a.txt')).toBe(numbered({ 2: 'two' }))
})

test('a reviewer gets a chat of its own, and a side question joins none', async ({ page, world }) => {
  await withRepository(page, world)
  await start(page, world, 'Fix line two', [line(2, 'two'), say('Fixed it.')])
  await sessionAction(page, 'New chat to review the changes')
  await expect(page.getByRole('textbox', { name: 'Message' })).toHaveValue(/^Review the changes/)
  await expect(transcript(page)).not.toContainText('Fixed it.')
  world.model.script('Review it', [line(9, 'nine'), say('Nine was wrong too.')])
  await type(page, 'Message', 'Review it')
  await expect(hunk(page, 'Line 9')).toContainText('Reviewer, turn 2')
  await expect(hunk(page, 'Line 2')).toContainText('Chat 1, turn 1')
  await button(page, 'Chat 1').click()
  await expect(transcript(page)).toContainText('Fixed it.')
  await expect(transcript(page)).not.toContainText('Nine was wrong')

  world.model.script('</question>', [say('It was the second line.')])
  await type(page, 'Message', '/btw Which line?')
  await expect(column(page, 'Side question')).toContainText('It was the second line.')
  await expect(transcript(page)).not.toContainText('Which line?')
  await expectAccessible(page)
  await takePictures(page, 'chats')
  await button(page, 'Reviewer').click()
  await button(page, 'Close this chat').click()
  await expect(page.getByRole('navigation', { name: 'Chats' })).toBeHidden()
  await expect(transcript(page)).toContainText('Fixed it.')
})

test('two repositories are reviewed in one place, and sent as linked pull requests', async ({
  page,
  world,
  gitea,
}) => {
  world.env.GITEA_TOKEN = gitea.token
  const [library, docs] = ['library', 'docs'].map((name) => world.repository({ 'b.txt': 'b\n' }, name))
  const app = await withRepository(page, world)
  for (const other of [library, docs]) await world.json('trust', other)
  const apis = [await gitea.publish(world, app), await gitea.publish(world, library)]
  await choose(page, 'Repository', 'project')
  await choose(page, 'Further repositories', 'library')
  await page.keyboard.press('Escape')
  const inLibrary = ({ messages }) =>
    edit(join(/library in (\S+)\. /.exec(messages[0].content)[1], 'b.txt'), 'b', 'bee')
  await start(page, world, 'Rename it', [line(2, 'two'), inLibrary])
  await sessionAction(page, 'Also work in another repository…')
  await button(page, 'Add docs').click()
  const repositories = page.getByRole('navigation', { name: 'Repositories' })
  await expect(button(repositories, /docs/)).toBeVisible()
  await expect(diffOf(page, 'a.txt')).toContainText('two')
  await button(page, 'Accept all').click()
  await expect(diffOf(page, 'b.txt')).toContainText('bee')
  await expectAccessible(page)
  await takePictures(page, 'two repositories')

  write(library, { '.git/hooks/pre-commit': '#!/bin/sh\necho Not yet; exit 1\n' })
  await button(page, 'Pull requests…').click()
  await button(page, 'Send 2 pull requests').click()
  await expect(column(page, 'project').last()).toContainText('Sent as #1')
  await expect(column(dialog(page), 'library')).toContainText('pre-commit')
  await expectAccessibleDialog(page)
  await takePictures(page, 'dialog pull requests')
  await button(dialog(page), 'Cancel').click()
  await goTo(page, 'Board')
  await expect(card(page, 'Rename it')).toContainText('library has not been sent')
  await openSession(page, 'Rename it')
  await button(page, 'Pull requests…').click()
  write(library, { '.git/hooks/pre-commit': '#!/bin/sh\n' })
  await button(page, 'Send 1 pull request').click()
  await expect(button(dialog(page), 'Done')).toBeVisible()
  const bodies = () => Promise.all(apis.map(async (api) => (await gitea.api(`${api}/pulls`))[0].body))
  await expect
    .poll(bodies)
    .toEqual(apis.toReversed().map((api) => expect.stringContaining(`${api.split('/').at(-1)}/pulls/1`)))
  await button(dialog(page), 'Done').click()
  await goTo(page, 'Board')
  for (const name of ['project', 'library']) {
    await button(card(page, 'Rename it'), `Merge in ${name}`).click()
    await button(page, 'Merge pull request').click()
    await expect(dialog(page)).toBeHidden()
  }
  await expect.poll(async () => (await world.json('list'))[0].status).toBe('merged')
})

test('a pasted list is edited and ordered, runs as a group, and lands in order', async ({ page, world }) => {
  const repository = await withRepository(page, world)
  const first = held(create('model.js', 'one\n'))
  world.model.script('Make the model', [first])
  world.model.script('Extend the model', [edit('model.js', 'one', 'two')])
  world.model.script('Write the manual', [create('docs.md', 'Docs\n')])
  await page
    .getByRole('textbox', { name: 'New task' })
    .fill('- Extend the model\n- Make the model\n- Write the docs\n- Go home')
  await button(page, 'Split into sessions…').click()
  const task = (number) => page.getByRole('listitem', { name: `Task ${number}` })
  await page.getByLabel('Name of the group').fill('The model')
  await button(task(4), 'Remove').click()
  await button(task(2), 'Move up').click()
  await page.getByLabel('Text of task 3').fill('Write the manual')
  await button(task(2), /^Start/).click()
  await page.getByRole('option', { name: 'After 1' }).click()
  await expectAccessibleDialog(page)
  await takePictures(page, 'dialog split')
  expect(await world.json('list')).toEqual([])
  await button(page, 'Start 3 sessions').click()
  await expect(card(page, 'Extend the model')).toContainText('Waits for “Make the model”')
  await expect(column(page, 'Working')).toContainText('The model 2 of 3')
  await takePictures(page, 'group')
  first.release()
  await expect(column(page, 'Ready to review')).toContainText('The model 3 of 3')
  await button(page, 'Land several…').click()
  await button(dialog(page), /^Try/).click()
  await button(dialog(page), /^Land/).click({ timeout: 60_000 })
  await expect(dialog(page)).toBeHidden()
  expect(['model.js', 'docs.md'].map((name) => read(repository, name))).toEqual(['two\n', 'Docs\n'])
})

test("a plan, several issues and an agent's proposal are split too", async ({ page, world, gitea }) => {
  world.env.GITEA_TOKEN = gitea.token
  const api = await gitea.publish(world, await withRepository(page, world))
  const titles = async () => (await world.json('list')).map(({ title }) => title)
  for (const title of ['Totals are wrong', 'Dates are wrong'])
    await gitea.api(`${api}/issues`, { title, body: 'Fix it.' })
  await showOptions(page)
  await choose(page, 'Issue or pull request', '#1 Totals are wrong')
  await choose(page, 'Issue or pull request', '#2 Dates are wrong')
  await button(page, 'Split 2 issues…').click()
  await button(page, 'Start 2 sessions').click()
  await expect.poll(titles).toEqual(['Totals are wrong', 'Dates are wrong'])

  world.model.script('Plan it', [
    remember('/memories/session/plan.md', '# Plan\n\n1. Step one\n2. Step two\n'),
  ])
  await type(page, 'New task', '/plan Plan it')
  await openSession(page, 'Plan it')
  await button(transcript(page), 'Split into sessions…').click()
  await expect(button(page, 'Start: After 1')).toBeVisible()
  await button(page, 'Start 2 sessions').click()
  await expect(card(column(page, 'Ready to review'), 'Step two')).toBeVisible()
  expect(JSON.stringify(world.model.about('Step two'))).toContain('1. Step one')

  world.model.script('Share it out', [
    call('start_sessions', { tasks: [{ task: 'Left half' }, { task: 'Right half' }] }),
  ])
  await type(page, 'New task', 'Share it out')
  await button(card(page, 'Share it out'), 'Review request…').click()
  await expect(dialog(page)).toContainText('2. Right half')
  await takePictures(page, 'dialog proposal')
  await button(dialog(page), 'Edit').click()
  await button(page.getByRole('listitem', { name: 'Task 1' }), 'Remove').click()
  await button(page, 'Start 1 session').click()
  await expect.poll(async () => (await titles()).slice(-2)).toEqual(['Share it out', 'Right half'])
})
