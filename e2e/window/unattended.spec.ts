import { expect } from '@playwright/test'
import { startCloud } from '../support/cloud.ts'
import { trusted } from '../support/mcp.ts'
import {
  button,
  card,
  changedFile,
  choose,
  column,
  expectAccessible,
  goTo,
  openCoppice,
  openSession,
  sessionAction,
  test,
  transcript,
  type,
  workingLine,
} from '../support/page.ts'
import { askUser, create, held, runOutside, say } from '../support/scripted-model.ts'
import { addMachine } from '../support/ssh.ts'
import { read, until } from '../support/world.ts'

test('an automation is made from a template, run, read and paused', async ({ page, world }) => {
  await trusted(world, world.repository())
  await openCoppice(page, world)
  await goTo(page, 'Automations')
  await button(page, 'Use…').first().click()
  await choose(page, 'Weekday', 'Friday')
  await choose(page, 'Time zone', 'Asia/Tokyo')
  await page.getByLabel('At', { exact: true }).fill('25')
  await expect(button(page, 'Save')).toBeDisabled()
  await page.getByLabel('At', { exact: true }).fill('18:45')
  await expect(page.getByRole('dialog').getByRole('status')).toHaveText(/^Next: Fri .*18:45 · Fri/)
  await page.getByLabel('Spending cap').fill('lots')
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('A cap is a number')
  await page.getByLabel('Spending cap').fill('$2')
  await expect(page.getByRole('dialog')).toContainText('has no price, so each run will wait to ask')
  await page.getByLabel('Open a draft pull request').click()
  await expect(page.getByRole('dialog')).toContainText('project has no remote')
  await expectAccessible(page)
  await button(page, 'Save').click()

  const row = page.getByRole('listitem', { name: 'Update dependencies' })
  await expect(row).toContainText('Every Friday at 18:45, Asia/Tokyo · project · from main')
  await expect(row).toContainText('Its model has no price')
  await button(row, 'Run now').click()
  await expect.poll(async () => (await world.json('list'))[0]?.status).toBe('needs-input')
  await world.json('approve', (await world.json('list'))[0].id)
  await button(row, /Last run: Changed nothing/).click()
  await page.getByLabel('Start Coppice when I log in').click()
  await expect(page.getByLabel('Start Coppice when I log in')).toBeChecked()
  await expectAccessible(page)
  await button(row, 'Pause').click()
  await expect(row).not.toContainText('Next:')
  await row.getByRole('link', { name: 'Changed nothing' }).click()
  await expect(button(page, 'Unarchive')).toBeVisible()
})

test('a notification opens its session, the badge counts, and W goes to the next that waits', async ({
  page,
  world,
}) => {
  // The browser has no desktop to show them on.
  await page.addInitScript(() => {
    window.shown = []
    window.Notification = class {
      static permission = 'granted'
      constructor(title, { body }) {
        window.shown.push(Object.assign(this, { title, body }))
      }
      close() {
        this.closed = true
      }
    }
  })
  const repository = world.repository()
  await world.session(repository, [askUser('Old?')], { task: 'Earlier' })
  await openCoppice(page, world)
  await goTo(page, 'Memory')
  const { id } = await world.session(repository, [askUser('Which one?'), say('All set.')], { task: 'Ask me' })
  await expect(page).toHaveTitle('(2) Coppice')
  await world.answer(id, true, 'This')
  await expect
    .poll(() =>
      page.evaluate(() => window.shown.map(({ title, body, closed }) => [title, body, closed ?? false])),
    )
    .toEqual([
      ['Ask me', expect.stringContaining('Which one?'), expect.any(Boolean)],
      ['Ask me', 'Finished. All set.', false],
    ])
  await page.evaluate(() => window.shown[1].onclick())
  await expect(page.getByRole('heading', { level: 1, name: 'Ask me' })).toBeVisible()
  await expect(page).toHaveTitle('(1) Coppice')
  for (const key of ['Escape', 'w']) await page.keyboard.press(key)
  await expect(page.getByRole('heading', { level: 1, name: 'Earlier' })).toBeVisible()
})

test('sessions are searched, renamed, exported, filtered, pinned and archived together', async ({
  page,
  world,
}) => {
  const [shop, blog] = ['shop', 'blog'].map((name) => world.repository(undefined, name))
  await world.session(shop, [create('a', ''), say('The walrus was at fault.')], { task: 'First' })
  await world.session(shop, [], { task: 'Second' })
  await world.session(blog, [], { task: 'Third' })
  await openCoppice(page, world)
  await button(page, /Search sessions/).click()
  await page.keyboard.type('walrus fault')
  await expect(page.getByRole('option', { name: /First.*walrus was/ })).toBeVisible()
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await sessionAction(page, 'Rename…')
  await type(page, 'Title', 'Blame')
  await sessionAction(page, 'Pin')
  const saved = page.waitForEvent('download')
  await sessionAction(page, 'Export as Markdown')
  expect(read(await (await saved).path())).toMatch(/^# Blame\n.*walrus/s)

  await goTo(page, 'Board')
  const cards = column(page, 'Ready to review').getByRole('heading', { level: 3 })
  await expect(cards).toHaveText(['Blame', 'Third', 'Second'])
  await choose(page, 'Filter', 'shop')
  await expect(cards).toHaveText(['Blame', 'Second'])
  await button(page, 'Select').click()
  await card(page, 'Second').getByRole('checkbox').click()
  await expectAccessible(page)
  await button(page, 'All').click()
  await button(column(page, 'Selection'), 'Archive').click()
  await expect(cards).toHaveText(['Third'])
  await button(page, 'Undo').click()
  await expect(cards).toHaveText(['Blame', 'Second'])
  await openSession(page, 'Third')
})

test('a machine is added, and its session is approved, followed across a cut link and reviewed', async ({
  page,
  world,
}) => {
  const { far, ssh } = await addMachine(world)
  far.settings({ 'coppice.defaultModel': 'mock/far-model' })
  const path = far.repository({ 'a.txt': 'a\n' }, 'service')
  await world.session(world.repository(), [say('Here.')], { task: 'Local task' })
  await far.session(far.repository(undefined, 'old'), [say('Long ago.')], { task: 'Old task' })
  const pause = held(create('b.txt', 'b\n'))
  far.model.script('Remote task', [
    runOutside('touch c.txt', 'To see'),
    pause,
    say('Finished while you were away.'),
  ])
  await openCoppice(page, world)
  await goTo(page, 'Settings')
  await button(page, 'Add a machine').click()
  await page.getByLabel('SSH name').fill('devbox')
  await expectAccessible(page)
  await button(page, 'Connect').click()
  await expect(button(page, 'Machine: devbox')).toBeVisible()
  await expect(button(page, 'Model: far-model')).toBeVisible()
  await expect(
    page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Old task' }),
  ).toBeVisible()
  await expect(page).toHaveTitle('Coppice')
  await expectAccessible(page)
  await button(page, 'Add a repository').click()
  await type(page, 'Folder', path)
  await button(page, 'Trust repository').click()
  await goTo(page, 'Board')
  await expect(button(page, 'Repository: service on devbox')).toBeVisible()
  await type(page, 'New task', 'Remote task')
  const remote = card(page, 'Remote task')
  await expect(remote).toContainText('touch c.txt')
  await choose(page, 'Repository', /^project/)
  await expect(button(page, 'Model: scripted')).toBeVisible()
  await expect(card(page, 'Local task')).toBeVisible()
  await expectAccessible(page)
  await button(remote, /^Allow/)
    .first()
    .click()
  await pause.reached
  await openSession(page, 'Remote task')
  await expect(changedFile(page, 'c.txt')).toBeVisible()

  ssh.cut()
  await expect(page.getByRole('alert').first()).toContainText('devbox cannot be reached')
  await expect(transcript(page)).toContainText('Out of reach')
  await expectAccessible(page)
  await type(page, 'Message', 'Are you there?')
  await expect(page.getByText('That was not sent to devbox.')).toBeVisible()
  pause.release()
  await far.settled((await far.json('list'))[1].id)
  ssh.restore()
  await expect(transcript(page).getByText('Finished while you were away.')).toHaveCount(1)
  await expect(page.getByRole('alert')).toHaveCount(0)
  await changedFile(page, 'b.txt').click()
  await button(page, /^Accept all/).click()
  await expect
    .poll(async () =>
      (await far.json('changes', (await far.json('list'))[1].id)).map(({ pendingHunks }) => pendingHunks),
    )
    .toEqual([0, 0])
  expect(far.model.requests[0].model).toBe('far-model')
  await expectAccessible(page)
  await button(page, 'Merge…').click()
  await expect(page.getByRole('dialog')).toContainText('This happens on devbox')
  await button(page, 'Cancel').click()

  await goTo(page, 'Settings')
  await page.getByLabel('Search settings').fill('devbox')
  await expect(page.getByText('No setting matches')).toBeHidden()
  const listed = async () => (await world.json('list')).length
  await button(page, 'Remove').click()
  await expect.poll(listed).toBe(1)
  await button(page, 'Add it again').click()
  await expect.poll(listed).toBe(3)
})

test('a task goes to Copilot and comes back to Local, and another runs on GitHub Actions', async ({
  page,
  world,
}) => {
  const { checkout, copilot, github, pushAll } = await startCloud(world)
  await trusted(world, checkout)
  await openCoppice(page, world)
  await choose(page, 'Session target', 'Copilot cloud agent')
  await choose(page, 'Agent', 'Tidier')
  await type(page, 'New task', 'Tidy up')
  await until('the task', () => copilot.tasks[0])
  expect(copilot.tasks[0].request.custom_agent).toBe('tidy-up')
  copilot.push({ 'a.txt': 'one\nTWO\nthree\n' })
  await expect(card(page, 'Tidy up')).toContainText(/1 file.*Copilot is working on GitHub/)
  await expectAccessible(page)
  copilot.finish({ pull: { title: 'Tidy', body: 'I tidied.' } })
  await expect(card(column(page, 'Pull requests'), 'Tidy up')).toContainText('#1 into main')
  await openSession(page, 'Tidy up')
  await expect(page.getByPlaceholder('Reply, as a comment on #1')).toBeVisible()
  await expect(workingLine(page, 'TWO')).toBeVisible()
  await expectAccessible(page)
  await button(page, /^Reject all/).click()
  await type(page, 'Message', 'Try another way')
  await expect(page.getByRole('dialog', { name: 'Push this session to GitHub?' })).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Deny').click()
  await choose(page, 'Session target', /^Local/)
  await expect(transcript(page)).toContainText(/Handed off to Local.*Done\./)

  await goTo(page, 'Board')
  await choose(page, 'Session target', 'GitHub Actions')
  await button(page, 'Workflow…').click()
  await button(page, 'Add to my checkout').click()
  await expect(page.getByRole('dialog')).toContainText(/is in your checkout.*COPPICE_MOCK_KEY/)
  await expectAccessible(page)
  await button(page, 'Done').click()
  pushAll()
  world.model.script('Add b', [create('b.txt', 'b\n'), say('Added b on the runner.')])
  await type(page, 'New task', 'Add b')
  await openSession(page, 'Add b')
  await expect(transcript(page)).toContainText('Added b on the runner.', { timeout: 60_000 })
  await expect(changedFile(page, 'b.txt')).toBeVisible()
  await expect(page.getByRole('link', { name: 'On GitHub' })).toHaveAttribute('href', /actions\/runs\/1$/)
  await expectAccessible(page)
  expect(github.faults).toEqual([])
})
