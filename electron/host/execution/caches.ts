// Each sandbox has package caches of its own. What an agent could write into the user's, their next build
// would run. Packages that the user already has are linked in, so that they need no download.
import { existsSync } from 'node:fs'
import { cp, glob, mkdir, readFile, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Environment } from '../git/run.ts'

/** Downloaded programs that are looked for under XDG_CACHE_HOME. */
const CACHED_PROGRAMS = ['ms-playwright', 'node/corepack']

/** Hidden until the user grants them. Until then the links lead nowhere. */
const CARGO_FILES = ['bin', 'config.toml', 'credentials.toml']

function usersCaches() {
  const { env } = process
  const cargo = env.CARGO_HOME || join(homedir(), '.cargo')
  return {
    cargo,
    crates: join(cargo, 'registry/cache'),
    npm: join(homedir(), '.npm/_cacache/content-v2'),
    go: join(env.GOPATH || join(homedir(), 'go'), 'pkg/mod/cache/download'),
    general: env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  }
}

export function readableCaches(): string[] {
  const { crates, npm, go, general } = usersCaches()
  return [crates, npm, go, ...CACHED_PROGRAMS.map((name) => join(general, name))]
}

export function cacheEnvironment(folder: string): Environment {
  return {
    XDG_CACHE_HOME: join(folder, 'general'),
    npm_config_cache: join(folder, 'npm'),
    CARGO_HOME: join(folder, 'cargo'),
    GRADLE_USER_HOME: join(folder, 'gradle'),
    GOMODCACHE: join(folder, 'go'),
    GOPROXY: `${pathToFileURL(usersCaches().go)},https://proxy.golang.org,direct`,
    // Or the session's folder could not be removed.
    GOFLAGS: '-modcacherw',
  }
}

/** Only a new folder is filled: once an agent can write there, the host no longer does. */
export async function prepareCaches(folder: string, checkout: string): Promise<void> {
  if (!(await mkdir(folder, { recursive: true }))) return
  const users = usersCaches()
  const link = async (target: string, ...path: string[]) => {
    await mkdir(dirname(join(folder, ...path)), { recursive: true })
    await symlink(target, join(folder, ...path))
  }
  for (const name of CARGO_FILES) await link(join(users.cargo, name), 'cargo', name)
  for (const name of CACHED_PROGRAMS)
    if (existsSync(join(users.general, name))) await link(join(users.general, name), 'general', name)
  for (const path of await lockedPackages(checkout))
    if (existsSync(join(users.npm, path))) await link(join(users.npm, path), 'npm/_cacache/content-v2', path)
  if (!existsSync(join(checkout, 'Cargo.toml')) || !existsSync(users.crates)) return
  for await (const path of glob('*/*.crate', { cwd: users.crates }))
    await link(join(users.crates, path), 'cargo/registry/cache', path)
  await cp(join(users.cargo, 'registry/index'), join(folder, 'cargo/registry/index'), {
    recursive: true,
    // The git form of an index is hundreds of megabytes, and may have a login in its address.
    filter: (path) => !path.endsWith('/.git'),
  })
}

/** Where npm keeps each package that the checkout's lockfile names. */
async function lockedPackages(checkout: string): Promise<Set<string>> {
  const lockfile = await readFile(join(checkout, 'package-lock.json'), 'utf8').catch(() => '')
  return new Set(
    [...lockfile.matchAll(/"sha512-([\w+/=]{88})"/g)].map(([, digest = '']) =>
      Buffer.from(digest, 'base64')
        .toString('hex')
        .replace(/^(..)(..)/, 'sha512/$1/$2/'),
    ),
  )
}
