import { diffChars } from 'diff'

/** The same for every way of writing one name: denyRead, DenyRead, deny_read, deny-read. */
export const fold = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '')

export const findName = (written: string, names: string[]) =>
  names.find((name) => fold(name) === fold(written))

/** JSON has no comments, so people write them as keys. */
export const isComment = (name: string) => /^\s*(\/\/|#|\$schema$|[$_]*comments?\d*$)/i.test(name)

/** Letters added and removed, so a wrong one counts twice. Infinity if that is more than `most`. */
export function distance(one: string, other: string, most = 200): number {
  const [from, to] = [fold(one), fold(other)]
  if (Math.abs(from.length - to.length) > most) return Infinity
  const changes = diffChars(from, to, { maxEditLength: most })
  return changes?.reduce((sum, part) => sum + (part.added || part.removed ? part.count : 0), 0) ?? Infinity
}

export function nearest(written: string, names: string[], most?: number): string | undefined {
  const distances = names.map((name) => distance(written, name, most))
  const least = Math.min(...distances)
  return least === Infinity ? undefined : names[distances.indexOf(least)]
}
