// Decides what a sandbox sees. Whatever is not named here does not exist for it.

import { readFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import type { Environment } from '../../../base/git/run.ts'
import { contains } from '../../../base/paths.ts'
import { platform } from '../../../base/platform/index.ts'
import type { SandboxAccess } from '../sandbox-access.ts'
import { matching, matchingIn } from './matching.ts'
import { hide, linksTo, type Mount, MountTable, realPaths } from './mount.ts'
import { privateInSystem, SYSTEM_FOLDERS } from './system.ts'
import { loginsIn, ownPrograms, programFoldersOf, toolchainsOf } from './toolchains.ts'

export interface SandboxScope {
  dataFolder: string
  /** The user's own, which are hidden. */
  checkout?: string
  gitFolder?: string
  readable: string[]
  writable: string[]
  /** Inside the writable folders, but not to be changed. */
  frozen: string[]
  access: SandboxAccess
  /** That of commands. It names their toolchains. */
  env: Environment
  /** Folders of programs that are needed though they are not on the PATH. */
  programs?: string[]
  /** Shared folders, caches and copies, which show something else than the host has at their paths. */
  mounts?: Mount[]
}

const under = (folders: string[]) => (path: string) => folders.some((folder) => contains(folder, path))
const outside = (folders: string[]) => (path: string) => !under(folders)(path)

function withAgent(scope: SandboxScope): SandboxScope {
  const { agent } = scope.access
  if (!agent) return scope
  return {
    ...scope,
    readable: [...scope.readable, ...agent.readable],
    writable: [...scope.writable, agent.home, ...agent.writable],
    frozen: [...scope.frozen, ...agent.readable.filter(under(agent.writable))],
  }
}

export function planMounts(given: SandboxScope): MountTable {
  const { access, env, mounts: extra = [], ...scope } = withAgent(given)
  const [data, checkout, gitFolder, home] = [
    scope.dataFolder,
    scope.checkout,
    scope.gitFolder,
    homedir(),
  ].map((path) => realPaths(path ? [path] : [])) as [string[], string[], string[], string[]]
  const [denied, frozen] = [matching(access.denyRead), matching(access.denyWrite)]
  // What the session needs only happens to lie under the home folder, so a rule about that does not mean it.
  const specific = (paths: string[]) =>
    paths.filter((path) => ![...data, ...checkout].some((own) => contains(path, own)))

  // Where an agent can write, it could have put a link in place of a path that is to be opened.
  const changeable = [...access.allowWrite, ...matching(access.allowWrite)]
  const isSteady = (path: string) => !changeable.some((folder) => folder !== path && contains(folder, path))
  const show = (kind: 'read' | 'write', paths: string[], isAllowed = (_real: string) => true) =>
    paths.flatMap((named): Mount[] => {
      const [path] = realPaths([named]).filter(isAllowed)
      const links = path && path !== named ? linksTo(named) : []
      return path && links.every((link) => isSteady(link.path)) ? [...links, { kind, path }] : []
    })
  const grant = (kind: 'read' | 'write', entries: string[], closed: string[] = []) => {
    const steady = entries.filter(isSteady)
    return show(
      kind,
      [...steady, ...matching(steady)],
      outside([...denied, ...data, ...gitFolder, ...closed]),
    )
  }
  const granted = [
    ...grant('read', access.allowRead),
    ...grant('write', access.allowWrite, frozen),
    ...show('read', access.sockets, outside([...denied, ...data])),
  ]
  const opened = granted.filter(({ kind }) => kind !== 'link').map(({ path }) => path)

  const programs = [...programFoldersOf(env), ...(scope.programs ?? [])]
    .filter(outside([...data, ...scope.writable]))
    .filter((folder) => outside(changeable)(realPaths([folder])[0] ?? folder))
  const temporary = realPaths(['/tmp', '/var/tmp', tmpdir()])
  const isToolchain = (path: string) =>
    outside([...denied, ...data])(path) &&
    ![...home, ...temporary, ...checkout, ...gitFolder].some((own) => contains(path, own))
  const isRootOfCache = ({ kind }: Mount) => kind === 'scratch'
  const allowed = extra.filter(({ path }) => outside(specific(denied))(path))
  const needed = [
    ...scope.readable.filter(under([...data, ...gitFolder])),
    ...scope.readable.filter(isSteady),
  ]

  // In order of priority, for two that have one path.
  const visible: Mount[] = [
    ...show('read', SYSTEM_FOLDERS, outside(denied)),
    ...['/var/run', homedir()].flatMap(linksTo),
    ...[
      ...privateInSystem(checkout[0], realPaths(programs)),
      ...loginsIn(programs),
      '/run',
      ...data,
      ...gitFolder,
      ...checkout,
    ].map(hide),
    ...denied.map(hide),
    ...[...home, ...(platform.sandbox.remapsPaths ? temporary : [])]
      .filter((path) => path !== '/' && outside(opened)(path))
      .map((path): Mount => ({ kind: 'scratch', path })),
    ...allowed.filter(isRootOfCache),
    ...show('read', toolchainsOf(programs, env), isToolchain),
    ...show('read', ownPrograms()),
    ...granted,
    ...show('read', needed, outside(specific(denied))),
    ...show('write', scope.writable),
    ...allowed.filter((mount) => !isRootOfCache(mount) && mount.kind !== 'link'),
  ]
  // A link would stand in the way of what is mounted below its path.
  const links = allowed.filter(
    ({ kind, path }) => kind === 'link' && !visible.some((mount) => contains(path, mount.path)),
  )
  const open = new MountTable([...visible, ...links])
  const frozenHere = frozen.filter((path) => !data.some((own) => contains(path, own)))
  return new MountTable([
    ...open.all,
    ...[...realPaths(scope.frozen), ...frozenHere]
      .filter((path) => open.at(path).kind === 'write')
      .map((path): Mount => ({ kind: 'read', path })),
    ...open.all.flatMap((mount) => restrictOverlay(mount, access, frozenHere)),
    ...othersSockets(access)
      .filter((path) => open.shows(path) && outside(scope.writable)(path))
      .map(hide),
  ])
}

function restrictOverlay(mount: Mount, { denyRead, denyWrite }: SandboxAccess, frozen: string[]): Mount[] {
  if (mount.kind !== 'overlay') return []
  return [
    { ...mount, readOnly: under(frozen)(mount.path) },
    ...matchingIn(mount, denyWrite).map((found): Mount => ({ kind: 'read', ...found })),
    ...matchingIn(mount, denyRead).map(({ path, source }): Mount => ({ ...hide(source), path })),
  ]
}

/** Linux cannot allow sockets by path. It allows them all, and those that are not granted are hidden. */
export const allowsSockets = ({ ownSockets, sockets }: SandboxAccess) =>
  platform.sandbox.kind === 'bubblewrap' && (ownSockets || sockets.length > 0)

function othersSockets(access: SandboxAccess): string[] {
  if (!allowsSockets(access)) return []
  const listening = [...readFileSync('/proc/net/unix', 'utf8').matchAll(/ (\/.*)$/gm)]
  return realPaths(listening.map(([, path]) => path ?? '')).filter((path) => !access.sockets.includes(path))
}
