// The part of macOS's sandbox profile that is Coppice's own. It follows the sandbox library's, which denies by default.
// The last rule that matches decides, but one that names an operation beats any with a wildcard.

import { dirname } from 'node:path'
import { TRUST_SERVICE } from '#shared/permissions.ts'
import { contains } from '../../../base/paths.ts'
import type { SandboxAccess } from '../sandbox-access.ts'
import { type MountTable, sourcesOf } from './mount.ts'

type Right = 'none' | 'read' | 'write'

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`
const subpath = (path: string) => `(subpath ${quoted(path)})`
const literal = (path: string) => `(literal ${quoted(path)})`

/** With no filter, a rule would hold for everything. */
const rule = (head: string, filters: string[]) =>
  filters[0] ? [`(${head}\n  ${[...new Set(filters)].join('\n  ')})`] : []

const ancestorsOf = (path: string): string[] =>
  path === '/' ? [] : [dirname(path), ...ancestorsOf(dirname(path))]

/** Yarn and pnpm look for settings in every folder above the worktree, and fail on one that they may not read. */
const AS_MISSING = '(with errno ENOENT)'

const PROCESSES = `
; The default does not cover these, and they would show the host's keys.
(deny process-info*)
(allow process-info* (target same-sandbox))
; The supervisor tells its own processes by which it may signal.
(deny signal (with no-log))
(allow signal (target same-sandbox))
(allow sysctl-read (sysctl-name "hw.model") (sysctl-name "kern.boottime") (sysctl-name-prefix "hw.optional."))
; Java sets this as it starts on Apple silicon.
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
; Watchers need the first. Without the second, uv and other Rust programs crash as they look for a proxy.
(allow mach-lookup (global-name "com.apple.FSEvents") (global-name "com.apple.SystemConfiguration.configd"))`

const DEVICES = `
(allow file-read* (literal "/dev") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read* file-write* (subpath "/dev/fd") (regex #"^/dev/(null|zero|tty|ptmx|stdin|stdout|stderr|dtracehelper)$"))
(allow file-read-metadata (subpath "/dev"))
; Only the terminals that it has made itself, and not the user's.
(allow pseudo-tty)
(allow file-read* file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (literal "/dev/ptmx") (regex #"^/dev/ttys[0-9]+$"))`

/** By real path, outermost first. A mount that shows something else closes its own path, and opens its source. */
function rightsOf(table: MountTable, mirror: string): [string, Right][] {
  const rights = new Map<string, Right>()
  for (const { kind, path } of table.all) if (kind !== 'link' && path !== '/') rights.set(path, 'none')
  for (const mount of table.all) {
    const [source] = sourcesOf(mount, mount.path)
    if (source) rights.set(source, mount.kind === 'write' ? 'write' : 'read')
  }
  return [...rights.set(mirror, 'write')].sort(([a], [b]) => a.length - b.length)
}

function fileRules(rights: [string, Right][]): string[] {
  const writable = rights.flatMap(([path, right]) => (right === 'write' ? path : []))
  const isInWritable = (path: string) => writable.some((folder) => contains(folder, path))
  const rules = rights.flatMap(([path, right]) => {
    if (right === 'none')
      return [
        `(deny file-read* ${subpath(path)}${isInWritable(path) ? '' : ` ${AS_MISSING}`})`,
        `(deny file-write* ${subpath(path)})`,
      ]
    if (right === 'write') return `(allow file-read* file-write* ${subpath(path)})`
    return [
      `(allow file-read* ${subpath(path)})`,
      ...(isInWritable(path) ? [`(deny file-write* ${subpath(path)})`] : []),
    ]
  })
  // Renaming a folder would carry what is closed in it away from its rule, or make room for a link that the host follows.
  const pinned = rights.flatMap(([path]) => [path, ...ancestorsOf(path)]).filter(isInWritable)
  return [
    `(deny file-read* ${AS_MISSING})`,
    ...rules,
    ...rule('deny file-write-unlink', pinned.map(literal)),
    // Without these no path can be resolved.
    '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))',
    // The loader lists the root, and Bun, which Claude and opencode run on, every folder above its working one.
    ...rule('allow file-read-data', writable.flatMap(ancestorsOf).map(literal)),
  ]
}

function networkRules(
  rights: [string, Right][],
  { sockets, ownSockets }: SandboxAccess,
  closedPorts: number[],
) {
  const own = rights.flatMap(([path, right]) => (ownSockets && right === 'write' ? path : []))
  const unixSocket = (end: string) => (path: string) => `(${end} unix-socket ${subpath(path)})`
  return [
    '(allow system-socket (socket-domain AF_UNIX))',
    ...rule('allow network-bind network-inbound', own.map(unixSocket('local'))),
    ...rule('allow network-outbound', [...own, ...sockets].map(unixSocket('remote'))),
    ...rule(
      'deny network-outbound',
      closedPorts.map((port) => `(remote ip "localhost:${port}")`),
    ),
    ...rule(
      'allow mach-lookup',
      sockets.includes(TRUST_SERVICE) ? ['(global-name "com.apple.trustd.agent")'] : [],
    ),
  ]
}

/** `mirror` is the sandbox's own writable folder. */
export function seatbeltRules(
  table: MountTable,
  mirror: string,
  access: SandboxAccess,
  closedPorts: number[],
): string {
  const rights = rightsOf(table, mirror)
  return [PROCESSES, ...networkRules(rights, access, closedPorts), ...fileRules(rights), DEVICES].join('\n')
}
