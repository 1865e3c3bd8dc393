// A comment names its lines by their text and their neighbours, because their numbers move.
import type { LineRange, ReviewComment } from './review.ts'
import { describeLines } from './wording.ts'

const MOST_QUOTED_LINES = 20
const MOST_QUOTED_CHARACTERS = 300
export const MOST_NEIGHBOURS = 10

export type Anchor = Pick<ReviewComment, 'lines' | 'quote' | 'removed' | 'around'>

export interface CommentPlace {
  lines: LineRange
  /** `removed` is about lines that were taken out here. `changed` means that the quoted lines no longer exist. */
  state: 'present' | 'removed' | 'changed'
}

const linesOf = (text: string) => text.split(/\r?\n/).map((line) => line.slice(0, MOST_QUOTED_CHARACTERS))

const quoteOf = (text: string, { start, count }: LineRange) =>
  linesOf(text)
    .slice(start - 1, start - 1 + Math.min(count, MOST_QUOTED_LINES))
    .join('\n')

function neighboursOf(text: string, { start, count }: LineRange): Anchor['around'] {
  const [all, end] = [linesOf(text), start - 1 + count]
  return {
    above: all.slice(Math.max(0, start - 1 - MOST_NEIGHBOURS), start - 1),
    below: all.slice(end, end + MOST_NEIGHBOURS),
  }
}

export const anchorAt = (text: string, lines: LineRange): Anchor =>
  lines.count > 0
    ? { lines, quote: quoteOf(text, lines), around: neighboursOf(text, lines) }
    : { lines, quote: '' }

/** For a hunk that only removes lines. */
export const anchorAtRemoval = (
  { before, after }: { before: string; after: string },
  hunk: { before: LineRange; after: LineRange },
): Anchor => ({
  lines: { start: hunk.after.start, count: hunk.before.count },
  quote: quoteOf(before, hunk.before),
  removed: true,
  around: neighboursOf(after, hunk.after),
})

/** Where a comment's lines are in `text`. Of places that fit equally well, the nearest to where they were wins. */
export function placeOf({ lines, quote, removed, around }: Anchor, text: string): CommentPlace {
  if (lines.count === 0) return { lines, state: 'present' }
  const [all, wanted] = [linesOf(text), quote.split('\n')]
  const { above = [], below = [] } = around ?? {}
  const upward = above.toReversed()
  const matching = (neighbours: string[], from: number, step: number) => {
    const miss = neighbours.findIndex((line, offset) => all[from + step * offset] !== line)
    return miss === -1 ? neighbours.length : miss
  }
  const distance = (index: number) => Math.abs(index + 1 - lines.start)
  const best = (indexes: number[], count: number) =>
    indexes
      .map((index) => ({ index, fit: matching(upward, index - 1, -1) + matching(below, index + count, 1) }))
      .sort((a, b) => b.fit - a.fit || distance(a.index) - distance(b.index))[0]
  const everywhere = [...all.keys()]
  const quoted = everywhere.filter((index) => matching(wanted, index, 1) === wanted.length)
  const [found, gap] = [best(quoted, lines.count), best(everywhere, 0)]
  // A common line, such as a closing brace, may be gone from here and still be found elsewhere.
  const isUnique = quoted.length === 1 && !removed && /\w/.test(quote)
  if (found && (isUnique || found.fit >= (gap?.fit ?? 0) + Number(removed ?? 0)))
    return { lines: { ...lines, start: found.index + 1 }, state: 'present' }
  return { lines: { start: (gap?.index ?? 0) + 1, count: 1 }, state: removed ? 'removed' : 'changed' }
}

export function describePlace({ lines, state }: CommentPlace): string {
  if (state === 'removed') return `Removed at line ${lines.start}`
  return state === 'changed' ? `Near line ${lines.start}, since changed` : describeLines(lines)
}

/** Where the comment was made. */
export const firstPlaceOf = ({ lines, removed }: Anchor): CommentPlace => ({
  lines,
  state: removed ? 'removed' : 'present',
})
