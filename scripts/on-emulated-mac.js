// Runs a command on Linux as if on a Mac, such as `node scripts/on-emulated-mac.js npx vitest run e2e/macos`.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { findNode, root } from './checkout.js'

const scratch = mkdtempSync(join(tmpdir(), 'coppice-mac-'))
const namespaces = [
  '--mount',
  '--net',
  '--pid',
  '--fork',
  '--kill-child',
  ...(process.getuid() ? ['--map-root-user'] : []),
]
const { status } = spawnSync(
  'unshare',
  [...namespaces, join(root, 'e2e/macos/emulator/enter.sh'), scratch, root, ...process.argv.slice(2)],
  { stdio: 'inherit', env: { ...process.env, PATH: dirname(findNode()) + delimiter + process.env.PATH } },
)
rmSync(scratch, { recursive: true, force: true })
process.exit(status ?? 1)
