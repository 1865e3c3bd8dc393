import { defineConfig } from '@playwright/test'
import { quick } from './e2e/suites.js'
import { windowBrowser } from './scripts/test-tools.js'

export default defineConfig({
  testDir: 'e2e',
  projects: [
    { name: 'quick', testMatch: quick.window },
    { name: 'rest', testMatch: '*.spec.ts', testIgnore: quick.window },
  ],
  outputDir: 'test-results/playwright',
  forbidOnly: true,
  workers: 3,
  // Generous, because they only catch a hang. No test measures speed.
  timeout: 300_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1440, height: 900 },
    colorScheme: 'dark',
    // With no GPU, a spinner alone keeps a core busy.
    contextOptions: { reducedMotion: 'reduce' },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: windowBrowser(),
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-quic',
        '--disable-gpu',
      ],
    },
  },
})
