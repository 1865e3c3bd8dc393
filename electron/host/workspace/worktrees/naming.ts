import { findMentions, labelOf, splitAtMentions } from '#shared/attachments.ts'
import { shorten } from '#shared/words.ts'

/** A title goes into branches, commits and pull requests, where `#file:` means nothing. */
function withPlainMentions(text: string): string {
  const plain = (mention: string) =>
    findMentions(mention, () => false)
      .map(labelOf)
      .join()
      .replace(/^#(instructions:)?/, '')
  return splitAtMentions(text)
    .map((piece, position) => (position % 2 ? plain(piece) : piece))
    .join('')
}

const COURTESY =
  /^(?:(?:hi|hey|hello|ok|okay|so|please|kindly|(?:can|could|would|will) you|(?:i|we)(?: need| want|['’]d like| would like)(?: you)? to|we should|help me(?: to)?|let['’]s|go ahead and)[,!]? )+(?=\S)/i
/** Where a reason or a second task begins. */
const NEXT_CLAUSE = /(?<=.{16})(?:[,;:] | [–—-] | \(| (?:because|so that|since|and then|and also|which) )/
const SHORT_TITLE = 48

function withoutCourtesy(sentence: string): string {
  const rest = sentence.replace(COURTESY, '')
  return rest === sentence
    ? sentence
    : rest.replace(/^\p{Ll}(?=\p{Ll}*\s)/u, (first) => first.toUpperCase()).replace(/(,? please)?\??$/, '')
}

export function titleFor(task: string): string {
  const firstLine = withPlainMentions(task.trim().split('\n', 1)[0] ?? '')
  const sentence = firstLine.split(/(?<=\S{3}[.!?])\s+(?=\p{Lu})/u, 1)[0] ?? ''
  const plain = withoutCourtesy(sentence.replace(/[\s\p{Cc}]+/gu, ' ').replace(/^#+ |\.? ?$/g, ''))
  const [clause = ''] = plain.length > SHORT_TITLE ? plain.split(NEXT_CLAUSE, 1) : [plain]
  return shorten(clause, 72) || 'Untitled task'
}

const MOST_WORDS = 5
const FILLER = new Set(
  'a an the to of in on for with at by from into and or is are was be it its that this these our my we i why how what when look see figure out'.split(
    ' ',
  ),
)

/** Words that are safe in a ref and a path. Where they are too many, those that say least go first. */
export function slugOf(text: string, otherwise: string): string {
  const all = text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  const words = all.length > MOST_WORDS ? all.filter((word) => !FILLER.has(word)) : all
  return (
    shorten(words.slice(0, MOST_WORDS).join(' '), 40).replace('…', '').trim().replaceAll(' ', '-') ||
    otherwise
  )
}

/**
 * The pattern filled in, and numbered if a tag or a branch in `taken` has that name or a branch nests under it.
 * Git cannot have both `a` and `a/b`, so a slash that follows a branch's name becomes a hyphen.
 */
export function branchFor(
  pattern: string,
  values: Record<'name' | 'user' | 'date' | 'id', string>,
  taken: string[],
  tags: string[] = [],
): string {
  const used = taken.map((branch) => branch.toLowerCase())
  const wanted = pattern
    .replace(/\{(\w+)\}/g, (_, key: keyof typeof values) => values[key])
    .split('/')
    .reduce((start, part) => `${start}${used.includes(start.toLowerCase()) ? '-' : '/'}${part}`)
  const isFree = (name: string) =>
    !tags.includes(name) && !used.some((other) => `${other}/`.startsWith(`${name.toLowerCase()}/`))
  let branch = wanted
  for (let suffix = 2; !isFree(branch); suffix++) branch = `${wanted}-${suffix}`
  return branch
}
