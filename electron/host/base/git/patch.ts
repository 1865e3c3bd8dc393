import type { LineRange, LinesHunk } from '#shared/review.ts'
import type { Git } from './run.ts'
import type { TreeChange } from './trees.ts'

/** Undefined for a binary, and for a Git LFS pointer, whose lines mean nothing apart. */
export type HunkLookup = (change: TreeChange) => LinesHunk[] | undefined

const MARKERS = /^(?:index (\w+)\.\.(\w+)|(Binary files) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/

const LFS_POINTER_LINE = /^[+-]oid sha256:[0-9a-f]{64}$/
const MOST_PATCH_CHARACTERS = 4000

/** The changed line ranges of every file between two trees, from one run of git. */
export async function diffLines(git: Git, from: string, to: string, maxBytes: number): Promise<HunkLookup> {
  if (from === to) return () => []
  const flags = ['-r', '-p', '-U0', '-M', '--full-index', '--histogram', '--no-ext-diff', '--no-textconv']
  const { stdout } = await git(['-c', `core.bigFileThreshold=${maxBytes}`, 'diff-tree', ...flags, from, to])
  // Keyed by content, so that file names, which a patch quotes, never need parsing.
  const byBlobs = new Map<string, LinesHunk[] | undefined>()
  let key = ''
  for (const line of stdout.toString('latin1').split('\n')) {
    if (LFS_POINTER_LINE.test(line) && byBlobs.get(key)?.every(({ after }) => after.start + after.count <= 5))
      byBlobs.set(key, undefined)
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

/** The start of the patch between two trees, for a model to read. */
export async function patchExcerpt(git: Git, from: string, to: string, path?: string): Promise<string> {
  const options = ['-c', 'core.quotePath=false', '-c', 'core.bigFileThreshold=1m']
  const { stdout } = await git([
    ...options,
    'diff-tree',
    '-r',
    '-p',
    '-U1',
    '-M',
    '--irreversible-delete',
    from,
    to,
    ...(path ? ['--', `:(literal)${path}`] : []),
  ])
  const patch = stdout.toString('utf8', 0, MOST_PATCH_CHARACTERS).replace(/^index .*\n/gm, '')
  return stdout.length > MOST_PATCH_CHARACTERS ? `${patch}\n(cut short)\n` : patch
}

function blobKey(before = '', after = ''): string {
  return [before, after].map((oid) => oid.replace(/^0+$/, '')).join('..')
}

function range(start?: string, count = '1'): LineRange {
  // For an empty range git names the line before the gap.
  return { start: Number(start) + (count === '0' ? 1 : 0), count: Number(count) }
}
