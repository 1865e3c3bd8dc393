// Lays a file's diff out as its hunks, the lines around them, and the gaps that are left out.

import { diffWordsWithSpace } from 'diff'
import { diffLineLists, linesIn } from '#shared/line-diff.ts'
import { showInvisible } from '#shared/permission-wording.ts'
import type { LineRange, LinesHunk } from '#shared/review.ts'
import type { Span } from '../../highlight/coloured-line.tsx'

export interface Row {
  side: 'removed' | 'added' | 'same'
  text: string
  before?: number
  after?: number
  marks?: Span[]
  /** In a notebook, the cell that begins here. */
  heading?: string
}

/** Each names the lines that it has, or lacks, on the working side. A gap may hold `repeats`, which are shown in their group. */
export type Block = { after: LineRange } & (
  | { kind: 'gap'; repeats: number }
  | { kind: 'same'; before: number }
  | { kind: 'hunk'; hunk: LinesHunk }
)

const CONTEXT = 3

export const splitText = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** `wanted` are more lines of the working side that must be in sight. */
export function blocksOf(
  hunks: LinesHunk[],
  lineCount: number,
  wanted: LineRange[],
  repeats: (hunk: LinesHunk) => boolean = () => false,
): Block[] {
  const shown = new Uint8Array(lineCount + 2)
  for (const { start, count } of [...hunks.flatMap((hunk) => (repeats(hunk) ? [] : hunk.after)), ...wanted])
    shown.fill(1, Math.max(1, start - CONTEXT), start + count + CONTEXT)
  const blocks: Block[] = []
  function hide(after: LineRange, repeated: number) {
    const last = blocks.at(-1)
    if (last?.kind !== 'gap') return void blocks.push({ kind: 'gap', after: { ...after }, repeats: repeated })
    last.after.count += after.count
    last.repeats += repeated
  }
  let [line, shift] = [1, 0]
  function layUpTo(end: number) {
    while (line < end) {
      const start = line
      while (line < end && shown[line] === shown[start]) line++
      const after = { start, count: line - start }
      if (shown[start]) blocks.push({ kind: 'same', after, before: start - shift })
      else hide(after, 0)
    }
  }
  for (const hunk of hunks) {
    const { after } = hunk
    layUpTo(after.start)
    if (shown.subarray(after.start, after.start + (after.count || 1)).includes(1))
      blocks.push({ kind: 'hunk', after, hunk })
    else hide(after, 1)
    line += after.count
    shift += after.count - hunk.before.count
  }
  layUpTo(lineCount + 1)
  return blocks
}

const endingOf = (line: string) => /\r?\n$/.exec(line.slice(-2))?.[0] ?? ''

/** Whatever would not show is spelt out, since it could make code read as other code. */
export const readable = (line: string) => showInvisible(line.slice(0, line.length - endingOf(line).length))

const ENDINGS: Record<string, string> = { '\r\n': '␍', '': ' (no newline)' }
const MOST_COMPARED = 6000

/** Two with only a space between them read as one. */
function addMark(row: Row, [start, end]: Span): void {
  row.marks ??= []
  const last = row.marks.at(-1)
  if (last && !row.text.slice(last[1], start).trim()) last[1] = end
  else row.marks.push([start, end])
}

/** Marks the words that differ, in lines that have more in common than not. */
function markWords(removed: Row[], added: Row[]): void {
  const [old = '', fresh = ''] = [removed, added].map((rows) => rows.map(({ text }) => text).join('\n'))
  const parts =
    old.length + fresh.length > MOST_COMPARED
      ? undefined
      : diffWordsWithSpace(old, fresh, { maxEditLength: 300 })
  if (!parts || !removed[0] || !added[0]) return
  for (const [rows, other] of [
    [removed, 'added'],
    [added, 'removed'],
  ] as const) {
    let [index, column] = [0, 0]
    for (const part of parts.filter((one) => !one[other]))
      for (const [position, piece] of part.value.split('\n').entries()) {
        if (position > 0) [index, column] = [index + 1, 0]
        const row = rows[index] as Row
        if (piece && (part.added || part.removed)) addMark(row, [column, column + piece.length])
        column += piece.length
      }
    for (const row of rows) {
      const marked = row.marks?.reduce((sum, [start, end]) => sum + end - start, 0) ?? 0
      if (marked > 0.7 * row.text.length) row.marks = undefined
    }
  }
}

export function hunkRows(
  { before, after }: Omit<LinesHunk, 'kind'>,
  removed: string[],
  added: string[],
  ignoresWhitespace = false,
): Row[] {
  const isMixed = new Set([...removed, ...added].map(endingOf)).size > 1
  const textOf = (line: string) => readable(line) + (isMixed ? (ENDINGS[endingOf(line)] ?? '') : '')
  const old = removed.map(
    (line, index): Row => ({ side: 'removed', text: textOf(line), before: before.start + index }),
  )
  const fresh = added.map(
    (line, index): Row => ({ side: 'added', text: textOf(line), after: after.start + index }),
  )
  const bare = (lines: string[]) => lines.map((line) => line.replace(/\s/g, ''))
  const parts = ignoresWhitespace
    ? diffLineLists(bare(removed), bare(added))
    : [{ before: { start: 1, count: old.length }, after: { start: 1, count: fresh.length } }]
  const rows: Row[][] = []
  let next = 0
  const same = (end?: number) => fresh.slice(next, end).map((row): Row => ({ ...row, side: 'same' }))
  for (const part of parts) {
    const [gone, come] = [linesIn(old, part.before), linesIn(fresh, part.after)]
    markWords(gone, come)
    rows.push(same(part.after.start - 1), gone, come)
    next = part.after.start - 1 + part.after.count
  }
  return [...rows, same()].flat()
}

/** For side by side: each removed row beside the added one in its place. */
export function pairRows(rows: Row[]): [Row | undefined, Row | undefined][] {
  const pairs: [Row | undefined, Row | undefined][] = []
  let unpaired = 0
  for (const row of rows) {
    const waiting = row.side === 'added' && pairs[unpaired]
    if (waiting) waiting[1] = row
    else pairs.push([row.side === 'added' ? undefined : row, row.side === 'removed' ? undefined : row])
    if (row.side !== 'removed') unpaired = waiting ? unpaired + 1 : pairs.length
  }
  return pairs
}
