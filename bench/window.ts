import { setTimeout as sleep } from 'node:timers/promises'
import { openCoppice } from '../e2e/support/page.ts'
import { create, readFile, say } from '../e2e/support/scripted-model.ts'
import { copySession, forgetSessions, lengthen } from '../e2e/support/stored-sessions.ts'
import { startStreaming } from './many-sessions.ts'
import { pathOf, SIZES, withWorld } from './support/bench-world.ts'
import { keyToPaint, untilShown, withPage } from './support/browser.ts'
import { medianOf, report, time } from './support/figures.ts'

const ROUNDS = 7

export function typing() {
  return withWorld(SIZES[0], ({ world, start }) =>
    withPage(async (page) => {
      const tasks = await startStreaming(start)
      await openCoppice(page, world)
      await sleep(5000)
      const streaming = await keyToPaint(page)
      const { client } = await world.api()
      for (const { id } of tasks) await client.sessions.stop({ id })
      await sleep(5000)
      report('Key to paint, 100 sessions streaming', streaming, {
        baseline: await keyToPaint(page),
        of: 'idle',
        most: 2,
      })
    }),
  )
}

export function opening() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const steps = [readFile(pathOf(0)), create('src/new.txt', 'Text\n'), say('That is **all** of it.')]
    const [short, long] = [await finish(steps), await finish(steps)]
    await world.stopHost()
    lengthen(world, short.id, 500, 'The last word')
    lengthen(world, long.id, 50_000, 'The last word')
    await withPage(async (page) => {
      await openCoppice(page, world)
      const open = ({ id }) =>
        medianOf(ROUNDS, async () => {
          await page.getByRole('link', { name: 'Board' }).click()
          await sleep(1000)
          const clickedAt = await page.locator(`nav a[href*="${id}"]`).evaluate((link) => {
            link.click()
            return performance.now()
          })
          return (await page.evaluate(untilShown, ['[role=log]', 'The last word'])) - clickedAt
        })
      const baseline = await open(short)
      report('Opening 50,000 events', await open(long), { baseline, of: '500 events', most: 2 })
    })
  })
}

export function launching() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const launch = () =>
      medianOf(ROUNDS, async () => {
        await world.stopHost()
        return withPage((page) =>
          time(async () => {
            await openCoppice(page, world)
            await page.evaluate(untilShown, ['main', 'Needs you'])
          }),
        )
      })
    const { id } = await finish([])
    await world.stopHost()
    copySession(world, id, 999)
    const withMany = await launch()
    await world.stopHost()
    forgetSessions(world)
    report('Launch, 1,000 sessions', withMany, { baseline: await launch(), of: 'none', most: 1.5 })
  })
}
