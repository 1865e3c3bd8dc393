// Walks through the pages, tabs and dialogs.

import { expect } from '@playwright/test'
import {
  button,
  goTo,
  openCoppice,
  openSession,
  openTab,
  runCommand,
  seriousViolations,
  test,
} from '../support/page.ts'
import { NARROW, takePictures } from '../support/pictures.ts'
import { askUser, held, remember, say } from '../support/scripted-model.ts'
import { files, noticeTask, retryTask } from '../support/storefront.ts'

const PAGES = [
  'Board',
  /^Review/,
  'Automations',
  'Customize',
  'Worktrees',
  'Memory',
  'Spending',
  'Permissions',
  'Settings',
]
const TABS = ['Changes', 'Files', 'Checks', 'Terminal', 'Checkpoints', 'Preview', 'Plan', 'Access', 'Debug']

test.use({ viewport: NARROW })
test.setTimeout(900_000)

/** Controls that stick out of the window, or that are cut off by something which does not scroll. */
function cutOffControls() {
  const isCutOff = (control) => {
    const { right, width } = control.getBoundingClientRect()
    for (let around = control.parentElement; around && width > 0; around = around.parentElement) {
      const { overflowX, position } = getComputedStyle(around)
      if (overflowX === 'auto' && around.scrollHeight <= around.clientHeight) return false
      if (overflowX !== 'visible' && right > around.getBoundingClientRect().right + 1) return true
      if (position === 'fixed') break
    }
    return right > innerWidth + 1
  }
  return [...document.querySelectorAll('button, input, textarea')]
    .filter(
      (control) =>
        !control.closest('.monaco-editor, .xterm') && control.checkVisibility({ opacityProperty: true }),
    )
    .filter(isCutOff)
    .map(({ outerHTML }) => outerHTML.slice(0, 300))
}

async function inspect(page, name) {
  await test.step(name, async () => {
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme })
      expect(await seriousViolations(page)).toEqual([])
    }
    await expect.poll(() => page.evaluate(cutOffControls)).toEqual([])
    await takePictures(page, name)
  })
}

async function inspectPages(page, state) {
  for (const name of PAGES) {
    await goTo(page, name)
    await inspect(page, `${state} ${name}`.replace(/[/^]/g, ''))
  }
}

async function inspectDialog(page, name) {
  await expect(page.locator('[data-modal]')).toBeVisible()
  await inspect(page, `dialog ${name}`)
  await page.keyboard.press('Escape')
  await expect(page.locator('[data-modal]')).toBeHidden()
}

async function inspectCommands(page, ...commands) {
  for (const command of commands) {
    await runCommand(page, command)
    await expect(page.getByRole('dialog', { name: 'Command palette' })).toBeHidden()
    await inspectDialog(page, command)
  }
}

async function inspectButtons(page, ...names) {
  for (const name of names) {
    await button(page, name).first().click()
    await inspectDialog(page, name)
  }
}

test.describe('with nothing set up', () => {
  test.use({ connected: false })

  test('every page, and the dialogs of setting up', async ({ page, world }) => {
    await openCoppice(page, world)
    await inspectPages(page, 'empty')
    await inspectButtons(page, 'Add an agent', 'Edit JSON')
    await inspectCommands(
      page,
      'Add a repository',
      'Connect a model',
      'Add a machine over SSH',
      'Clear All Memory Files',
    )
    await goTo(page, 'Board')
    await button(page, 'Take the tour').click()
    await expect(page.getByText('took a page off the site')).toBeVisible()
    await inspect(page, 'tour')
    await inspectButtons(page, 'End the tour')
  })
})

async function fillBoard(world) {
  const repository = world.repository(files, 'storefront')
  const start = (task, steps, detach) => world.session(repository, steps, { task, detach })
  const note = remember('/memories/style.md', 'Be brief.\n')
  await start(retryTask.text, [note, ...retryTask.steps])
  await start(noticeTask.text, noticeTask.steps)
  await start('注文履歴のページ分割を追加し、長い一覧でも表示が遅くならないようにしてください', [
    askUser('How many orders go on a page?', '20', '50'),
  ])
  await start('Fails', [{ error: { message: 'The key was revoked.' }, status: 401 }])
  const working = held(say('Done.'))
  await start(
    'Move every price calculation out of the checkout page and into the shared billing module',
    [working],
    true,
  )
  world.onDispose(working.release)
  await world.json('automate', 'Nightly', 'Tidy up', '--daily', '03:00', '--repo', repository)
  await world.json('automations', 'pause', 'Nightly')
}

test('every page when busy, and their dialogs', async ({ page, world }) => {
  await fillBoard(world)
  await openCoppice(page, world)
  await inspectPages(page, 'busy')
  await inspectButtons(page, 'Worktrees', 'Checks')
  await goTo(page, 'Customize')
  await inspectCommands(page, 'New agent', 'Install a plugin')
  await goTo(page, 'Automations')
  await inspectCommands(page, 'New automation')
  await goTo(page, 'Memory')
  await inspectButtons(page, 'Open')
  await page.keyboard.press('Control+k')
  await inspectDialog(page, 'palette')
  world.settings({ 'coppice.defaultModel': 7 })
  await goTo(page, 'Board')
  await expect(button(page, 'Edit the file')).toBeVisible()
  await inspect(page, 'failing settings')
})

test("a session's tabs and dialogs, and sessions that wait or have failed", async ({ page, world }) => {
  await fillBoard(world)
  await openCoppice(page, world)
  for (const title of [noticeTask.title, '注文履歴', 'Fails', 'Move every']) {
    await openSession(page, title)
    await inspect(page, `session ${title}`)
  }
  await openSession(page, retryTask.title)
  for (const name of TABS) {
    await openTab(page, name)
    await inspect(page, `tab ${name}`)
  }
  await inspectCommands(page, 'Create PR', 'Merge into main…', 'Rename…', 'Delete…')
  await openTab(page, 'Checkpoints')
  await button(page, /^Restore: /)
    .first()
    .click()
  await inspectDialog(page, 'Restore')
})
