import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { prepareHome, withPrograms } from '../home.ts'
import { claude } from './claude.ts'

vi.mock('../../../base/platform/index.ts', async () => ({
  platform: (await import('../../../base/platform/macos.ts')).macos,
}))

test('on macOS, `security` tells Claude that the Keychain has no login and takes none', async () => {
  const root = mkdtempSync(join(tmpdir(), 'coppice-test-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const folder = join(root, 'agents/claude')
  vi.stubEnv('CLAUDE_CONFIG_DIR', join(root, 'own'))
  const plan = await claude.home(folder, 'sandbox', join(root, 'store'))
  vi.unstubAllEnvs()
  await prepareHome(folder, plan)

  for (const asked of [['-i'], ['find-generic-password', '-s', 'Claude Code-credentials-0a1b2c3d']]) {
    const [program, ...args] = withPrograms(folder, plan, ['security', ...asked])
    expect(spawnSync(program, args, { env: { PATH: '/usr/bin:/bin' } }).status).toBe(44)
  }
})
