import { commonEnds } from '#shared/line-diff.ts'
import type { HunkText } from '../../../base/git/patch.ts'

export type Substitution = [from: string, to: string]

/** A longer one could not be read in a group's heading. */
const MOST_CHARACTERS = 120
const LONGEST_LINE = 2000

const tokensOf = (line: string) => line.match(/[\w$\x80-\xff]+|[^\w$\x80-\xff]/g) ?? []

function inLine(before: string, after: string): Substitution {
  const [old, fresh] = [tokensOf(before), tokensOf(after)]
  const { head, tail } = commonEnds(old, fresh)
  const [from = '', to = ''] = [old[head], fresh[head]]
  const isSwap = (token: string, at: number) => token === fresh[at] || (token === from && fresh[at] === to)
  if (old.length === fresh.length && old.every(isSwap)) return [from, to]
  const middle = (tokens: string[]) => tokens.slice(head, tokens.length - tail).join('')
  return [middle(old), middle(fresh)]
}

/** The one replacement that the hunk makes, once or several times. Undefined if it does anything else. */
export function substitutionOf({
  removed,
  added,
}: Pick<HunkText, 'removed' | 'added'>): Substitution | undefined {
  if ([...removed, ...added].some((line) => line.length > LONGEST_LINE)) return undefined
  const found: Substitution[] =
    removed.length === added.length
      ? removed.map((line, index) => inLine(line, added[index] ?? ''))
      : [[removed.join(''), added.join('')]]
  const [from, to] = found[0] ?? ['', '']
  const isOne = found.every((other) => other[0] === from && other[1] === to)
  // A bracket or an operator means something else in each place.
  return isOne && from.length + to.length <= MOST_CHARACTERS && /[a-z\x80-\xff]/i.test(from + to)
    ? [from, to]
    : undefined
}
