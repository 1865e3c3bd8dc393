// What the user's shell would add on entering their checkout. A worktree is at another path, where none of it applies.
import { execFile } from 'node:child_process'
import { existsSync, globSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { LRUCache } from 'lru-cache'
import { parse as parseToml } from 'smol-toml'
import type { Environment } from '../../base/git/run.ts'
import { findProgram } from '../../base/settings/locate.ts'
import { inFolder, inHome, textOf } from './locations.ts'

const TIMEOUT_MS = 30_000

/** Each loads only what the user has allowed it to, and prints JSON. */
const LOADERS = [
  {
    program: 'mise',
    args: ['env', '--json'],
    files: ['mise.toml', '.mise.toml', 'mise.local.toml', '.tool-versions'],
  },
  { program: 'direnv', args: ['export', 'json'], files: ['.envrc'] },
]

function nearest(folder: string, names: string[]): string | undefined {
  const found = names.map((name) => join(folder, name)).find((path) => existsSync(path))
  return found ?? (folder === dirname(folder) ? undefined : nearest(dirname(folder), names))
}

/** nvm and fnm switch by a hook in the shell, so the version is looked up among those that they have installed. */
function pinnedNode(checkout: string): string | undefined {
  const file = nearest(checkout, ['.nvmrc', '.node-version'])
  const wanted = file && /^v?(\d+(\.\d+){0,2})\s*$/m.exec(textOf(file))?.[1]
  if (!wanted) return undefined
  const fnm = [
    process.env.FNM_DIR ?? [],
    inFolder('XDG_DATA_HOME', '.local/share', 'fnm'),
    inHome('.fnm'),
    inHome('Library/Application Support/fnm'),
  ].flat()
  return globSync([
    inFolder('NVM_DIR', '.nvm', `versions/node/v${wanted}{,.*}/bin`),
    ...fnm.map((folder) => join(folder, `node-versions/v${wanted}{,.*}/installation/bin`)),
  ])
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1)
}

function rustupOverride(checkout: string): string | undefined {
  const text = textOf(inFolder('RUSTUP_HOME', '.rustup', 'settings.toml'))
  if (!text.includes(checkout)) return undefined
  return (parseToml(text).overrides as Environment | undefined)?.[checkout]
}

async function load(checkout: string): Promise<Environment> {
  const node = pinnedNode(checkout)
  const env: Environment = {
    ...process.env,
    PATH: [node ?? [], process.env.PATH].flat().join(delimiter),
    RUSTUP_TOOLCHAIN: process.env.RUSTUP_TOOLCHAIN ?? rustupOverride(checkout),
  }
  for (const { program, args, files } of LOADERS) {
    const path = nearest(checkout, files) && findProgram(program)
    if (!path) continue
    // One that fails or is not allowed adds nothing in the user's shell either.
    const added: Record<string, string | null> = await promisify(execFile)(path, args, {
      cwd: checkout,
      env,
      timeout: TIMEOUT_MS,
    })
      .then(({ stdout }) => JSON.parse(stdout))
      .catch(() => ({}))
    for (const [name, value] of Object.entries(added)) env[name] = value ?? undefined
  }
  return Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined))
}

// Sessions that start together share one run.
const recent = new LRUCache<string, Promise<Environment>>({ max: 20, ttl: 3000, memoMethod: load })

/** The host's whole environment, secrets included, as it would be in that folder. */
export const directoryEnvironment = (checkout: string) => recent.memo(checkout)
