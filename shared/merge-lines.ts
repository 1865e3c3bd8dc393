// The core of every three-way merge of lines. Those who use it differ in what they make of an overlap.
import type { LinesHunk } from './review.ts'

/** `lines` take the place of the common lines from `from`, up to but not including `to`. Both count from 0. */
export interface Change {
  from: number
  to: number
  lines: string[]
}

export interface Overlaps {
  /** Whether changes to neighbouring lines count as one. */
  includeNeighbours?: boolean
  /** Gives the lines for a stretch that both sides have changed. The changes count from its start. */
  resolve(common: string[], ours: Change[], theirs: Change[]): string[]
}

export const changesOf = (lines: string[], hunks: LinesHunk[]): Change[] =>
  hunks.map(({ before, after }) => ({
    from: before.start - 1,
    to: before.start - 1 + before.count,
    lines: lines.slice(after.start - 1, after.start - 1 + after.count),
  }))

export function applyChanges(common: string[], changes: Change[]): string[] {
  const pieces = changes.flatMap(({ from, lines }, index) => [
    common.slice(changes[index - 1]?.to, from),
    lines,
  ])
  return [...pieces, common.slice(changes.at(-1)?.to)].flat()
}

export function mergeLines(common: string[], ours: Change[], theirs: Change[], overlaps: Overlaps): string[] {
  const isOurs = new Set(ours)
  const merged = stretchesOf([...ours, ...theirs], overlaps).flatMap(({ from, to, changes }) => {
    const [own = [], others = []] = [true, false].map((side) =>
      changes
        .filter((change) => isOurs.has(change) === side)
        .map((change) => ({ ...change, from: change.from - from, to: change.to - from })),
    )
    return own[0] && others[0]
      ? { from, to, lines: overlaps.resolve(common.slice(from, to), own, others) }
      : changes
  })
  return applyChanges(common, merged)
}

function stretchesOf(changes: Change[], { includeNeighbours }: Overlaps) {
  const stretches: { from: number; to: number; changes: Change[] }[] = []
  for (const change of changes.sort((a, b) => a.from - b.from || a.to - b.to)) {
    const last = stretches.at(-1)
    const isSameGap = last?.from === change.to
    if (last && (change.from < last.to || isSameGap || (includeNeighbours && change.from === last.to))) {
      last.to = Math.max(last.to, change.to)
      last.changes.push(change)
    } else stretches.push({ from: change.from, to: change.to, changes: [change] })
  }
  return stretches
}
