import { expect } from '@playwright/test'
import { button, openCoppice, test } from '../support/page.ts'
import { held, say } from '../support/scripted-model.ts'

/** The page takes itself to be in the desktop window on a Mac. */
async function openAsMacApp(page, world) {
  const { port, token } = await world.startHost()
  await page.addInitScript(
    (address) => {
      Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })
      document.hasFocus = () => false
      const nothing = () => () => {}
      window.notices = []
      window.coppiceShell = {
        findHost: async () => ({ address }),
        notify: (notice) => new Promise((click) => window.notices.push({ ...notice, click })),
        ...Object.fromEntries(
          ['setBadge', 'focus', 'dismiss', 'holdQuit'].map((name) => [name, async () => {}]),
        ),
        onRequest: nothing,
        onOpenFolder: nothing,
      }
    },
    { port, token },
  )
  await openCoppice(page, world)
}

test('on a Mac the top of the page is the title bar, shortcuts take Cmd, and a notification leads to its session', async ({
  page,
  world,
}) => {
  const answer = held(say('Finished it.'))
  const { id } = await world.session(world.repository(), [answer], { detach: true })
  await openAsMacApp(page, world)
  const home = page.getByRole('link', { name: 'Coppice' })
  // The three buttons end here.
  expect((await home.boundingBox()).x).toBeGreaterThan(76)
  const regionOf = (element, part) => getComputedStyle(element, part).getPropertyValue('-webkit-app-region')
  expect([await page.locator('html').evaluate(regionOf, '::before'), await home.evaluate(regionOf)]).toEqual([
    'drag',
    'no-drag',
  ])

  answer.release()
  await page.waitForFunction(() => window.notices[0]?.body === 'Finished. Finished it.')
  await page.evaluate(() => window.notices[0].click(true))
  await expect(page).toHaveURL(new RegExp(id))

  await expect(button(page, /^Search sessions/)).toHaveAttribute('title', /⌘K/)
  await page.keyboard.press('Meta+k')
  await page.keyboard.type('Search')
  await expect(page.getByRole('dialog')).toContainText('⇧⌘F')
  await expect(page.locator('body')).not.toContainText('Ctrl')
})
