import { test as base } from 'vitest'
import { World } from './world.ts'

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: the runner reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = await World.create()
    await use(world)
    await world.dispose()
  },
})
