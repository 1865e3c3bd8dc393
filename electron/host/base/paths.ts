import { readlinkSync, realpathSync } from 'node:fs'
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

/** Whether `path` is, or lies under, what `entry` names. */
export function covers(entry: string, path: string): boolean {
  if (isGlob(entry)) return picomatch.isMatch(path, [entry, `${entry}/**`], { dot: true })
  return contains(entry, path) || contains(followLinks(entry), path)
}
