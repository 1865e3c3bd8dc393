// To a command, a hidden file is one that is missing, and a hidden service one that is down. This tells them apart
// afterwards, from the paths and ports that the command and its errors name.

import { homedir } from 'node:os'
import { dirname, join, relative, resolve } from 'node:path'
import { type Blocked, type PathOpening, TRUST_SERVICE } from '#shared/permissions.ts'
import type { Environment } from '../../base/git/run.ts'
import { contains, followLinks } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import { listeners, openFiles } from '../../base/platform/proc.ts'
import { entryAt } from './mounts/mount.ts'
import type { Sandbox } from './sandbox.ts'

export interface RanCommand {
  command: string
  output: string
}

interface Folders {
  worktree: string
  checkout: string
}

const MOST_CANDIDATES = 200
const COMPLAINT =
  /no such|not found|not exist|ENOENT|EACCES|EPERM|denied|not permitted|cannot|can't|could not|couldn't|unable|fail|missing|refused/i
const READ_ONLY = /read-only|EROFS/i
/** Seatbelt answers so to whatever it refuses. */
const NOT_PERMITTED = /not permitted|EPERM/i
const NO_TRUST_SERVICE = /OSStatus -26276/
const PATH =
  /(?:(?<=unix:\/\/)|(?<![\w./~$-])(?!\/\/)(?<!:\/))(?:~|\$HOME|\$\{HOME\}|\.\.)?\/[^\s'"`:;,|&<>()[\]{}*’]+/g
const QUOTED_PATH = /(?<=['"‘])(?:~|\$HOME|\.\.)?\/[^'"’\n]+(?=['"’])/g
const WRITTEN = /(?:>|\btee(?: +-a)?|\btouch|\bmkdir(?: +-p)?) *["']?([^\s'"`;|&<>()]+)/g
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?::|\W{1,3}(?:\(.*?\), )?port )(\d{2,5})\b/g
const NAMED_PORT = /(?:\bport[ =:]|\s-p ?)(\d{4,5})\b/gi

const TRUST_BLOCKED: Blocked = {
  permit: { kind: 'socket', path: TRUST_SERVICE },
  reason: 'macOS checks certificates with it. It reaches any host that a certificate names, past the proxy.',
}

const captured = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([all, inner]) => inner ?? all)

export function findBlocked(sandbox: Sandbox, folders: Folders, ran: RanCommand): Blocked[] {
  const lines = ran.output
    .slice(-50_000)
    .split('\n')
    .map((line) => line.slice(0, 1000))
  const [command, complaints, refusals] = [
    ran.command.slice(0, 5000),
    lines.filter((line) => COMPLAINT.test(line)).join('\n'),
    lines.filter((line) => READ_ONLY.test(line)).join('\n'),
  ]
  const home = sandbox.pathOf(homedir())
  const locate = (names: string[]) =>
    [...new Set(names)].slice(0, MOST_CANDIDATES).flatMap((name) => {
      const spelt = name
        .replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, homedir())
        .replace(`${home}/`, `${homedir()}/`)
        .replace(/(?<=\w)\.$/, '')
      const isFromRoot = spelt.startsWith('../') && command.includes(name) && !/\bcd +[^.\s]/.test(command)
      return spelt.startsWith('/') || isFromRoot
        ? followLinks(besideCheckout(folders, isFromRoot ? resolve(folders.worktree, spelt) : spelt))
        : []
    })
  const pathsIn = (text: string) => locate([...captured(text, PATH), ...captured(text, QUOTED_PATH)])
  const { mounts } = sandbox
  const isOwn = (path: string) => /^\/(dev|proc)(\/|$)/.test(path) || mounts.at(path).kind === 'link'
  const isTemporary = (path: string) => mounts.at(path).kind === 'scratch' && !contains(homedir(), path)
  const isWritable = (path: string) => ['write', 'overlay'].includes(mounts.at(path).kind)
  const isInside = (path: string) =>
    mounts.at(path).kind === 'scratch' &&
    entryAt(sandbox.pid ? `/proc/${sandbox.pid}/root${path}` : sandbox.pathOf(path))
  const unwritten = platform.sandbox.remapsPaths
    ? pathsIn(refusals)
    : pathsIn(lines.filter((line) => NOT_PERMITTED.test(line)).join('\n')).filter(
        (path) => (mounts.shows(path) && !/^\/(usr\/)?s?bin\//.test(path)) || !entryAt(path),
      )

  const written = [...unwritten, ...locate(captured(command, WRITTEN))].filter(
    (path) => !isOwn(path) && !isTemporary(path) && !isWritable(path),
  )
  const read = pathsIn(`${command}\n${complaints}`).filter(
    (path) =>
      !isOwn(path) &&
      !mounts.shows(path) &&
      !written.includes(path) &&
      !isInside(path) &&
      !isMovedTo(folders, path),
  )
  const ports = [
    ...captured(command, LOCAL_PORT),
    ...captured(complaints, LOCAL_PORT),
    ...captured(complaints, NAMED_PORT),
  ]
  return [
    ...[...new Set(read)].flatMap((path): Blocked[] => {
      const kind = kindOf(path)
      return kind ? [{ permit: { kind, path }, reason: 'It is hidden from commands.' }] : []
    }),
    ...[...new Set(written.map(nearestExisting))].map(
      (path): Blocked => ({
        permit: { kind: 'writable', path },
        reason:
          mounts.at(path).kind === 'scratch'
            ? 'What is written there is gone when the sandbox ends.'
            : `Commands cannot write there.${/^\/private\/tmp\b/.test(path) ? ' They have $TMPDIR.' : ''}`,
      }),
    ),
    ...hiddenPorts(sandbox, ports.map(Number)).map(
      (port): Blocked => ({
        permit: { kind: 'port', port },
        reason: 'A service listens there, outside the sandbox.',
      }),
    ),
    ...(NO_TRUST_SERVICE.test(ran.output) ? [TRUST_BLOCKED] : []),
  ]
}

/** What a project expects beside its folder lies beside the checkout. */
function besideCheckout({ worktree, checkout }: Folders, path: string): string {
  const isBeside = contains(dirname(worktree), path) && !entryAt(path) && !contains(worktree, path)
  return isBeside ? resolve(checkout, relative(worktree, path)) : path
}

/** Through the link, a command found the session's own file of that name. */
function isMovedTo({ worktree, checkout }: Folders, path: string): boolean {
  return contains(checkout, path) && entryAt(join(worktree, relative(checkout, path))) !== undefined
}

function kindOf(path: string): PathOpening['kind'] | undefined {
  const stats = path !== '/' && entryAt(path)
  if (!stats) return undefined
  return stats.isSocket() ? 'socket' : stats.isDirectory() ? 'folder' : 'file'
}

/** The folder to open so that a path can be made, short of the whole home folder. */
function nearestExisting(path: string): string {
  return entryAt(path) || contains(dirname(path), homedir()) ? path : nearestExisting(dirname(path))
}

/** The user's services that these variables of theirs lead to, such as a database. */
export function servicesNamedBy(sandbox: Sandbox, variables: Environment): number[] {
  const ports = Object.entries(variables).flatMap(([name, value = '']) =>
    name.endsWith('PORT') && name !== 'PORT' ? value : captured(value, LOCAL_PORT),
  )
  return hiddenPorts(sandbox, ports.map(Number))
}

function hiddenPorts({ pid, closedPorts }: Sandbox, ports: number[]): number[] {
  if (!pid || ports.length === 0) return closedPorts.filter((port) => ports.includes(port))
  const inside = listeners(`${pid}`).map(({ port }) => port)
  // Coppice's own port, and those that it forwards to sessions, are no service of the user's.
  const own = openFiles('self')
  const outside = listeners('self').flatMap(({ port, socket }) => (own.includes(socket) ? [] : port))
  return [...new Set(ports)].filter((port) => outside.includes(port) && !inside.includes(port))
}
