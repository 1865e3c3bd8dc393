// What a sandbox sees is a list of mounts over an empty root. The deepest mount decides for a path.
import { lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import { followLinks } from '../../../base/paths.ts'
import type { Overlay } from '../../../workspace/dependencies/overlays.ts'

export type Mount = { path: string } & (
  | { kind: 'read' | 'write' /** What is shown there, if not the same path. */; source?: string }
  | ({ kind: 'overlay'; borrowed?: boolean; readOnly?: boolean } & Overlay)
  /** Empty and writable. It lasts as long as the sandbox. */
  | { kind: 'scratch' }
  | { kind: 'hidden'; isFile?: boolean }
  | { kind: 'link'; target: string }
)

const ROOT: Mount = { kind: 'hidden', path: '/' }
const MAX_LINKS = 40

/** Undefined also where the user may not look. */
export function entryAt(path: string) {
  try {
    return lstatSync(path)
  } catch {
    return undefined
  }
}

export function realPaths(paths: string[]): string[] {
  const real = paths.flatMap((path) => {
    try {
      return realpathSync.native(path)
    } catch {
      return []
    }
  })
  return [...new Set(real)]
}

/** The links that lie on the way to a path. A sandbox needs them to find it by that name. */
export function linksTo(path: string): Mount[] {
  const links: Mount[] = []
  const left = path.split(sep)
  for (let at: string = sep; left.length > 0 && links.length < MAX_LINKS; ) {
    const next = join(at, left.shift() ?? '')
    if (!entryAt(next)?.isSymbolicLink()) {
      at = next
      continue
    }
    const target = readlinkSync(next)
    links.push({ kind: 'link', path: next, target })
    left.unshift(...target.split(sep))
    if (target.startsWith(sep)) at = sep
  }
  return links
}

/** Puts a mount where a program that asks for `path` will find it. */
export function reachedBy(path: string, mount: (real: string) => Mount): Mount[] {
  return [...linksTo(path), mount(followLinks(path))]
}

export const hide = (path: string): Mount => ({
  kind: 'hidden',
  path,
  isFile: entryAt(path)?.isDirectory() === false,
})

/** Where the host finds what `mount` shows at `path`. An overlay has two such places. */
export function sourcesOf(mount: Mount, path: string): string[] {
  const rest = relative(mount.path, path)
  if (mount.kind === 'overlay') return [join(mount.upper, rest), join(mount.lower, rest)]
  return mount.kind === 'read' || mount.kind === 'write' ? [join(mount.source ?? mount.path, rest)] : []
}

export class MountTable {
  readonly #byPath = new Map<string, Mount>([[ROOT.path, ROOT]])

  /** Of two at one path the later counts. Those that would change nothing, or cannot be made, are left out. */
  constructor(mounts: Mount[]) {
    const wanted = new Map(mounts.map((mount) => [mount.path, mount]))
    for (const mount of [...wanted.values()].sort((a, b) => a.path.length - b.path.length))
      if (this.#fits(mount)) this.#byPath.set(mount.path, mount)
  }

  /** Each comes after those that it lies in. */
  get all(): Mount[] {
    return [...this.#byPath.values()]
  }

  at(path: string): Mount {
    return this.#byPath.get(path) ?? this.at(dirname(path))
  }

  shows(path: string): boolean {
    return sourcesOf(this.at(path), path).length > 0
  }

  /** Whether a rule keeps commands from reading or changing something in a shared folder. */
  restricts(folder: string): boolean {
    const mount = this.at(folder)
    const isOpen = mount.kind === 'overlay' && !mount.readOnly
    return !isOpen || this.all.some(({ path }) => path.startsWith(folder + sep))
  }

  #fits(mount: Mount): boolean {
    const outer = this.at(mount.path)
    if (outer.kind === 'link' || (outer.kind === 'hidden' && outer.isFile)) return false
    if (outer.kind === 'hidden' || outer.kind === 'scratch') return !(mount.kind === 'hidden' && mount.isFile)
    if (mount.kind === 'link') return false
    if (mount.kind === 'read' && outer.kind === 'read' && !mount.source && !outer.source) return false
    // A mount needs something to cover, and must not follow a link that the agent has put there.
    return sourcesOf(outer, mount.path).some((source) => realPaths([source])[0] === source)
  }
}
