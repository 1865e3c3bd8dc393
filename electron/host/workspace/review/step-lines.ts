import { LRUCache } from 'lru-cache'
import type { LinesHunk } from '#shared/review.ts'
import { type BytePath, displayPath, toBytePath } from '../../base/git/byte-path.ts'
import { diffLinesOfFile, type HunkLookup } from '../../base/git/patch.ts'
import type { FileStep } from '../checkpoints/history.ts'
import type { CheckpointStore } from '../checkpoints/store.ts'
import type { ReviewState } from './state.ts'

const AT_ONCE = 1000

/** By the two blobs. */
const known = new LRUCache<string, { lines?: LinesHunk[] }>({
  maxSize: 100_000,
  sizeCalculation: ({ lines = [] }) => lines.length + 1,
})

const keyOf = ([, { before, after }]: FileStep, maxBytes: number) =>
  `${before?.oid} ${after?.oid} ${maxBytes}`

/** Git finds a rename only among all the files, and takes only text as an argument. */
const canBeReadAlone = ([, change]: FileStep, path: BytePath) =>
  change.path === path && (change.before?.path ?? path) === path && toBytePath(displayPath(path)) === path

/** The lines that one of a file's steps changed. The steps after it are read in the same run of git. */
export async function linesOfStep(
  state: ReviewState,
  steps: FileStep[],
  index: number,
): Promise<LinesHunk[] | undefined> {
  const step = steps[index] as FileStep
  const [{ from, to }, change] = step
  const { path } = change
  const maxBytes = state.settings.get('coppice.limits.diffBytes')
  const found = known.get(keyOf(step, maxBytes))
  if (found) return found.lines
  if (!canBeReadAlone(step, path))
    return (await state.compare(from, to)).find((one) => one.path === path)?.lines
  return (await readStepLines(state.trees.store, path, steps.slice(index, index + AT_ONCE), maxBytes))(change)
}

/** Reads and remembers those of a file's steps that are not known yet. */
export async function readStepLines(
  store: CheckpointStore,
  path: BytePath,
  steps: FileStep[],
  maxBytes: number,
): Promise<HunkLookup> {
  const missing = steps.filter((one) => canBeReadAlone(one, path) && !known.has(keyOf(one, maxBytes)))
  if (missing.length === 0) return () => undefined
  const pairs = missing.map(([one]) => `${one.from} ${one.to}`)
  const linesOf = await diffLinesOfFile(store.git, pairs, displayPath(path), maxBytes)
  for (const one of missing) known.set(keyOf(one, maxBytes), { lines: linesOf(one[1]) })
  return linesOf
}
