// Finds what the entries of the file-system lists name.
import { globSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import picomatch from 'picomatch'
import { ignoresCase, isGlob } from '../../../base/paths.ts'
import type { Overlay } from '../../../workspace/dependencies/overlays.ts'
import { realPaths } from './mount.ts'

/** Where the disk ignores case, each letter of the pattern's own part stands for both of its forms. */
function asDiskSpells(glob: string): string {
  const fixed = glob.slice(0, glob.lastIndexOf(sep, glob.search(/[*?[{]/)) + 1)
  if (!ignoresCase(fixed)) return glob
  const either = (found: string) =>
    found.length > 1 ? found : `[${found.toLowerCase()}${found.toUpperCase()}]`
  return fixed + glob.slice(fixed.length).replace(/\[.*?\]|[a-z]/gi, either)
}

export function matching(entries: string[]): string[] {
  return realPaths(entries.flatMap((entry) => (isGlob(entry) ? globSync(asDiskSpells(entry)) : entry)))
}

/** What is left of a pattern once a folder's path has been matched with its start. */
function remainders(pattern: string[], folder: string[]): string[][] {
  const [[head, ...tail], [name, ...deeper]] = [pattern, folder]
  if (name === undefined) return [pattern]
  if (head === '**') return [...remainders(tail, folder), ...remainders(pattern, deeper)]
  const fits = head === name || (head && isGlob(head) && picomatch.isMatch(name, head, { dot: true }))
  return fits ? remainders(tail, deeper) : []
}

/** The same inside a shared folder, which looks empty from here. */
export function matchingIn(
  { path, lower, upper }: Overlay,
  entries: string[],
): { path: string; source: string }[] {
  const inner = entries
    .flatMap((entry) => remainders(entry.split(sep), path.split(sep)))
    .filter(([first]) => first)
  return [lower, upper].flatMap((layer) =>
    matching(inner.map((parts) => join(layer, ...parts)))
      .filter((source) => source.startsWith(layer + sep))
      .map((source) => ({ path: join(path, relative(layer, source)), source })),
  )
}
