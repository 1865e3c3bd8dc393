import { LRUCache } from 'lru-cache'
import type { LinesHunk } from '#shared/review.ts'
import { displayPath, toBytePath } from '../../base/git/byte-path.ts'
import { diffLinesOfFile } from '../../base/git/patch.ts'
import type { FileStep } from '../checkpoints/history.ts'
import type { ReviewState } from './state.ts'

const AT_ONCE = 1000

/** By the two blobs. */
const known = new LRUCache<string, { lines?: LinesHunk[] }>({
  maxSize: 100_000,
  sizeCalculation: ({ lines = [] }) => lines.length + 1,
})

/** The lines that one of a file's steps changed. The steps after it are read in the same run of git. */
export async function linesOfStep(
  state: ReviewState,
  steps: FileStep[],
  index: number,
): Promise<LinesHunk[] | undefined> {
  const step = steps[index] as FileStep
  const [{ from, to }, { path }] = step
  const maxBytes = state.settings.get('coppice.limits.diffBytes')
  const keyOf = ([, { before, after }]: FileStep) => `${before?.oid} ${after?.oid} ${maxBytes}`
  const found = known.get(keyOf(step))
  if (found) return found.lines
  const isInPlace = ([, change]: FileStep) => change.path === path && (change.before?.path ?? path) === path
  // Git finds a rename only among all the files, and takes only text as an argument.
  if (!isInPlace(step) || toBytePath(displayPath(path)) !== path)
    return (await state.compare(from, to)).find((one) => one.path === path)?.lines
  const missing = steps
    .slice(index, index + AT_ONCE)
    .filter((one) => isInPlace(one) && !known.has(keyOf(one)))
  const pairs = missing.map(([one]) => `${one.from} ${one.to}`)
  const linesOf = await diffLinesOfFile(state.trees.store.git, pairs, displayPath(path), maxBytes)
  for (const one of missing) known.set(keyOf(one), { lines: linesOf(one[1]) })
  return linesOf(step[1])
}
