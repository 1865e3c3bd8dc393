import { expect } from '@playwright/test'
import { crowdBoard } from '../support/crowd.ts'
import {
  button,
  card,
  choose,
  column,
  expectAccessible,
  goTo,
  openCoppice,
  openSession,
  test,
  transcript,
  type,
} from '../support/page.ts'
import { askUser, create, held, run, say } from '../support/scripted-model.ts'

const inSidebar = (page, name) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name })
const unread = (scope) => scope.getByRole('img', { name: 'Unread' })

async function rightClick(target, name) {
  await target.click({ button: 'right' })
  await target.page().getByRole('menuitem', { name, exact: true }).click()
}

test('of 25 sessions the nine that are ready are all in sight, and each request is answered where it is', async ({
  page,
  world,
}) => {
  const { title } = await crowdBoard(world)
  await openCoppice(page, world)
  for (const view of ['Columns', 'List']) {
    await button(page, view).click()
    const ready = column(page, 'Ready to review').getByRole('article')
    await expect(ready).toHaveCount(9)
    for (const one of await ready.all()) await expect(one).toBeInViewport({ ratio: 1 })
    await expect(card(page, title)).toContainText('Skips a test')
    await expectAccessible(page)
  }

  const dialog = page.getByRole('dialog')
  await button(card(page, 'Add a lint script'), 'Review request…').click()
  await expect(dialog).toContainText('+{ "scripts": { "lint": "biome ci" } }')
  await page.keyboard.press('Enter')
  await expectAccessible(page)
  await button(dialog, 'Allow once').click()
  await expect(dialog).toBeHidden()
  await button(card(page, 'Name the release'), 'Answer…').click()
  await type(page, 'Your answer', 'Hazel')
  await button(card(page, 'Split the checkout page'), 'No').click()
  await button(card(page, 'Self-host the fonts'), 'Deny').click()
  await expect(column(page, 'Ready to review').getByRole('article')).toHaveCount(13)
  expect(world.model.raw()).toContain('The user answered: Hazel')

  await card(page, title)
    .getByRole('link')
    .click({ modifiers: ['Shift'] })
  await card(page, 'Paginate order history').scrollIntoViewIfNeeded()
  await expect(page.getByText('1 selected')).toBeInViewport()
})

test('news is unread until it is opened, and a card has a menu and archives on hover', async ({
  page,
  world,
}) => {
  const repository = world.repository()
  const session = await world.session(repository, [create('a', 'a\n')])
  await openCoppice(page, world)
  const itsCard = card(page, session.title)
  await expect(unread(itsCard)).toBeVisible()
  await openSession(page, session.title)
  await goTo(page, 'Board')
  await page.reload()
  await expect(itsCard).toBeVisible()
  await expect(unread(page)).toHaveCount(0)
  await world.reply(session.id, [say('More.')])
  await expect(unread(page)).toHaveCount(2)
  await rightClick(itsCard, 'Mark read')
  await expect(unread(page)).toHaveCount(0)

  await button(page.getByRole('navigation'), 'project').click()
  await expect(inSidebar(page, session.title)).toBeHidden()
  await itsCard.hover()
  await button(itsCard, 'Archive').click()
  await expect(itsCard).toBeHidden()
  await button(page, 'Undo').click()
  await expect(itsCard).toBeVisible()
})

test('a task that the filter hides is announced, and an archive that would lose files offers to show them', async ({
  page,
  world,
}) => {
  world.settings({ 'coppice.limits.archiveBytes': 100 })
  await world.session(world.repository({ '.gitignore': '*.db\n', 'src/cart.js': '' }, 'shop'), [
    run('seq 999 > data.db'),
  ])
  await world.session(world.repository(undefined, 'blog'), [])
  await openCoppice(page, world)
  await choose(page, 'Repository', /^shop/)
  await choose(page, 'Filter', 'blog')
  const box = page.getByRole('textbox', { name: 'New task' })
  await box.pressSequentially('Tidy @car')
  await page.getByRole('option', { name: /cart.js/ }).click()
  await expect(box).toHaveValue('Tidy #file:src/cart.js ')
  await box.press('Enter')
  await button(page, 'Show all').click()
  await expect(card(page, 'Tidy src/cart.js')).toBeVisible()

  await card(page, 'Task 1')
    .getByRole('link')
    .click({ modifiers: ['Shift'] })
  await button(column(page, 'Selection'), 'Archive').click()
  await expect(page.getByText('ignored files that an archive cannot keep')).not.toContainText('--force')
  await button(page, 'Show them…').click()
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText(['data.db'])
})

test('side by side, keys go to the pane that was last touched', async ({ page, world }) => {
  const repository = world.repository()
  const steps = [held(say('One.')), held(say('Two.'))]
  const [first, second] = [
    await world.session(repository, [steps[0]], { detach: true }),
    await world.session(repository, [steps[1]], { detach: true }),
  ]
  const third = await world.session(repository, [askUser('Go on?', 'Yes'), say('Went on.')])
  await openCoppice(page, world, first)
  for (const { title } of [second, third]) await rightClick(inSidebar(page, title), 'Open to the side')
  await button(column(page, third.title), 'Yes').click()
  await expect(transcript(column(page, third.title))).toContainText('Went on.')
  await expectAccessible(page)

  await column(page, second.title).getByRole('heading', { level: 1 }).click()
  await page.keyboard.type('for two')
  await expect(column(page, second.title).getByRole('textbox', { name: 'Message' })).toHaveValue('for two')
  await page.keyboard.press('ControlOrMeta+.')
  await expect.poll(async () => (await world.get(second.id)).status).toBe('interrupted')
  expect((await world.get(first.id)).status).toBe('working')
})

test('a chosen theme outlasts a reload, whatever the system has', async ({ page, world }) => {
  await openCoppice(page, world)
  await goTo(page, 'Settings')
  await page.getByRole('radio', { name: 'Light' }).click()
  await expect.poll(async () => (await (await world.api()).client.preferences.all()).theme).toBe('light')
  await page.reload()
  await expect(page.getByRole('radio', { name: 'Light' })).toBeChecked()
  await expect(page.getByRole('main')).toHaveCSS('background-color', 'rgb(252, 253, 252)')
})

test('a session that waits for memory says so on its card', async ({ page, world }) => {
  world.settings({ 'coppice.limits.spareMemoryBytes': 2 ** 50 })
  const [repository, answer] = [world.repository(), held(say('Done.'))]
  await world.session(repository, [answer], { detach: true })
  await answer.reached
  await world.session(repository, [], { detach: true, task: 'Later' })
  await openCoppice(page, world)
  await expect(card(page, 'Later')).toContainText('Waiting for free memory')
  answer.release()
  await expect(card(column(page, 'Ready to review'), 'Later')).toContainText('Done.')
})
