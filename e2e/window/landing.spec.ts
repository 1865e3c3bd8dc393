import { join } from 'node:path'
import { expect } from '@playwright/test'
import { startKeychain } from '../support/keychain.ts'
import { line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import {
  button,
  card,
  choose,
  column,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  openCoppice,
  openSession,
  sessionAction,
  showOptions,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { create, edit, run, say } from '../support/scripted-model.ts'
import { read, write } from '../support/world.ts'

const dialog = (page) => page.getByRole('dialog')

test('checks are set up, go stale and fresh, and the work is squashed onto the base', async ({
  page,
  world,
}) => {
  const repository = world.repository({
    'a.txt': numbered(),
    'package.json': JSON.stringify({ scripts: { test: 'node test.js' } }),
  })
  const session = await world.session(repository, [line(2, 'broken'), line(9, 'nine')])
  await openCoppice(page, world, session)
  await page.getByRole('tab', { name: 'Checks' }).click()
  await button(page, 'Set up checks').click()
  await button(page, 'Add npm test').click()
  const commands = page.getByRole('textbox', { name: 'Commands' })
  await expect(commands).toHaveValue('npm test')
  await commands.fill('! grep broken a.txt')
  await button(page, 'Save').click()
  await button(page, 'Run checks').click()
  await expect(page.getByText('Failed on these files', { exact: true })).toBeVisible()
  await expectAccessible(page)
  world.model.play([edit('a.txt', 'broken', 'two'), say('Fixed.')])
  await button(page, 'Fix checks').click()
  await expect(page.getByText('Passed on these exact files', { exact: true })).toBeVisible()
  await world.settled(session.id)
  await world.json('reject', session.id, 'a.txt', '--hunk', '2')
  await expect(page.getByText(/^Stale:/)).toBeVisible()
  await page.getByRole('tab', { name: /^Changes/ }).click()
  await button(page, 'Not checked').click()
  await expect(page.getByText(/^Stale:/)).toBeVisible()
  await world.json('undo', session.id)

  write(repository, { 'a.txt': 'mine\n' })
  await sessionAction(page, 'Merge into main…')
  await dialog(page).getByText('Squash').click()
  await page.getByRole('textbox', { name: 'Commit message' }).fill('Spell two numbers')
  await expect(dialog(page)).toContainText('1 check passed on these exact files')
  await page.locator('button[type=submit]', { hasText: 'Squash' }).click()
  await expect(dialog(page)).toContainText('would overwrite uncommitted work')
  await expectAccessible(page)
  write(repository, { 'a.txt': numbered() })
  await page.locator('button[type=submit]', { hasText: 'Squash' }).click()
  await expect(dialog(page)).toBeHidden()
  expect(world.git(repository, 'log', '--format=%s')).toBe('Spell two numbers\nStart')
  await goTo(page, 'Board')
  await button(page, 'Merged 1').click()
  await expect(card(column(page, 'Merged'), session.title)).toBeVisible()
  await button(page, 'Tidy merged sessions').click()
  await page.getByRole('menuitem', { name: 'Archive them' }).click()
  await expect(card(page, session.title)).toBeHidden()
  await button(page, 'Undo').click()
  await expect(card(column(page, 'Merged'), session.title)).toBeVisible()
})

test('collisions show on cards with their lines, and several sessions land after a trial', async ({
  page,
  world,
}) => {
  const repository = world.repository({ 'a.txt': numbered(), 'lib.sh': 'greet() { :; }\n', 'use.sh': '' })
  world.settings({ 'coppice.checks.commands': ['. ./lib.sh && . ./use.sh'] })
  const tasks = {
    English: [line(2, 'two')],
    French: [line(2, 'deux')],
    Rename: [run('sed -i s/greet/welcome/ lib.sh'), line(9, 'nine')],
    Use: [create('use.sh', 'greet\n')],
  }
  for (const [task, steps] of Object.entries(tasks)) await world.session(repository, steps, { task })
  await openCoppice(page, world)
  await expect(card(page, 'French')).toContainText('Would conflict with “English”')
  await expect(card(page, 'French')).not.toContainText('Rename')
  await expectAccessible(page)
  await openSession(page, 'French')
  const collisions = column(page, 'Collisions')
  await collisions.getByText('Would conflict with “English”').click()
  await expect(collisions).toContainText('Touches the same file as “Rename”')
  await collisions.getByText('Would conflict with “English”: a.txt').click()
  await expect(collisions.locator('pre')).toHaveText(['deux', 'two'])

  await goTo(page, 'Board')
  await button(page, 'Land several…').click()
  await expect(dialog(page).getByRole('listitem')).toContainText(['Rename', 'Use', 'English', 'French'])
  await expect(dialog(page).getByText('Includes 1 hunk that you have not reviewed')).not.toHaveCount(0)
  await button(page, 'Try them together').click()
  await expect(button(page, 'Land the 2 that passed')).toBeVisible({ timeout: 60_000 })
  await expect(dialog(page).getByRole('radio')).toHaveCount(3)
  await expect(dialog(page)).not.toContainText('Pull requests')
  await expect(dialog(page)).toContainText('passes on this session alone, but fails together with “Rename”')
  await expectAccessible(page)
  expect(read(repository, 'a.txt')).toBe(numbered())
  await button(page, 'Land the 2 that passed').click()
  await button(page, 'Merged 2').click()
  await expect(column(page, 'Merged').getByRole('article')).toHaveCount(2)
  expect(read(repository, 'a.txt')).toBe(numbered({ 2: 'two', 9: 'nine' }))

  await openSession(page, 'French')
  await collisions.getByText('Would conflict with main').click()
  world.model.play([create('a.txt', numbered({ 2: 'two or deux', 9: 'nine' })), say('Kept both.')])
  await button(page, 'Update, and have the agent resolve it').click()
  await expect(transcript(page)).toContainText('Kept both.')
  await expect(page.getByText('Would conflict')).toBeHidden()
})

test('the accepted hunks alone are applied to the checkout', async ({ page, world }) => {
  const repository = world.repository({ 'a.txt': numbered() })
  const session = await world.session(repository, [line(2, 'two'), line(9, 'nine')])
  await world.json('accept', session.id, 'a.txt', '--hunk', '2')
  await openCoppice(page, world, session)
  await button(page, 'Merge…').click()
  await dialog(page).getByText('Apply to checkout').click()
  await expect(dialog(page)).toHaveAccessibleName('Apply to your checkout')
  await expect(dialog(page)).toContainText('Includes 1 hunk that you have not reviewed')
  await page.getByRole('checkbox', { name: 'Only the 1 accepted hunk' }).click()
  await expectAccessible(page)
  await page.locator('button[type=submit]', { hasText: 'Apply to checkout' }).click()
  await expect(page.getByText('Changed 1 file in your checkout')).toBeVisible()
  expect(read(repository, 'a.txt')).toBe(numbered({ 9: 'nine' }))
  expect(world.git(repository, 'log', '--format=%s')).toBe('Start')
})

test('a task is attempted three ways, which are compared, and one is kept', async ({ page, world }) => {
  const repository = world.repository({ 'a.txt': numbered() })
  world.settings({ 'coppice.checks.commands': ['grep -q "way 2" a.txt'] })
  await world.json('explain', 'true', '--repo', repository, '--trust')
  await openCoppice(page, world)
  await showOptions(page)
  await button(page, 'Attempt').click()
  await button(page, 'Attempt').click()
  await expect(button(page, /^Remove the attempt/)).toHaveCount(2)
  let way = 0
  world.model.script('Fix it', [() => line(2, `way ${++way}`), run("seq -f 'line %g' 3000 > long.txt")])
  await type(page, 'New task', 'Fix it')
  await expect(column(page, 'Ready to review').getByRole('article')).toHaveCount(3)
  await expect(page.getByRole('article').getByTitle(/^Local/)).toHaveText([
    /^Local · ./,
    /^Local · ./,
    /^Local · ./,
  ])
  await button(page, 'Compare 3 attempts').first().click()
  const passing = page.getByRole('region', { name: /^Attempt/ }).filter({ hasText: '1 check passed' })
  await expect(passing).toContainText('+way 2')
  const [, last, rest] = /line (\d+)\s*… and (\d+) more lines/.exec(
    (await passing.textContent()).replaceAll(',', ''),
  )
  expect(Number(last) + Number(rest)).toBe(3000)
  await expectAccessible(page)
  await button(passing, 'Keep').click()
  await expect(page.getByText('Archived 2 other attempts')).toBeVisible()
  const [kept, ...others] = (await world.json('list')).filter(({ status }) => status !== 'archived')
  expect([read(kept.worktree, 'a.txt'), others]).toEqual([numbered({ 2: 'way 2' }), []])
})

test('an issue becomes a pull request, whose card is followed to the merge', async ({
  page,
  world,
  gitea,
}) => {
  await startKeychain(world)
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const repository = world.repository({ '.github/pull_request_template.md': '## Summary\n\n## Risks\n' })
  const api = await gitea.publish(world, repository)
  world.git(repository, 'branch', '--set-upstream-to', 'origin/main')
  await gitea.api(`${api}/issues`, { title: 'Totals are wrong', body: 'By a cent.' })
  await world.json('explain', 'true', '--repo', repository, '--trust')
  await openCoppice(page, world)
  await choose(page, 'Issue or pull request', 'Save a token…')
  await type(page, 'Access token', 'dummy-wrong-token')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('did not accept the token')
  await expectAccessibleDialog(page)
  await type(page, 'Access token', gitea.token)
  await choose(page, 'Issue or pull request', '#1 Totals are wrong')
  world.model.play([create('total.txt', '100\n'), say('Rounds the total.')])
  await button(page, 'Start').click()
  await openSession(page, 'Totals are wrong')
  await expect(transcript(page)).toContainText('Rounds the total.')
  await button(page, 'Create PR').click()
  const description = page.getByRole('textbox', { name: 'Description' })
  await expect(description).toHaveValue('## Summary\n\nRounds the total.\n\nCloses #1\n\n## Risks')
  await expectAccessible(page)
  await button(page, 'Create pull request').click()
  await expect(button(page, 'Done')).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Done').click()

  const { head } = await gitea.api(`${api}/pulls/2`)
  await gitea.api(`${api}/statuses/${head.sha}`, {
    context: 'build',
    state: 'failure',
    description: 'Too low',
  })
  const comments = [{ path: 'total.txt', new_position: 1, body: 'Add the cent' }]
  await gitea.api(`${api}/pulls/2/reviews`, { event: 'COMMENT', comments })
  await goTo(page, 'Board')
  const itsCard = card(page, 'Totals are wrong')
  await expect(itsCard).toContainText('1 of 1 check failed on the forge: build')
  await expect(itsCard).toContainText('1 new comment')
  await expectAccessible(page)
  world.model.play([create('total.txt', '101\n'), say('Added the cent.')])
  await button(itsCard, 'Address comments').click()
  await expect(itsCard).toContainText("These files differ from the pull request's")
  await openSession(page, 'Totals are wrong')
  await expect(transcript(page)).toContainText('Added the cent.')
  await button(page, 'Update PR').click()
  await expect(page.getByLabel('Commit message')).toHaveValue('Address review comments')
  await button(page, 'Update pull request').click()
  await button(page, 'Done').click()
  await page.getByRole('tab', { name: 'Pull request' }).click()
  await expect(page.getByText('Pull request #2', { exact: true })).toBeVisible()
  await expect.poll(async () => (await gitea.api(`${api}/pulls/2`)).head.sha).not.toBe(head.sha)
  await expect(page.getByText('build: failed')).toBeHidden()
  await button(page, 'Merge').click()
  await expectAccessibleDialog(page)
  await button(page, 'Merge pull request').click()
  await expect(dialog(page)).toBeHidden()
  await expect(button(page.getByRole('main'), 'Archive')).toBeVisible()
  await expect(button(page, 'Update PR')).toBeHidden()
  await goTo(page, 'Board')
  await button(page, 'Merged 1').click()
  await expect(card(column(page, 'Merged'), 'Totals are wrong')).toBeVisible()
  expect(await gitea.api(`${api}/issues/1`)).toMatchObject({ state: 'closed' })
  const lag = page.getByText(/main is \d commits behind origin\/main/)
  await expect(lag).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Fast-forward').click()
  await expect(lag).toBeHidden()
  expect(read(repository, 'total.txt')).toBe('101\n')
})

test('from a fork, a failing hook, a failing check and a conflict each go to the agent', async ({
  page,
  world,
  gitea,
}) => {
  world.env.GITEA_TOKEN = gitea.token
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const repository = world.repository()
  const api = await gitea.publish(world, repository)
  await gitea.api('/orgs', { username: 'team' })
  const fork = await gitea.api(`${api}/forks`, { organization: 'team' })
  world.git(repository, 'remote', 'rename', 'origin', 'upstream')
  world.git(repository, 'remote', 'add', 'origin', fork.clone_url)
  world.git(repository, ...gitea.login, 'fetch', '-q', '--all')
  world.commit(repository, { 'local.txt': 'x\n' }, 'Unpushed')
  write(repository, { '.git/hooks/pre-commit': '#!/bin/sh\n! grep TODO total.txt\n' })
  const session = await world.session(repository, [create('total.txt', 'TODO\n')])
  await openCoppice(page, world, session)
  await button(page, 'Create PR').click()
  await expect(dialog(page)).toContainText('It would also push 1 commit of main that you have not pushed')
  const allowUnpushed = () => page.getByRole('checkbox', { name: 'Push them too' }).click()
  await allowUnpushed()
  await expect(page.getByRole('radio', { name: api.replace('/repos/', '') })).toBeChecked()
  world.model.script('</diff>', [say('{"message":"Add the total","title":"A total","body":"Adds it."}')])
  await button(page, 'Write with the model').click()
  await expect(page.getByRole('textbox', { name: 'Title' })).toHaveValue('A total')
  await button(page, 'Create pull request').click()
  for (const name of ['Send to the agent', 'Cancel'])
    await expect(button(page, name)).toBeInViewport({ ratio: 1 })
  await expectAccessible(page)
  world.model.play([edit('total.txt', 'TODO', '100'), say('Filled it in.')])
  await button(page, 'Send to the agent').click()
  await expect(transcript(page)).toContainText('Filled it in.')
  expect(world.model.said('user').at(-1)).toMatch(/pre-commit.*TODO/s)
  await button(page, 'Create PR').click()
  await allowUnpushed()
  await button(page, 'Create pull request').click()
  await button(page, 'Done').click()
  const { title, head } = await gitea.api(`${api}/pulls/1`)
  expect([title, head.repo.full_name]).toEqual(['A total', fork.full_name])

  await gitea.api(`${api}/statuses/${head.sha}`, {
    context: 'build',
    state: 'failure',
    description: 'Too low',
  })
  await goTo(page, 'Board')
  const itsCard = card(page, session.title)
  world.model.play([say('That was a flake.')])
  await button(itsCard, 'Fix checks').click()
  await expect.poll(() => world.model.said('user').at(-1)).toContain('Too low')
  await gitea.api(`${api}/contents/total.txt`, { content: btoa('200\n'), message: 'Another total' })
  await expect(button(itsCard, 'Resolve conflicts')).toBeVisible({ timeout: 60_000 })
  await expectAccessible(page)
  world.model.play([create('total.txt', '300\n'), say('Summed them.')])
  await button(itsCard, 'Resolve conflicts').click()
  await openSession(page, session.title)
  await expect(transcript(page)).toContainText('Summed them.')
  await button(page, 'Update PR').click()
  await button(page, 'Update pull request').click()
  await button(page, 'Done').click()
  await expect.poll(async () => (await gitea.api(`${api}/pulls/1`)).mergeable, { timeout: 60_000 }).toBe(true)
})

test('an update offers the commits that the base lacks, and Land leaves out an open pull request', async ({
  page,
  world,
  gitea,
}) => {
  world.env.GITEA_TOKEN = gitea.token
  const repository = world.repository()
  const api = await gitea.publish(world, repository)
  world.git(repository, 'branch', '--set-upstream-to', 'origin/main')
  const sent = await world.session(repository, [create('sent.txt', 'x\n')], { task: 'Sent' })
  const kept = await world.session(repository, [create('kept.txt', 'x\n')], { task: 'Kept' })
  await world.json('pr', sent.id)
  await gitea.api(`${api}/contents/theirs.txt`, { branch: 'main', content: btoa('theirs\n') })
  world.git(repository, ...gitea.login, 'fetch', '-q')
  await openCoppice(page, world)
  await button(page, 'Land several…').click()
  await expect(dialog(page)).toContainText('main is 1 commit behind origin/main')
  await expect(dialog(page).getByRole('listitem').filter({ hasText: 'Sent' })).toContainText(
    'Pull request #1',
  )
  await expect(page.getByRole('checkbox', { name: 'Sent' })).not.toBeChecked()
  await expect(page.getByRole('checkbox', { name: 'Kept' })).toBeChecked()
  await expectAccessible(page)
  await button(page, 'Cancel').click()

  await openSession(page, 'Kept')
  await sessionAction(page, 'Update from main')
  await button(page, 'Fast-forward and update').click()
  await expect(transcript(page)).toContainText('Updated from main')
  expect(read(kept.worktree, 'theirs.txt')).toBe('theirs\n')
})

test('a conflict with what was merged on the forge shows while the local base is behind', async ({
  page,
  world,
}) => {
  const remote = world.repository({ 'a.txt': 'one\n' }, 'remote')
  const { path: repository } = await world.json('clone', `file://${remote}`, join(world.home, 'code/mine'))
  const session = await world.session(repository, [edit('a.txt', 'one', 'eins')], { task: 'German' })
  world.commit(remote, { 'a.txt': 'un\n' }, 'French')
  world.git(repository, 'fetch', '-q')
  await openCoppice(page, world)
  await expect(card(page, 'German')).toContainText('Would conflict with origin/main')
  await openSession(page, 'German')
  await page.getByText('Would conflict with origin/main: a.txt').click()
  await expect(column(page, 'Collisions').locator('pre')).toHaveText(['eins', 'un'])
  await expectAccessible(page)
  world.model.play([create('a.txt', 'un, eins\n'), say('Kept both.')])
  await button(page, 'Fast-forward main, and have the agent resolve it').click()
  await expect(transcript(page)).toContainText('Kept both.')
  await expect(page.getByText('Would conflict')).toBeHidden()
  expect([read(repository, 'a.txt'), read(session.worktree, 'a.txt')]).toEqual(['un\n', 'un, eins\n'])
})

test('a hook that cannot pass is skipped once, for one session and for several', async ({ page, world }) => {
  const repository = world.repository()
  const sessions = []
  for (const name of ['a', 'b', 'c'])
    sessions.push(await world.session(repository, [create(name, `${name}\n`)]))
  write(repository, { '.git/hooks/commit-msg': '#!/bin/sh\necho "No ticket number"; exit 1\n' })
  const skip = button(dialog(page), 'Skip hooks this once')
  await openCoppice(page, world, sessions[0])
  await button(page, 'Merge…').click()
  await expect(skip).toBeHidden()
  await dialog(page).locator('button[type=submit]').click()
  await expect(dialog(page).getByRole('alert')).toContainText('commit-msg hook failed')
  await expectAccessibleDialog(page)
  await skip.click()
  await expect(dialog(page)).toBeHidden()
  expect(world.git(repository, 'ls-files')).toBe('README.md\na')

  await goTo(page, 'Board')
  await button(page, /^Land several/).click()
  await button(dialog(page), 'Try them together').click()
  await button(dialog(page), 'Land 2 sessions').click()
  await expect(skip).toBeVisible()
  await expectAccessibleDialog(page)
  await skip.click()
  await expect(dialog(page)).toBeHidden()
  expect(world.git(repository, 'ls-files')).toBe('README.md\na\nb\nc')
})

test("a pull request is opened past a pre-push hook, from a repository's second checkout", async ({
  page,
  world,
  gitea,
}) => {
  world.env.GITEA_TOKEN = gitea.token
  const first = world.repository()
  await gitea.publish(world, first)
  await world.session(first, [])
  const second = `${first}-next`
  world.git(first, 'worktree', 'add', '-q', '-b', 'next', second)
  world.git(second, ...gitea.login, 'push', '-q', 'origin', 'next')
  write(first, { '.git/hooks/pre-push': '#!/bin/sh\nexit 1\n' })
  await openCoppice(page, world)
  await choose(page, 'Repository', 'Add a repository')
  await type(page, 'Folder', second)
  await expect(button(page, /^Base branch:/)).toContainText('from next')
  world.model.script('Add a', [create('a', 'a\n')])
  await type(page, 'New task', 'Add a')
  await expect(card(column(page, /review/i), 'Add a')).toContainText('project-next')
  await openSession(page, 'Add a')
  await button(page, 'Create PR').click()
  await button(dialog(page), 'Create pull request').click()
  await expect(dialog(page).getByRole('alert')).toContainText('pre-push hook')
  await expectAccessibleDialog(page)
  await button(dialog(page), 'Skip hooks this once').click()
  await expect(dialog(page)).toContainText('Pull request #1 is open')
})
