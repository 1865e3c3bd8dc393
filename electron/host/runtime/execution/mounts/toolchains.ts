// Finds the compilers and runtimes that commands need, wherever the user has put them, and none of what lies beside them.

import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { appRoot, programsFolder } from '../../../../discovery/installation.ts'
import type { Environment } from '../../../base/git/run.ts'
import { ownNode } from '../../../base/own-node.ts'
import { contains } from '../../../base/paths.ts'
import { platform } from '../../../base/platform/index.ts'
import { textOf } from '../../../workspace/ecosystems/locations.ts'
import { entryAt, realPaths } from './mount.ts'
import { entriesOf, isInSystem } from './system.ts'

/** Version managers switch between all that they have installed, and not only what is on the PATH. */
const IN_HOME = [
  ...['.asdf', '.pyenv', '.rbenv', '.rustup', '.volta', '.fnm', '.jdks', '.sdkman/candidates'],
  ...['.bun/bin', '.cargo/bin', '.deno/bin', '.local/lib', '.local/pipx'],
  ...['Application Support/fnm', 'Java', 'pnpm'].map((name) => `Library/${name}`),
  ...['alias', 'nvm-exec', 'nvm.sh', 'versions'].map((name) => `.nvm/${name}`),
  ...['fnm', 'mise', 'pipx', 'pnpm', 'uv/python', 'uv/tools'].map((name) => `.local/share/${name}`),
]

const NAMED_BY = [
  ...['JAVA_HOME', 'ANDROID_HOME', 'RUSTUP_HOME', 'VOLTA_HOME', 'MAVEN_HOME', 'GOROOT', 'CONDA_PREFIX'],
  ...['PYENV_ROOT', 'RBENV_ROOT', 'DOTNET_ROOT', 'ASDF_DIR', 'ASDF_DATA_DIR', 'MISE_DATA_DIR', 'FNM_DIR'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
  ...['GIT_SSL_CAINFO', 'PIP_CERT'],
]

/** What programs load from beside their `bin`. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg']

const FLUTTER = 'packages/flutter_tools'

/** A folder with one of these holds one toolchain and nothing else. */
const WHOLE_IF = ['lib/jvm.cfg', 'jre/lib/rt.jar', 'pkg/tool', 'conda-meta', 'bin/m2.conf', FLUTTER]

const HOMEBREW = [
  'Cellar',
  'Frameworks',
  'Homebrew',
  'Library',
  'opt',
  'etc/ca-certificates',
  'etc/openssl@3',
]

/** Where installers leave a registry's login. */
const LOGINS = ['etc/npmrc', '.condarc', 'pip.conf']

// WSL puts Windows' own PATH after Linux's.
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//

const isProject = (folder: string) => existsSync(join(folder, '.git'))

/** The base interpreter that a virtual environment runs on. */
export function pythonOf(environment: string): string[] {
  const folder = /^home *= *(\/.+)$/m.exec(textOf(join(environment, 'pyvenv.cfg')))?.[1]?.trim()
  return folder && ['python', 'python3'].some((name) => existsSync(join(folder, name))) ? [folder] : []
}

/** What the programs in a folder need, the folder included. */
function installationOf(folder: string): string[] {
  const prefix = dirname(folder)
  const inside = (names: string[]) => [folder, ...names.map((name) => join(prefix, name))]
  const has = (name: string) => existsSync(join(prefix, name))
  const packaged = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0]
  if (packaged) return [packaged]
  if (basename(folder) === 'shims' && !contains(prefix, homedir())) return [prefix]
  if (!/^s?bin$/.test(basename(folder)) || contains(prefix, homedir())) return [folder]
  if (basename(prefix) === '.local') return inside(['lib', 'libexec', 'include'])
  if (has('Cellar')) return inside([...BESIDE_BIN, ...HOMEBREW])
  if (WHOLE_IF.some(has) && (!isProject(prefix) || has(FLUTTER))) return [prefix]
  return [
    ...inside(BESIDE_BIN),
    ...pythonOf(prefix)
      .filter((base) => base !== folder)
      .flatMap(installationBehind),
  ]
}

/** A link that leads to the folder is kept, so that it is still found by that name. */
const installationBehind = (folder: string) => [folder, ...realPaths([folder]).flatMap(installationOf)]

/** What the links among a folder's programs lead to. */
function linkedFrom(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const link = join(folder, entry.name)
    const [program] = entry.isSymbolicLink() ? realPaths([link]) : []
    // Homebrew's thousands are shown with its Cellar.
    const isShown = program && (isInSystem(program) || program.startsWith(join(folder, '../Cellar/')))
    const stats = program && !isShown ? entryAt(program) : undefined
    if (!program || !stats?.isFile() || (stats.mode & 0o111) === 0) return []
    const vendor = /^\/opt\/[^/]+(?=\/)/.exec(program)?.[0]
    if (vendor && !isProject(vendor) && vendor !== '/opt/homebrew') return [link, vendor]
    const home = dirname(program)
    const isInstalled =
      /\/node_modules\//.test(program) || (/\/s?bin$/.test(home) && !isProject(dirname(home)))
    return [link, ...(isInstalled ? installationOf(home) : [])]
  })
}

// The system's folders have thousands of programs, and seldom change.
const linkedFromSystem = new LRUCache<string, string[]>({ max: 20, ttl: 60_000, memoMethod: linkedFrom })

export const programFoldersOf = ({ PATH = '' }: Environment) =>
  PATH.split(delimiter).filter((folder) => isAbsolute(folder) && !WINDOWS_DRIVE.test(folder))

/** `folders` hold programs. The paths that it returns may pass through links. */
export function toolchainsOf(folders: string[], env: Environment): string[] {
  const real = realPaths(folders)
  const found = [
    ...IN_HOME.map((name) => join(homedir(), name)),
    ...NAMED_BY.flatMap((name) => env[name] || []),
    ...(env.NVM_DIR ? ['versions', 'alias', 'nvm.sh', 'nvm-exec'] : []).map(
      (name) => `${env.NVM_DIR}/${name}`,
    ),
    ...folders,
    ...real.flatMap((folder) =>
      isInSystem(folder) ? linkedFromSystem.memo(folder) : [...installationOf(folder), ...linkedFrom(folder)],
    ),
  ]
  return [...new Set(found)].filter(isAbsolute)
}

export const loginsIn = (folders: string[]) =>
  realPaths(realPaths(folders).flatMap((folder) => LOGINS.map((name) => join(dirname(folder), name))))

export function ownPrograms(): string[] {
  // Electron loads libraries from around its executable.
  const runtime = process.versions.electron
    ? [platform.sandbox.appFolder(process.execPath), dirname(ownNode)]
    : [ownNode]
  const modules = ['@anthropic-ai/sandbox-runtime/vendor', '@lydell'].map((name) =>
    join(appRoot, 'node_modules', name),
  )
  // Node reads package.json to learn that the programs are modules.
  return [...runtime, programsFolder, join(appRoot, 'package.json'), ...modules]
}
