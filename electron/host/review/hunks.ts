import type { Hunk, LineRange, LinesHunk } from '#shared/review.ts'
import { displayPath } from '../git/byte-path.ts'
import { type Entry, isRegularFile, SYMLINK_MODE, type TreeChange } from '../git/trees.ts'

/** Splits a file's change into what can be decided separately. `lines` is undefined for a binary. */
export function hunksOf({ before, after }: TreeChange, lines: LinesHunk[] | undefined): Hunk[] {
  const whole = (description: string): Hunk[] => [{ kind: 'file', description }]
  if (!before) return whole(after?.mode === SYMLINK_MODE ? 'New symbolic link' : 'New file')
  if (!after) return whole('Deleted file')
  if (!lines || !isRegularFile(before) || !isRegularFile(after)) return whole('Whole file')
  const metadata = describeMetadata(before, after)
  return metadata ? [...whole(metadata), ...lines] : lines
}

function describeMetadata(before: Entry, after: Entry): string {
  const notes = []
  if (before.path !== after.path) notes.push(`Renamed from ${displayPath(before.path)}`)
  if (before.mode !== after.mode)
    notes.push(after.mode === '100755' ? 'Made executable' : 'No longer executable')
  return notes.join(' · ')
}

/** `target` with its `replaced` lines swapped for the `taken` lines of `source`. Works on bytes. */
export function spliceLines(target: Buffer, replaced: LineRange, source: Buffer, taken: LineRange): Buffer {
  const [from, to] = byteRange(target, replaced)
  return Buffer.concat([
    target.subarray(0, from),
    source.subarray(...byteRange(source, taken)),
    target.subarray(to),
  ])
}

function byteRange(content: Buffer, { start, count }: LineRange): [number, number] {
  const from = skipLines(content, 0, start - 1)
  return [from, skipLines(content, from, count)]
}

function skipLines(content: Buffer, offset: number, lines: number): number {
  let position = offset
  for (let line = 0; line < lines; line++) position = content.indexOf('\n', position) + 1 || content.length
  return position
}
