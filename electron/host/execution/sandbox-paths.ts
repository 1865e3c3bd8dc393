import { existsSync, realpathSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import { appRoot, programsFolder } from '../../discovery/installation.ts'
import { contains } from '../policy/paths.ts'
import type { SandboxPaths } from './protocol.ts'

/** Folders under the home folder that hold compilers and runtimes, and no logins. */
const TOOLCHAINS = [
  '.asdf',
  '.bun/bin',
  '.cargo/bin',
  '.deno/bin',
  '.local/lib',
  '.local/share/fnm',
  '.local/share/mise',
  '.local/share/pipx',
  '.local/share/pnpm',
  '.local/share/uv/python',
  '.local/share/uv/tools',
  '.nvm/versions',
  '.pyenv',
  '.rbenv',
  '.rustup',
  '.sdkman/candidates',
  '.volta',
]

export interface SandboxScope {
  dataFolder: string
  /** Hidden besides the home and data folders, such as the user's checkout. */
  hidden: string[]
  readable: string[]
  writable: string[]
  /** Inside the writable folders, but not to be changed. */
  frozen: string[]
}

export function sandboxPaths(scope: SandboxScope): SandboxPaths {
  const home = homedir()
  // On Linux a hidden folder is an empty writable one, which gives each sandbox a /tmp of its own.
  const temporary = process.platform === 'linux' ? ['/tmp', tmpdir()] : []
  const denyRead = resolved([home, scope.dataFolder, ...scope.hidden, ...temporary]).filter(
    (path) => path !== '/',
  )
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  const tools = resolved([
    ...TOOLCHAINS.map((folder) => join(home, folder)),
    ...onPath,
    ...ownPrograms(),
  ]).filter(
    (folder) =>
      denyRead.some((hidden) => contains(hidden, folder)) &&
      !denyRead.some((hidden) => contains(folder, hidden)),
  )
  return {
    denyRead,
    allowRead: [...tools, ...resolved(scope.readable)],
    allowWrite: resolved(scope.writable),
    denyWrite: resolved(scope.frozen),
  }
}

function ownPrograms(): string[] {
  // Electron loads libraries from around its executable.
  const runtime = process.versions.electron
    ? join(dirname(process.execPath), process.platform === 'darwin' ? '..' : '')
    : process.execPath
  return [runtime, programsFolder, join(appRoot, 'node_modules/@anthropic-ai/sandbox-runtime/vendor')]
}

function resolved(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))]
}
