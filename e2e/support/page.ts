import AxeBuilder from '@axe-core/playwright'
import { test as base, expect } from '@playwright/test'
import { startGitea } from './gitea.ts'
import { takePictures } from './pictures.ts'
import { World } from './world.ts'

export const test = base.extend({
  connected: [true, { option: true }],
  world: async ({ connected }, use) => {
    const world = await World.create({ connected })
    await use(world)
    await world.dispose()
  },
  gitea: [
    // biome-ignore lint/correctness/noEmptyPattern: the runner reads a fixture's needs from this pattern
    async ({}, use) => {
      const gitea = await startGitea()
      await use(gitea)
      await gitea.stop()
    },
    { scope: 'worker' },
  ],
  /** Fails the test if any page throws, logs an error, or asks for anything off this machine. */
  context: async ({ context, world: _outlivesThePages }, use) => {
    const faults = []
    context.on('weberror', (error) => faults.push(error.error().stack))
    context.on(
      'console',
      (message) =>
        message.type() === 'error' && !message.text().includes('WebSocket') && faults.push(message.text()),
    )
    context.on(
      'request',
      (request) =>
        /^(http:\/\/(127\.0\.0\.1|localhost):|data:|blob:)/.test(request.url()) ||
        faults.push(`requested ${request.url()}`),
    )
    await use(context)
    // Closed while the host is still up, or a font that is still loading would count as a fault.
    await Promise.all(context.pages().map((page) => page.close()))
    expect(faults).toEqual([])
  },
})

/** Opens the page of the world's host, which it starts if need be. */
export async function openCoppice(page, world, session) {
  await world.startHost()
  const { port, token } = world.host()
  await page.goto(`http://127.0.0.1:${port}/#token=${token}`)
  if (session) await openSession(page, session.title)
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: typeof name === 'string' })
export const column = (page, name) => page.getByRole('region', { name, exact: true })
export const card = (scope, title) => scope.getByRole('article', { name: title })
export const transcript = (page) => page.getByRole('log', { name: 'Transcript' })
export const hunk = (page, name) => page.getByRole('group', { name, exact: true })
export const changedFile = (page, name) =>
  page.getByRole('group', { name: 'Changed files' }).getByRole('button', { name })

const UNDER_SETTINGS = ['Permissions', 'Worktrees', 'Memory', 'Spending']

/** Waits for the page, whose commands are not in the palette before it is shown. */
export async function goTo(page, name, within = UNDER_SETTINGS.includes(name) ? 'Settings' : 'Main') {
  if (within === 'Settings') await goTo(page, 'Settings')
  const link = page.getByRole('navigation', { name: within }).getByRole('link', { name })
  await link.click()
  await expect(link).toHaveAttribute('aria-current', 'page')
}

/** The rare tabs are in a menu until they are open. */
export async function openTab(page, name) {
  const tab = page.getByRole('tab', { name })
  await page.getByRole('tablist', { name: "The session's work" }).waitFor()
  if (await tab.isVisible()) return tab.click()
  await button(page, 'More tabs').click()
  await page.getByRole('menuitem', { name }).click()
}

/** Shows the composer's rare controls. */
export async function showOptions(page) {
  const plus = button(page, 'More options')
  if ((await plus.getAttribute('aria-expanded')) === 'false') await plus.click()
}

export async function runCommand(page, title) {
  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type(title)
  await page.getByRole('option', { name: title }).first().click()
}

export async function openSession(page, title) {
  await goTo(page, title)
  await expect(page.getByRole('heading', { level: 1, name: title })).toBeVisible()
}

export async function type(page, label, text) {
  const box = page.getByRole('textbox', { name: label, exact: true })
  await box.fill(text)
  await box.press('Enter')
}

/** In Electron axe cannot open the blank page that it gathers frames' results in, so it runs `inPlace`. */
export async function seriousViolations(page, { inPlace = false } = {}) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode(inPlace).analyze()
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 200)).join(' | ')}`)
}

export async function expectAccessible(page) {
  expect(await seriousViolations(page)).toEqual([])
  await takePictures(page)
}

export async function expectAccessibleDialog(page) {
  await expect(page.locator('[data-modal]')).toBeVisible()
  await expectAccessible(page)
}

const RARE_PICKERS = [
  'Folder',
  'Further repositories',
  'Reasoning effort',
  'Tool',
  'Issue or pull request',
  'Conversation',
]

export async function choose(page, picker, option) {
  if (RARE_PICKERS.includes(picker)) await showOptions(page)
  await button(page, new RegExp(`^${picker}:`)).click()
  await page.getByRole('option', { name: option }).first().click()
}

export async function sessionAction(page, name) {
  await button(page, 'Session actions').click()
  await page.getByRole('menuitem', { name }).click()
}

/** Gives the review the keys, as a user without a mouse does. */
export async function enterReview(page) {
  for (const key of ['Escape', 'j']) await page.keyboard.press(key)
  await expect(page.locator('div[data-review]')).toBeFocused()
}

export const diffs = (page) => page.getByRole('group', { name: 'Diffs' })

const EDITOR_LINES = '.editor.modified .lines-content > .view-lines .view-line'

/** A line on the working side of the diff, on the page or in the editor. */
export const workingLine = (page, text) =>
  page.locator(`${EDITOR_LINES}, [data-line] > :last-child`).filter({ hasText: text })

/** Puts the caret at the end of that line. */
export async function editLine(page, text) {
  await workingLine(page, text).waitFor()
  if (await diffs(page).isVisible()) await workingLine(page, text).dblclick()
  await page.locator(EDITOR_LINES).filter({ hasText: text }).click()
  await page.keyboard.press('End')
}

export const diffOf = (page, path) => page.getByRole('region', { name: `Diff of ${path}` })
export const statusLines = (page) => page.locator('nav footer')

/** Clicks the address in a terminal that has this text, and returns the body of the page that opens. */
export async function followLink(page, text) {
  const row = page.locator('.xterm-rows > div').filter({ hasText: text }).last()
  const { x, y, height } = await row.boundingBox()
  const opening = page.context().waitForEvent('page')
  // The terminal looks for links only under the pointer.
  await page.mouse.move(x + 100, y + height / 2)
  await expect(page.locator('.xterm-cursor-pointer')).toBeVisible()
  await page.mouse.down()
  await page.mouse.up()
  return (await opening).locator('body')
}
