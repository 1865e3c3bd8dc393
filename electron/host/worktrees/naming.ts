import { shorten } from '#shared/words.ts'

export const BRANCH_PREFIX = 'coppice/'

export function titleFor(task: string): string {
  const firstLine = task.trim().split('\n', 1)[0] ?? ''
  const sentence = firstLine.split(/(?<=\S{3}[.!?])\s+(?=\p{Lu})/u, 1)[0] ?? ''
  return shorten(sentence.replace(/[\s\p{Cc}]+/gu, ' ').replace(/^#+ |\.? ?$/g, ''), 72) || 'Untitled task'
}

/** A name that is safe in a ref and a path, and that no branch in `taken` has or nests under. */
export function nameFor(title: string, taken: string[]): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  const slug = shorten(words.slice(0, 6).join(' '), 40).replace('…', '').trim().replaceAll(' ', '-') || 'task'
  const used = new Set(taken.map((branch) => branch.toLowerCase().split('/', 2).join('/')))
  let name = slug
  for (let suffix = 2; used.has(BRANCH_PREFIX + name); suffix++) name = `${slug}-${suffix}`
  return name
}
