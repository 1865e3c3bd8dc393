const CHUNK_LINES = 40
const CHUNK_CHARACTERS = 2400

const COMMON = new Set(
  'a an and are as at be by can do does for from how i in is it me of on or that the this to was we what when where which who why with you'.split(
    ' ',
  ),
)

export interface Chunk {
  start: number
  end: number
  text: string
}

/** Once a chunk is half full, it ends before a line that begins something at the top level. */
export function chunksOf(text: string): Chunk[] {
  const chunks: Chunk[] = []
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/)
  for (const [index, whole] of lines.entries()) {
    const line = whole.slice(0, CHUNK_CHARACTERS)
    const last = chunks.at(-1)
    const most = /^\S/.test(line) && lines[index - 1] === '' ? CHUNK_LINES / 2 : CHUNK_LINES
    if (last && index + 1 - last.start < most && last.text.length + line.length < CHUNK_CHARACTERS)
      Object.assign(last, { end: index + 1, text: `${last.text}\n${line}` })
    else chunks.push({ start: index + 1, end: index + 1, text: line })
  }
  return chunks.filter((chunk) => chunk.text.trim())
}

/** `retryDelay` gives itself and both of its parts. Scripts that have no spaces give each character. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ')
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) => {
    const parts = word.split(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u)
    return (parts.length > 1 ? [word, ...parts] : parts).map((part) => part.toLowerCase())
  })
}

export const searchWords = (query: string) =>
  [...new Set(wordsOf(query))].filter((word) => !COMMON.has(word)).slice(0, 64)
