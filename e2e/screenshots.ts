// Takes the README's screenshots: the real product, with a scripted model. Run `npm run screenshots`.
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { chromiumProgram } from '../scripts/test-tools.js'
import { startGitea } from './support/gitea.ts'
import { button, hunk, openCoppice, openSession } from './support/page.ts'
import { create, edit, held, run, say } from './support/scripted-model.ts'
import { files, healthTask, noticeTask, retryTask } from './support/storefront.ts'
import { root, until, World } from './support/world.ts'

const folder = process.argv[2] ?? join(root, 'docs/images')
const [world, gitea] = await Promise.all([World.create(), startGitea()])
const browser = await chromium.launch({
  executablePath: chromiumProgram(),
  args: ['--disable-background-networking'],
})
try {
  world.env.GITEA_TOKEN = gitea.token
  const storefront = world.repository(files, 'storefront')
  const billing = world.repository(
    {
      'package.json': '{ "scripts": { "test": "sleep 600" } }\n',
      'src/tax.js': 'export const tax = (lines) => Math.round(sum(lines) * RATE)\n',
    },
    'billing-api',
  )
  await gitea.publish(world, billing)
  const start = (repository, task, steps, detach) => world.session(repository, steps, { task, detach })

  const rounded = await start(billing, 'Round tax per line', [
    edit('src/tax.js', 'Math.round(sum(lines) * RATE)', 'sum(lines.map(taxOn))'),
  ])
  await world.json('pr', rounded.id)
  await start(storefront, healthTask.text, healthTask.steps)
  await start(storefront, retryTask.text, retryTask.steps)
  await start(storefront, noticeTask.text, noticeTask.steps)
  // The request waits in the sandbox's proxy for an answer that never comes, so nothing leaves the machine.
  await start(storefront, 'Self-host the fonts', [run('curl -O https://fonts.example.test/inter.woff2')])
  const paging = held(say('Done.'))
  await start(
    storefront,
    'Paginate order history',
    [create('src/orders.js', 'export const PAGE_SIZE = 20\n'), paging],
    true,
  )
  const flaky = await start(
    billing,
    'Fix the flaky invoice test',
    [edit('src/tax.js', 'RATE', 'rate()'), run('npm test')],
    true,
  )
  await Promise.all([
    paging.reached,
    until('the test run', async () => (await world.get(flaky.id)).activity?.kind === 'command'),
  ])

  const page = await browser.newPage({ viewport: { width: 1440, height: 520 } })
  const shoot = async (view) => {
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme })
      await page.waitForTimeout(700)
      await page.screenshot({ path: join(folder, `${view}-${colorScheme}.png`) })
    }
  }
  await openCoppice(page, world)
  await page.getByRole('article').first().waitFor()
  await shoot('board')
  await page.setViewportSize({ width: 1440, height: 900 })
  await openSession(page, retryTask.title)
  await button(hunk(page, 'Line 2'), 'Accept').click()
  await button(page, 'Dismiss').click()
  await shoot('session')
} finally {
  await browser.close()
  await world.dispose()
  await gitea.stop()
}
