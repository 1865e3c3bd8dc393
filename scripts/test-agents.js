// `npm run test:agents`: the tests that run real agent programs, with all five.
import { spawnSync } from 'node:child_process'
import { ensureBuilt, findNode, root } from './checkout.js'
import { installForEveryTest } from './install-for-tests.js'

process.env.COPPICE_TEST_AGENTS ??= 'claude,codex,copilot,gemini,opencode'
await installForEveryTest()
ensureBuilt()

const args = [
  'node_modules/vitest/vitest.mjs',
  'run',
  'e2e/agent-programs/agents.test.ts',
  'e2e/agent-programs/customizing.test.ts',
  'e2e/agent-programs/places.test.ts',
  'e2e/agent-programs/targets.test.ts',
  'e2e/agent-programs/logins.test.ts',
]
process.exit(spawnSync(findNode(), args, { cwd: root, stdio: 'inherit' }).status ?? 1)
