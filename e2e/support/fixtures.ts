import { test as base } from 'vitest'
import { World } from './world.ts'

export const test = base.extend({
  world: async ({ task }, use) => {
    const world = await World.create()
    await use(world)
    if (task.result?.state === 'fail') await world.printProblems()
    await world.dispose()
  },
})
