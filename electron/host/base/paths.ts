import { lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import picomatch from 'picomatch'
import { throughMounts } from './platform/mounted.ts'
import { expandHome } from './settings/locate.ts'

const MAX_LINKS = 40

/** Whether `path` is `folder` or lies under it. Both must already be free of symbolic links. */
export function contains(folder: string, path: string): boolean {
  const rest = relative(folder, path)
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest)
}

function attempt(read: () => string): string | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

/** Where an absolute path really leads, whether or not anything is there yet. A loop leads to a link. */
export function followLinks(path: string): string {
  let links = 0
  const follow = (next: string): string => {
    const real = attempt(() => realpathSync.native(next))
    if (real || next === dirname(next)) return real ?? next
    const folder = follow(dirname(next))
    const entry = join(folder, basename(next))
    const target = attempt(() => readlinkSync(throughMounts(entry)))
    if (target === undefined || links++ > MAX_LINKS) return entry
    return follow(isAbsolute(target) ? target : `${folder}${sep}${target}`)
  }
  return follow(path)
}

/** A path as settings spell it: absolute, under `~`, or relative to `base`. */
export function fromSetting(path: string, base: string): string {
  return resolve(base, expandHome(path))
}

export const isGlob = (path: string) => /[*?]/.test(path)

export const folded = (path: string) => path.normalize('NFC').toLowerCase()

/** Whether the disk that has `path`, or would have it, takes names that differ only in case for one. */
export function ignoresCase(path: string): boolean {
  const [folder, name] = [dirname(path), basename(path)]
  const identityOf = (entry: string) => attempt(() => `${lstatSync(join(folder, entry)).ino}`)
  const other = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase()
  const identity = other !== name && identityOf(name)
  return identity ? identity === identityOf(other) : folder !== path && ignoresCase(folder)
}

/** `compare`, with names taken as the disk of `path` takes them. */
const asDiskDoes = (compare: (one: string, path: string) => boolean) => (one: string, path: string) =>
  compare(one, path) || (compare(folded(one), folded(path)) && ignoresCase(path))

export const isSamePath = asDiskDoes((one, other) => one === other)

const matchesGlob = asDiskDoes((glob, path) => picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true }))
const holds = asDiskDoes(contains)

/** Whether `path` is, or lies under, what `entry` names. */
export function covers(entry: string, path: string): boolean {
  return isGlob(entry) ? matchesGlob(entry, path) : holds(entry, path) || holds(followLinks(entry), path)
}
