import type { LineRange, LinesHunk } from '#shared/review.ts'
import type { Git } from './run.ts'
import type { TreeChange } from './trees.ts'

/** Undefined for a change that git treats as binary. */
export type HunkLookup = (change: TreeChange) => LinesHunk[] | undefined

const MARKERS = /^(?:index (\w+)\.\.(\w+)|(Binary files) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/

/** The changed line ranges of every file between two trees, from one run of git. */
export async function diffLines(git: Git, from: string, to: string, maxBytes: number): Promise<HunkLookup> {
  if (from === to) return () => []
  const flags = ['-r', '-p', '-U0', '-M', '--full-index', '--histogram', '--no-ext-diff', '--no-textconv']
  const { stdout } = await git(['-c', `core.bigFileThreshold=${maxBytes}`, 'diff-tree', ...flags, from, to])
  // Keyed by content, so that file names, which a patch quotes, never need parsing.
  const byBlobs = new Map<string, LinesHunk[] | undefined>()
  let key = ''
  for (const line of stdout.toString('latin1').split('\n')) {
    const match = MARKERS.exec(line)
    if (!match) continue
    const [, oldOid, newOid, binary, oldStart, oldCount, newStart, newCount] = match
    if (oldOid) {
      key = blobKey(oldOid, newOid)
      byBlobs.set(key, [])
    } else if (binary) {
      byBlobs.set(key, undefined)
    } else {
      byBlobs
        .get(key)
        ?.push({ kind: 'lines', before: range(oldStart, oldCount), after: range(newStart, newCount) })
    }
  }
  return ({ before, after }) =>
    before?.oid === after?.oid ? [] : byBlobs.get(blobKey(before?.oid, after?.oid))
}

function blobKey(before = '', after = ''): string {
  return [before, after].map((oid) => oid.replace(/^0+$/, '')).join('..')
}

function range(start?: string, count = '1'): LineRange {
  // For an empty range git names the line before the gap.
  return { start: Number(start) + (count === '0' ? 1 : 0), count: Number(count) }
}
