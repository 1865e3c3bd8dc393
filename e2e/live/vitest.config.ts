import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['e2e/live/*.live.ts'],
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 1_800_000,
    reporters: ['verbose'],
  },
})
