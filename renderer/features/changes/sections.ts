// The order of the page: what is worth a look, the other files, and then what repeats.

import type { FileChange, HunkGroup } from '#shared/review.ts'
import { groupBy } from '../../ui/group-by.ts'
import { byTreeOrder } from './file-tree.ts'

export type Section = {
  /** A file's path. No path has a group's. */
  key: string
  /** How many decisions it waits for. */
  left: number
} & (
  | { file: FileChange; group?: undefined; repeats: Map<number, HunkGroup> }
  | { file?: undefined; group: HunkGroup }
)

export type FileSection = Extract<Section, { file: FileChange }>

/** A file whose changes are all in groups has no section, unless it is `kept`. */
export function sectionsOf(files: FileChange[], groups: HunkGroup[], kept: string[]): Section[] {
  const members = groupBy(
    groups.flatMap((group) => group.hunks.map((hunk) => ({ ...hunk, group }))),
    ({ path }) => path,
  )
  const own = files
    .filter(({ path, onlyRepeats }) => !(onlyRepeats && members.has(path)) || kept.includes(path))
    .sort((a, b) => Number(!a.flags) - Number(!b.flags) || byTreeOrder(a.path, b.path))
    .map((file) => {
      const repeats = new Map(members.get(file.path)?.map(({ number, group }) => [number, group]))
      return { key: file.path, left: file.pendingHunks - repeats.size, file, repeats }
    })
  return [...own, ...groups.map((group) => ({ key: `/${group.id}`, left: 1, group }))]
}
