import type { FileChange } from '#shared/review.ts'
import { hasEveryWord } from '#shared/words.ts'
import { groupBy } from '../../ui/group-by.ts'

export type TreeRow = { path: string; name: string; depth: number } & (
  | { file: FileChange }
  | { file?: undefined; files: number; added: number; removed: number }
)

/** Folders before files, at every level. */
export function byTreeOrder(a: string, b: string): number {
  const [left, right] = [a, b].map((path) =>
    path.replace(/[^/]+\//g, (folder) => `\0${folder.slice(0, -1)}\x01`),
  ) as [string, string]
  return left < right ? -1 : left > right ? 1 : 0
}

export function matchesFilter({ path }: FileChange, filter: string): boolean {
  return hasEveryWord(path, filter)
}

/** `files` must be in tree order. A folder that holds only one folder shares its row. */
export function treeRows(files: FileChange[], closed: Set<string>, prefix = '', depth = 0): TreeRow[] {
  const groups = groupBy(files, ({ path }) => path.slice(0, path.indexOf('/', prefix.length) + 1) || path)
  return [...groups].flatMap(([key, inside]): TreeRow[] => {
    if (!key.endsWith('/'))
      return inside.map((file) => ({ path: key, name: key.slice(prefix.length), depth, file }))
    const path = deepestCommonFolder(inside, key)
    const total = (field: 'added' | 'removed') => inside.reduce((sum, file) => sum + file[field], 0)
    const row = {
      path,
      name: path.slice(prefix.length, -1),
      depth,
      files: inside.length,
      added: total('added'),
      removed: total('removed'),
    }
    return closed.has(path) ? [row] : [row, ...treeRows(inside, closed, path, depth + 1)]
  })
}

function deepestCommonFolder(files: FileChange[], folder: string): string {
  const first = files[0]?.path ?? ''
  const deeper = first.slice(0, first.indexOf('/', folder.length) + 1)
  return deeper && files.every(({ path }) => path.startsWith(deeper))
    ? deepestCommonFolder(files, deeper)
    : folder
}
