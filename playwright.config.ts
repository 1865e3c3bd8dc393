import { defineConfig } from '@playwright/test'
import { chromiumProgram } from './scripts/test-tools.js'

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  outputDir: 'test-results/playwright',
  forbidOnly: true,
  workers: 2,
  // Generous, because they only catch a hang. No test measures speed.
  timeout: 300_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1440, height: 900 },
    colorScheme: 'dark',
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromiumProgram(),
      args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
    },
  },
})
