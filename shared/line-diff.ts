import { diffArrays } from 'diff'
import type { LineRange, LinesHunk } from './review.ts'

const MAX_EDIT_LENGTH = 2000

/** For text that git does not hold yet. Past a few thousand differences, the middle is one hunk. */
export function diffLineLists(before: string[], after: string[]): LinesHunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDIT_LENGTH })
  if (!parts) return [differingMiddle(before, after)]
  const hunks: LinesHunk[] = []
  let [oldLine, newLine] = [1, 1]
  let open: LinesHunk | undefined
  for (const { added, removed, count } of parts) {
    if (!added && !removed) open = undefined
    else {
      if (!open) {
        open = { kind: 'lines', before: { start: oldLine, count: 0 }, after: { start: newLine, count: 0 } }
        hunks.push(open)
      }
      open[added ? 'after' : 'before'].count += count
    }
    if (!added) oldLine += count
    if (!removed) newLine += count
  }
  return hunks
}

function differingMiddle(before: string[], after: string[]): LinesHunk {
  const { head, tail } = commonEnds(before, after)
  const middle = ({ length }: string[]) => ({ start: head + 1, count: length - head - tail })
  return { kind: 'lines', before: middle(before), after: middle(after) }
}

/** How many lines, or characters, are the same at the start and at the end. */
export function commonEnds(before: string | string[], after: string | string[]) {
  const shortest = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (head < shortest && before[head] === after[head]) head++
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  return { head, tail }
}

/** Where some lines of `before` begin in `after`, unless they have changed. */
export function followLines(
  before: string[],
  after: string[],
  { start, count }: LineRange,
): number | undefined {
  let shift = 0
  for (const hunk of diffLineLists(before, after)) {
    if (hunk.before.start >= start + count) break
    if (hunk.before.start + hunk.before.count > start) return undefined
    shift += hunk.after.count - hunk.before.count
  }
  return start + shift
}

export const linesIn = <Line>(lines: Line[], { start, count }: LineRange) =>
  lines.slice(start - 1, start - 1 + count)
