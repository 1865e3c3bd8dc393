import { defineConfig } from 'vitest/config'
import { quick, slowUnits } from './e2e/suites.js'

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude },
})

export default defineConfig({
  test: {
    projects: [
      project('unit', ['{electron,renderer,shared}/**/*.test.ts'], slowUnits),
      project('quick', [...slowUnits, ...quick.host]),
      project('rest', ['e2e/**/*.test.ts'], [...quick.host, 'e2e/macos/*']),
      project('macos', ['e2e/macos/*.test.ts']),
    ],
    // Generous, because they only catch a hang. No test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
    maxConcurrency: 3,
  },
})
