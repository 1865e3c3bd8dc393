export const figure = (amount: number) => amount.toLocaleString('en-US')

export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? '' : 's'}`
}

export function megabytes(bytes: number): string {
  return `${Number((bytes / 1024 / 1024).toFixed(2))} MB`
}

/** Shortens at a word boundary where there is one, and never splits a character. */
export function shorten(text: string, limit: number): string {
  const characters = [...text.slice(0, limit * 2 + 1)]
  if (characters.length <= limit) return text
  const cut = characters.slice(0, limit).join('')
  const lastSpace = cut.lastIndexOf(' ')
  return `${lastSpace > limit / 2 ? cut.slice(0, lastSpace) : cut}…`
}

const conjunction = new Intl.ListFormat('en-GB')

/** Such as "a, b and 3 more". */
export function listed(names: string[], most = 5): string {
  const rest = names.length - most
  return conjunction.format(rest > 0 ? [...names.slice(0, most), `${rest} more`] : names)
}

export function size(bytes: number): string {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log2(bytes) / 10)))
  return `${Number((bytes / 1024 ** power).toFixed(power > 1 ? 1 : 0))} ${['', 'KB', 'MB', 'GB'][power]}`
}

/** The words as one line that a shell splits back into them. */
export function shellLine(words: string[]): string {
  return words
    .map((word) => (/^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ')
}

/** The local date as YYYY-MM-DD, which is how Swedish writes it. */
export function today(): string {
  const now = new Date()
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
}

export const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length

/** In lower case and without accents. Each character of composed text keeps its place. */
export const forSearch = (text: string) =>
  text
    .normalize()
    .replace(/[\u00c0-\u052f\u1e00-\u1fff]/g, (letter) => letter.normalize('NFD').charAt(0))
    .toLowerCase()

/** In any order and any case, with or without accents. */
export function hasEveryWord(text: string, search: string): boolean {
  const plain = forSearch(text)
  return forSearch(search)
    .split(/\s+/)
    .every((word) => plain.includes(word))
}
