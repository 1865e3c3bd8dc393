import { setTimeout as sleep } from 'node:timers/promises'
import { button, diffs, enterReview, openCoppice, openSession } from '../e2e/support/page.ts'
import { create, run } from '../e2e/support/scripted-model.ts'
import { copySession } from '../e2e/support/stored-sessions.ts'
import { SIZES, withWorld } from './support/bench-world.ts'
import { keyToPaint, withPage } from './support/browser.ts'
import { medianOf, report } from './support/figures.ts'

const LIMIT = { baseline: 100, of: 'the limit', most: 1 }

const marksOf = (controls) => controls.map(({ hash, title }) => hash ?? title).join()

/** The browser reports only tasks of over 50 ms, so 0 stands for any less. */
async function longestTaskScrolling(page, over) {
  await over.hover()
  await page.evaluate(() => {
    window.longest = 0
    new PerformanceObserver((tasks) => {
      for (const { duration } of tasks.getEntries()) window.longest = Math.max(window.longest, duration)
    }).observe({ type: 'longtask' })
  })
  // A task of its own shows that they are being reported at all.
  await page.evaluate(() =>
    setTimeout(() => {
      for (const until = performance.now() + 60; performance.now() < until; );
    }),
  )
  await page.waitForFunction(() => window.longest >= 60)
  await page.evaluate(() => Object.assign(window, { longest: 0 }).longest)
  const before = await over.locator('a, button').evaluateAll(marksOf)
  for (let turn = 0; turn < 150; turn++) {
    await page.mouse.wheel(0, 120)
    await sleep(30)
  }
  if ((await over.locator('a, button').evaluateAll(marksOf)) === before) throw new Error('Nothing scrolled.')
  return page.evaluate(() => window.longest)
}

export function board() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const { id } = await finish([create('src/new.txt', 'Text\n')])
    const baseline = await withPage(async (page) => {
      await openCoppice(page, world)
      await sleep(2000)
      return keyToPaint(page)
    })
    await world.stopHost()
    copySession(world, id, 499)
    await withPage(async (page) => {
      await openCoppice(page, world)
      await sleep(3000)
      report('Key to paint, 500 sessions', await keyToPaint(page), { baseline, of: 'one', most: 2 })
      for (const view of ['Columns', 'List']) {
        await button(page, view).click()
        await sleep(500)
        report(
          `Longest task, scrolling the ${view}`,
          await longestTaskScrolling(page, page.getByRole('main')),
          LIMIT,
        )
      }
    })
  })
}

export function bigDiff() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const small = await finish([create('src/new.txt', 'Text\n')])
    const big = await finish([run(`for file in $(git ls-files src/area0); do echo "$file" >> "$file"; done`)])
    await withPage(async (page) => {
      const typingIn = async ({ session }) => {
        await openSession(page, session.title)
        await diffs(page).locator('[data-line]').first().waitFor()
        await sleep(3000)
        return keyToPaint(page, 'Message')
      }
      await openCoppice(page, world)
      const baseline = await typingIn(small)
      report('Key to paint, 2,500 changed files', await typingIn(big), { baseline, of: 'one', most: 2 })
      report('Longest task, scrolling them', await longestTaskScrolling(page, diffs(page)), LIMIT)
    })
  })
}

/** Runs in the page. From the next key to its verdict being shown, and to the next hunk being ready for a key. */
function timeAccept() {
  window.timing = new Promise((resolve) => {
    const ready = () => document.querySelector('[data-current]:has(button:enabled kbd)')
    const [first, times] = [ready(), []]
    const stages = [
      () => !first.isConnected || first.textContent.includes('Accepted'),
      () => ready() && ready() !== first,
    ]
    const look = (since) => {
      if (stages[times.length]()) times.push(performance.now() - since)
      if (times.length === stages.length) resolve(times)
      else requestAnimationFrame(() => setTimeout(look, 0, since))
    }
    addEventListener(
      'keydown',
      ({ timeStamp }) => requestAnimationFrame(() => setTimeout(look, 0, timeStamp)),
      { once: true, capture: true },
    )
  })
}

export function accepting() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const { session } = await finish(
      Array.from({ length: 9 }, (_, index) => create(`src/new${index}.txt`, `Text ${index}\n`)),
    )
    await withPage(async (page) => {
      await openCoppice(page, world, session)
      await diffs(page).locator('[data-line]').first().waitFor()
      await enterReview(page)
      const settled = []
      const painted = await medianOf(7, async () => {
        await sleep(1000)
        await page.evaluate(timeAccept)
        await page.keyboard.press('a')
        const [shown, ready] = await page.evaluate(() => window.timing)
        settled.push(ready)
        return shown
      })
      report('Accept to paint', painted, LIMIT)
      report('Accept to the next hunk', settled.sort((a, b) => a - b)[3], {
        baseline: painted,
        of: 'the paint',
      })
    })
  })
}
