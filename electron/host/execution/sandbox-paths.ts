import { existsSync, globSync, readFileSync, realpathSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import { appRoot, programsFolder } from '../../discovery/installation.ts'
import { contains, isGlob } from '../policy/paths.ts'
import { namedToolchains } from './environment.ts'
import type { SandboxPaths } from './protocol.ts'
import type { SandboxAccess } from './sandbox-access.ts'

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
  '.nvm/alias',
  '.nvm/nvm-exec',
  '.nvm/nvm.sh',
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
  access: SandboxAccess
}

export function sandboxPaths({ access, ...scope }: SandboxScope): SandboxPaths {
  const home = homedir()
  const isLinux = process.platform === 'linux'
  const under = (folders: string[]) => (path: string) => folders.some((folder) => contains(folder, path))
  const denied = matching(access.denyRead)
  const frozen = matching(access.denyWrite)
  const neverOpened = under([...denied, ...resolved([scope.dataFolder])])
  const allowWrite = matching(access.allowWrite).filter((path) => !neverOpened(path))
  // Where an agent can write, it could have put a link in place of a path that is to be opened.
  const steady = (paths: string[]) =>
    paths.filter(
      (path) =>
        ![...access.allowWrite, ...allowWrite].some((folder) => folder !== path && contains(folder, path)),
    )
  const writable = matching(steady(access.allowWrite)).filter((path) => !neverOpened(path))
  const sockets = access.sockets.filter((path) => !neverOpened(path))
  const anySocket = isLinux && (access.ownSockets || sockets.length > 0)
  const allowRead = [...matching(steady(access.allowRead)).filter((path) => !neverOpened(path)), ...sockets]

  // On Linux a hidden folder is an empty writable one, which gives each sandbox a /tmp of its own.
  const usual = resolved([home, ...(isLinux ? ['/tmp', tmpdir()] : [])]).filter(
    (path) => path !== '/' && !under([...allowRead, ...writable])(path),
  )
  const folders = [...usual, ...resolved([scope.dataFolder, ...scope.hidden, ...(anySocket ? ['/run'] : [])])]
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  const tools = resolved(
    steady([...TOOLCHAINS.map((folder) => join(home, folder)), ...namedToolchains(), ...onPath]),
  )
  const opened = [...tools.filter((path) => !under(denied)(path)), ...resolved(ownPrograms())].filter(
    (path) => under([...folders, ...denied])(path) && !folders.some((hidden) => contains(path, hidden)),
  )
  const otherSockets = anySocket ? listeningSockets().filter((path) => !sockets.includes(path)) : []
  const visible = (path: string) =>
    !under(folders)(path) || under([...opened, ...allowRead, ...writable])(path)
  return {
    denyRead: [...folders, ...denied, ...otherSockets.filter(visible)],
    allowRead: [
      ...new Set([
        ...opened,
        ...allowRead,
        ...resolved(steady(scope.readable)).filter((path) => !under(denied)(path)),
      ]),
    ],
    allowWrite: [...resolved(scope.writable), ...writable.filter((path) => !under(frozen)(path))],
    denyWrite: [...resolved(scope.frozen), ...frozen],
    sockets,
    anySocket,
  }
}

function listeningSockets(): string[] {
  return resolved(
    [...readFileSync('/proc/net/unix', 'utf8').matchAll(/ (\/.*)$/gm)].map(([, path]) => path ?? ''),
  )
}

function matching(entries: string[]): string[] {
  return resolved(
    entries.flatMap((entry) => (isGlob(entry) ? globSync(entry.replace(/\/\*\*$/, '')) : entry)),
  )
}

function ownPrograms(): string[] {
  // Electron loads libraries from around its executable.
  const runtime = process.versions.electron
    ? join(dirname(process.execPath), process.platform === 'darwin' ? '..' : '')
    : process.execPath
  const modules = ['@anthropic-ai/sandbox-runtime/vendor', '@lydell'].map((name) =>
    join(appRoot, 'node_modules', name),
  )
  return [runtime, programsFolder, ...modules]
}

function resolved(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))]
}
