// Where tools keep the user's caches and settings.

import { hash } from 'node:crypto'
import { existsSync, globSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { parse } from 'jsonc-parser'
import { platform } from '../../base/platform/index.ts'
import { expandHome } from '../../base/settings/locate.ts'

const { usesLibraryFolder } = platform

/** Empty if there is no such file. */
export function textOf(file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file))
  } catch {
    return ''
  }
}

export const inHome = (...path: string[]) => join(homedir(), ...path)

/** In the folder that a variable names, or else in the usual one under the home folder. */
export const inFolder = (variable: string, usual: string, ...path: string[]) =>
  join(process.env[variable] || inHome(usual), ...path)

export const inXdgCache = (name: string) => inFolder('XDG_CACHE_HOME', '.cache', name)
export const inXdgConfig = (name: string) => inFolder('XDG_CONFIG_HOME', '.config', name)

// For tools that follow the platform's habit.
export const inCaches = (name: string) =>
  usesLibraryFolder ? inHome('Library/Caches', name) : inXdgCache(name)
export const inConfig = (name: string) =>
  usesLibraryFolder ? inHome('Library/Application Support', name) : inXdgConfig(name)

function pathIn(file: string, pattern: RegExp): string | undefined {
  const path = pattern.exec(textOf(file).replace(/<!--.*?-->/gs, ''))?.[1]?.trim()
  return path && expandHome(path.replace(/^\$\{(user\.home|HOME)\}/, '~'))
}

export const npmCache = () => pathIn(inHome('.npmrc'), /^cache *= *(.+)$/m) ?? inHome('.npm')

/** For root, Yarn Classic takes /usr/local/share to be the home folder. */
export const yarnCache = () =>
  process.getuid?.() === 0 && !process.env.XDG_CACHE_HOME ? '/usr/local/share/.cache/yarn' : inCaches('yarn')

export const pnpmHome = () =>
  usesLibraryFolder ? inHome('Library/pnpm') : inFolder('XDG_DATA_HOME', '.local/share', 'pnpm')

/** It keeps a store on each disk, so only an installed project says which one it uses. */
export function pnpmStore(checkout: string): string {
  const used = pathIn(join(checkout, 'node_modules/.modules.yaml'), /storeDir"?: *"?(\/.*\/v\d+)"?,?$/m)
  return used ? dirname(used) : join(process.env.PNPM_HOME || pnpmHome(), 'store')
}

export const mavenRepository = () =>
  pathIn(inHome('.m2/settings.xml'), /<localRepository>([^<]+)</) ?? inHome('.m2/repository')

export const goSetting = (name: string) =>
  process.env[name] || pathIn(process.env.GOENV || inConfig('go/env'), new RegExp(`^${name}=(.+)$`, 'm'))

/** Poetry names a project's environment by a hash of its path. */
export function poetryEnvironment(project: string): string | undefined {
  const { POETRY_VIRTUALENVS_PATH, POETRY_CACHE_DIR } = process.env
  const folder = POETRY_VIRTUALENVS_PATH || join(POETRY_CACHE_DIR || inCaches('pypoetry'), 'virtualenvs')
  const mark = hash('sha256', project, 'base64url').slice(0, 8)
  const newest = globSync(`*-${mark}-py*`, { cwd: folder }).sort().at(-1)
  return newest && join(folder, newest)
}

const hexOf = (digest: string) => Buffer.from(digest, 'base64').toString('hex')

/** Each SHA-512 that a lockfile or an index names, in hexadecimal. */
const digestsIn = (file: string) =>
  [...textOf(file).matchAll(/\bsha512-([\w+/=]{88})/g)].map(([, digest = '']) => hexOf(digest))

/** Where npm's cache keeps each package that a project's lockfile names. */
export const npmPackages = (project: string) =>
  digestsIn(join(project, 'package-lock.json')).map((hex) =>
    hex.replace(/^(..)(..)/, '_cacache/content-v2/sha512/$1/$2/'),
  )

/**
 * The same for pnpm, whose store has an index for each package, and each file under its own hash. A link for each
 * file is slow to make, so there are none where the session gets a copy of those very files.
 */
export function pnpmPackages(project: string, store: string): string[] {
  if (existsSync(join(project, 'node_modules/.pnpm'))) return []
  const wanted = new Set(digestsIn(join(project, 'pnpm-lock.yaml')).map((hex) => hex.slice(0, 64)))
  const indexes = globSync(['v*/index/*/*.json', 'v3/files/*/*-index.json'], { cwd: store }).filter((index) =>
    wanted.has(index.split('/').slice(2).join('').slice(0, 64)),
  )
  return indexes.flatMap((index) => [
    index,
    ...digestsIn(join(store, index)).flatMap((hex) => {
      const file = join(index, '../../../files', hex.slice(0, 2), hex.slice(2))
      return [file, `${file}-exec`]
    }),
  ])
}

/** The same for uv, where a link for each wheel leads to its unpacked files. It refuses a link in place of their folder. */
export function uvPackages(project: string, cache: string): string[] {
  if (existsSync(join(project, '.venv'))) return []
  const locked = textOf(join(project, 'uv.lock')).matchAll(/^name = "(.+)"\r?\nversion = "(.+)"/gm)
  const wanted = new Set([...locked].map(([, name, version]) => `${name}/${version}`))
  return globSync('wheels-v*/{pypi,index/*}/*/*.http', { cwd: cache })
    .filter((pointer) => wanted.has(/[^/]+\/[^/-]+(?=-[^/]*$)/.exec(pointer)?.[0] ?? ''))
    .flatMap((pointer) => {
      const link = join(cache, pointer.replace(/\.http$/, ''))
      const entries = existsSync(link)
        ? readdirSync(realpathSync(link), { recursive: true, withFileTypes: true })
        : []
      const files = entries.filter((entry) => entry.isFile())
      return [pointer, ...files.map(({ parentPath, name }) => relative(cache, join(parentPath, name)))]
    })
}

/** The same for Go, whose cache spells a capital letter as `!` and the small one. */
export const goModules = (project: string) =>
  [...textOf(join(project, 'go.sum')).matchAll(/^(\S+) ([^\s/]+)/gm)].flatMap(([, module, version]) => {
    const stem = `${module}/@v/${version}`.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`)
    return ['mod', 'zip', 'ziphash', 'info'].map((ending) => `cache/download/${stem}.${ending}`)
  })

/** The folders that a package's entry points and published files lie in, through which its neighbours in a workspace import it. */
export function packageEntries(project: string): string[] {
  const { main, module, types, exports, bin, files } = parse(textOf(join(project, 'package.json'))) ?? {}
  const paths = JSON.stringify([main, module, types, exports, bin]).matchAll(
    /[:,[]"(?:\.\/)?([\w-]+)\/[^"]*"(?!:)/g,
  )
  const published = [files].flat().map((entry) => /^(?:\.?\/)?([\w-]+)(\/|$)/.exec(`${entry ?? ''}`))
  return [...new Set([...paths, ...published].flatMap((found) => found?.[1] ?? []))]
}
