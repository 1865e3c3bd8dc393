import { expect } from '@playwright/test'
import { GITLAB_TOKEN, startGitLab } from '../support/gitlab.ts'
import { line } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import {
  button,
  card,
  column,
  diffOf,
  expectAccessible,
  expectAccessibleDialog,
  goTo,
  openCoppice,
  openSession,
  openTab,
  sessionAction,
  test,
  type,
} from '../support/page.ts'
import { takePictures } from '../support/pictures.ts'
import { create, edit, run, say } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const dialog = (page) => page.getByRole('dialog')

async function onGitea(world, gitea) {
  world.env.GITEA_TOKEN = gitea.token
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const repository = world.repository({ 'a.txt': numbered() })
  return { repository, api: await gitea.publish(world, repository) }
}

test('on GitLab a draft is made ready, and a thread is answered and resolved on its line', async ({
  page,
  world,
}) => {
  world.env.GITLAB_TOKEN = GITLAB_TOKEN
  world.settings({ 'coppice.pullRequests.pollSeconds': 1 })
  const repository = world.repository()
  const { state, requests, faults } = await startGitLab(world, repository)
  const session = await world.session(repository, [create('feature.txt', 'one\ntwo\nthree\n')], {
    task: 'Count',
  })
  await world.json('pr', session.id, '--draft')
  Object.assign(state, { required: 1, discussions: [{ line: 2, notes: [['reviewer', 'Why <b>two</b>?']] }] })
  // The line has moved since the push.
  await world.reply(session.id, [run('sed -i "1i zero" feature.txt')])
  await openCoppice(page, world, session)
  const thread = diffOf(page, 'feature.txt').getByRole('article', { name: 'Thread on feature.txt:2' })
  await expect(diffOf(page, 'feature.txt')).toContainText(/two\s*reviewer Why <b>two<\/b>\?.*three/s)
  await button(thread, 'Reply').click()
  await thread.getByLabel('Your reply').pressSequentially('As asked, and a rule.')
  await expectAccessible(page)
  await takePictures(page, 'thread in changes')
  await button(thread, 'Send and resolve').click()
  await expect(thread).toBeHidden()
  expect(state.discussions).toMatchObject([{ resolved: true, notes: [{}, ['dev', 'As asked, and a rule.']] }])

  await openTab(page, 'Pull request')
  const summary = page.getByRole('region', { name: 'Pull request !1' })
  await button(summary, 'Mark ready').click()
  for (const [picker, name] of [
    ['Reviewers', 'reviewer'],
    ['Labels', 'bug'],
  ]) {
    await button(summary, new RegExp(`^${picker}`)).click()
    await page.getByRole('option', { name }).click()
    await page.keyboard.press('Escape')
  }
  await expect
    .poll(() => requests)
    .toMatchObject([{ title: 'Count', reviewers: ['reviewer'], labels: ['bug'] }])
  await expect(summary).toContainText('The merge waits for 1 more approval')
  await button(summary, 'Merge').click()
  await expectAccessibleDialog(page)
  await takePictures(page, 'merge when allowed')
  await button(dialog(page), 'Merge when allowed').click()
  await expect(summary).toContainText('The forge will merge it once it may')
  await button(summary, 'Cancel the merge').click()
  await expect.poll(() => [requests[0].isAutomatic, faults]).toEqual([false, []])
})

test('a pull request is seen through, and its card says what was done and why it stopped', async ({
  page,
  world,
  gitea,
}) => {
  const { repository, api } = await onGitea(world, gitea)
  const session = await world.session(repository, [line(1, 'one')], { task: 'Spell it out' })
  const headNow = async () => (await gitea.api(`${api}/pulls/1`)).head.sha
  const report = async (state, description) =>
    gitea.api(`${api}/statuses/${await headNow()}`, { context: 'build', state, description })
  await openCoppice(page, world, session)
  await button(page, 'Create PR').click()
  await takePictures(page, 'create')
  await button(page, 'Create pull request').click()
  await dialog(page).getByRole('checkbox', { name: 'See it through' }).click()
  await dialog(page)
    .getByRole('checkbox', { name: /^Push its fixes/ })
    .click()
  await expect(dialog(page).getByRole('checkbox', { name: /^Push its fixes/ })).toBeChecked()
  await dialog(page)
    .getByRole('checkbox', { name: /^Merge once/ })
    .click()
  await gitea.api(`${api}/branch_protections`, {
    rule_name: 'main',
    enable_status_check: true,
    status_check_contexts: ['build'],
  })
  await expectAccessibleDialog(page)
  await takePictures(page, 'sent')
  await button(page, 'Done').click()

  const first = await headNow()
  world.model.script('too quiet', [edit('a.txt', 'one\n', 'ONE\n')])
  await report('failure', 'too quiet')
  await goTo(page, 'Board')
  await expect(card(page, 'Spell it out')).toContainText('Seeing it through. Pushed a fix for build')
  await expect.poll(headNow).not.toBe(first)
  await takePictures(page, 'board seeing through')
  world.model.script('the runner is down', [say('Nothing here is wrong.')])
  await report('failure', 'the runner is down')
  const stopped = card(column(page, 'Needs you'), 'Spell it out')
  await expect(stopped).toContainText('Stopped seeing it through. The agent changed nothing for build.')
  await expectAccessible(page)
  await takePictures(page, 'board stopped')
  await report('success')
  await expect(stopped).toContainText('1 check passed')
  await button(stopped, 'Go on').click()
  await expect.poll(async () => (await gitea.api(`${api}/pulls/1`)).merged, { timeout: 30_000 }).toBe(true)
})

test('a stack is shown, follows its parent, and lands in order', async ({ page, world, gitea }) => {
  const { repository } = await onGitea(world, gitea)
  const lower = await world.session(repository, [line(1, 'one')], { task: 'Lower' })
  await openCoppice(page, world, lower)
  await sessionAction(page, 'New task from here')
  world.model.script('Upper', [line(9, 'nine')])
  await type(page, 'New task', 'Upper')
  await expect(card(column(page, 'Ready to review'), 'Upper')).toContainText(
    '2 of 2 in a stack: Lower, then Upper',
  )
  await world.reply(lower.id, [line(9, 'NINE')])
  await expect(card(page, 'Upper')).toContainText('Conflicts with the session below in a.txt')
  await expect(button(page, 'Base branch: from main')).toBeVisible()
  await takePictures(page, 'board stack')
  await openSession(page, 'Upper')
  await openTab(page, 'Pull request')
  await expectAccessible(page)
  await takePictures(page, 'stack tab')
  world.model.script('nothing to continue.', [create('a.txt', numbered({ 1: 'one', 9: 'Nine' }))])
  await button(page, 'Resolve conflicts').click()
  const upper = (await world.json('list')).find(({ title }) => title === 'Upper')
  await expect.poll(() => world.events(upper.id, 'turn.ended'), { timeout: 60_000 }).toHaveLength(2)
  await goTo(page, 'Board')
  await button(page, 'Land several…').click()
  await button(page, 'Try them together').click()
  await expect(button(page, 'Land 2 sessions')).toBeVisible()
  await takePictures(page, 'land stack')
  await button(page, 'Land 2 sessions').click()
  await expect(dialog(page)).toBeHidden()
  expect(read(repository, 'a.txt')).toBe(numbered({ 1: 'one', 9: 'Nine' }))
})

test('on Bitbucket the branch is pushed, and the page for its pull request opens', async ({
  page,
  world,
}) => {
  const [repository, remote] = [world.repository(), `${world.folder}/remote.git`]
  world.git(world.folder, 'clone', '-q', '--bare', repository, remote)
  world.git(repository, 'remote', 'add', 'origin', 'git@bitbucket.org:acme/app.git')
  world.git(repository, 'config', `url.${remote}.insteadOf`, 'git@bitbucket.org:acme/app.git')
  const session = await world.session(repository, [create('a', 'a\n')])
  await page.addInitScript(() => {
    window.open = (url) => document.body.setAttribute('data-opened', url)
  })
  await openCoppice(page, world, session)
  await button(page, 'Create PR').click()
  await expect(button(page, 'Push only')).toBeVisible()
  await takePictures(page, 'push and open')
  await button(page, 'Push and open the page').click()
  await expect(page.locator('body')).toHaveAttribute(
    'data-opened',
    /^https:\/\/bitbucket.org\/acme\/app\/pull-requests\/new/,
  )
  expect(world.git(remote, 'show', `${session.branch}:a`)).toBe('a')
})

test('an automation is set to start from a label', async ({ page, world, gitea }) => {
  const { repository, api } = await onGitea(world, gitea)
  const label = await gitea.api(`${api}/labels`, { name: 'agent', color: '#00ff00' })
  await world.json('trust', repository)
  await openCoppice(page, world)
  await goTo(page, 'Automations')
  await button(page, 'New automation…').click()
  await page.getByLabel('Name').fill('Issues')
  await page.getByLabel('Task').fill('Resolve it')
  await page.getByRole('radio', { name: 'From a labelled issue' }).click()
  await page.getByLabel('Label', { exact: true }).fill('agent')
  await takePictures(page, 'automation label')
  await button(page, 'Save').click()
  await expect(page.getByText('When an issue is labelled “agent”')).toBeVisible()
  world.model.script('> Totals are wrong', [line(1, 'one')])
  await gitea.api(`${api}/issues`, { title: 'Totals are wrong', labels: [label.id] })
  await goTo(page, 'Board')
  await expect(card(column(page, 'Ready to review'), 'Totals are wrong')).toBeVisible()
})
