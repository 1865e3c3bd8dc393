// `npm run bench`: installs the agent programs that are the baselines, builds, and measures.
import { spawnSync } from 'node:child_process'
import { ensureBuilt, findNode, root } from './checkout.js'
import { installForEveryTest } from './install-for-tests.js'

process.env.COPPICE_TEST_AGENTS = 'opencode,copilot,claude,codex'
await installForEveryTest()
ensureBuilt()

const args = ['bench/main.ts', ...process.argv.slice(2)]
process.exit(spawnSync(findNode(), args, { cwd: root, stdio: 'inherit' }).status ?? 1)
