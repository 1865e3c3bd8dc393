import { test as base } from 'vitest'
import { onMac } from './system.ts'
import { World } from './world.ts'

export const test = base.extend({
  places: {},
  world: async ({ task, places }, use) => {
    const world = await World.create(places)
    await use(world)
    if (task.result?.state === 'fail') await world.printProblems()
    await world.dispose()
  },
})

/** As `test`, but on a Mac it is reported as skipped, with what it needs. */
export const needsLinux =
  (what) =>
  (name, ...rest) =>
    onMac ? test(name, ({ skip }) => skip(`It needs Linux, for ${what}.`)) : test(name, ...rest)
