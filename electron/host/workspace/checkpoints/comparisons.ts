import { LRUCache } from 'lru-cache'
import type { LinesHunk } from '#shared/review.ts'
import { diffLines } from '../../base/git/patch.ts'
import { diffTrees, type TreeChange } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { CheckpointStore } from './store.ts'

export interface ComparedFile extends TreeChange {
  /** Undefined for a binary, or a file past the size limit. */
  lines: LinesHunk[] | undefined
}

const MOST_REMEMBERED = 64

const remembered = new WeakMap<CheckpointStore, LRUCache<string, Promise<ComparedFile[]>>>()

/** The files and lines that differ between two trees, with renames found. */
export function compareTrees(
  store: CheckpointStore,
  settings: Settings,
  from: string,
  to: string,
): Promise<ComparedFile[]> {
  const maxBytes = settings.get('coppice.limits.diffBytes')
  const recent =
    remembered.get(store) ?? new LRUCache<string, Promise<ComparedFile[]>>({ max: MOST_REMEMBERED })
  remembered.set(store, recent)
  const key = `${from} ${to} ${maxBytes}`
  const comparing = recent.get(key) ?? compare(store, from, to, maxBytes)
  comparing.catch(() => recent.delete(key))
  recent.set(key, comparing)
  return comparing
}

async function compare(
  { git }: CheckpointStore,
  from: string,
  to: string,
  maxBytes: number,
): Promise<ComparedFile[]> {
  const [changes, linesOf] = await Promise.all([
    diffTrees(git, from, to, '-M'),
    diffLines(git, from, to, maxBytes),
  ])
  return changes.map((change) => ({ ...change, lines: linesOf(change) }))
}
