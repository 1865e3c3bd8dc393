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

export function titleFor(task: string): string {
  const firstLine = withPlainMentions(task.trim().split('\n', 1)[0] ?? '')
  const sentence = firstLine.split(/(?<=\S{3}[.!?])\s+(?=\p{Lu})/u, 1)[0] ?? ''
  return shorten(sentence.replace(/[\s\p{Cc}]+/gu, ' ').replace(/^#+ |\.? ?$/g, ''), 72) || 'Untitled task'
}

/** Words that are safe in a ref and a path. */
export function slugOf(text: string, otherwise: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  return shorten(words.slice(0, 6).join(' '), 40).replace('…', '').trim().replaceAll(' ', '-') || otherwise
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
