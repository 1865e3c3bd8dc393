import { linesIn } from '#shared/line-diff.ts'
import type { Hunk, LineRange, LinesHunk } from '#shared/review.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { joinLines, splitLines } from '../../base/git/lines.ts'
import { type Entry, isRegularFile, isSubmoduleChange, SYMLINK_MODE } from '../../base/git/trees.ts'
import type { ComparedFile } from '../checkpoints/comparisons.ts'

/** Whether a file's change is decided whole: it is new, deleted, binary or not a regular file. */
export function isWhole({ before, after, lines }: ComparedFile): boolean {
  return !before || !after || !lines || !isRegularFile(before) || !isRegularFile(after)
}

/** Splits a file's change into what can be decided separately. */
export function hunksOf(file: ComparedFile): Hunk[] {
  const { before, after, lines = [] } = file
  const whole = (description: string): Hunk[] => [{ kind: 'file', description }]
  if (isSubmoduleChange(file)) return whole('Submodule')
  if (!before)
    return whole(
      after?.mode === SYMLINK_MODE
        ? 'New symbolic link'
        : after?.mode === '100755'
          ? 'New executable file'
          : 'New file',
    )
  if (!after) return whole(before.mode === SYMLINK_MODE ? 'Deleted symbolic link' : 'Deleted file')
  const metadata = describeMetadata(before, after)
  if (isWhole(file))
    return whole(
      [after.mode === SYMLINK_MODE ? 'Symbolic link' : 'Whole file', metadata].filter(Boolean).join(' · '),
    )
  return metadata ? [...whole(metadata), ...lines] : lines
}

function describeMetadata(before: Entry, after: Entry): string {
  const notes = []
  if (before.path !== after.path) notes.push(`Renamed from ${displayPath(before.path)}`)
  if (before.mode !== after.mode && isRegularFile(before) && isRegularFile(after))
    notes.push(after.mode === '100755' ? 'Made executable' : 'No longer executable')
  return notes.join(' · ')
}

/** `before`, with only these of the hunks that lead to `after`. */
export function applyHunks(before: Buffer, after: Buffer, hunks: LinesHunk[]): Buffer {
  const [old, fresh] = [splitLines(before), splitLines(after)]
  const pieces: string[][] = []
  let next = 0
  for (const hunk of hunks) {
    pieces.push(old.slice(next, hunk.before.start - 1), linesIn(fresh, hunk.after))
    next = hunk.before.start - 1 + hunk.before.count
  }
  return joinLines([...pieces, old.slice(next)].flat())
}

/** Returns a test of whether a range shares a line with one of `ranges`, or a gap lies in or beside one. Both must be in order. */
export function overlapTest(ranges: LineRange[]): (range: LineRange) => boolean {
  let first = 0
  const end = ({ start, count }: LineRange) => start + count
  return (range) => {
    while (first < ranges.length && end(ranges[first] as LineRange) < range.start) first++
    return ranges
      .slice(first, first + 2)
      .some((other) =>
        range.count === 0 || other.count === 0
          ? other.start <= end(range) && range.start <= end(other)
          : other.start < end(range) && range.start < end(other),
      )
  }
}
