// Lines as git counts them: one character per byte, each with its own ending.
import { diffLineLists, linesIn } from '#shared/line-diff.ts'

const BYTE_ORDER_MARK = '\xef\xbb\xbf'

export function splitLines(content: Buffer): string[] {
  return content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? []
}

/** A line that was last, and so may have no ending, gets one if others now follow it. */
export function joinLines(lines: string[]): Buffer {
  const ending = lines.find((line) => line.endsWith('\n'))?.endsWith('\r\n') ? '\r\n' : '\n'
  const ended = lines.map((line, index) =>
    index === lines.length - 1 || line.endsWith('\n') ? line : line + ending,
  )
  return Buffer.from(ended.join(''), 'latin1')
}

/** `wanted` as `original` would spell it: unchanged lines keep their bytes, and new ones end as their neighbours do. */
export function keepEndings(original: Buffer, wanted: Buffer, otherwise = '\n'): Buffer {
  const [old, fresh] = [splitLines(original), splitLines(wanted)]
  const plain = (line: string) => line.replace(/\r\n$/, '\n')
  const endingOf = (line?: string) => (line?.endsWith('\n') ? line.slice(plain(line).length - 1) : undefined)
  const pieces: string[][] = []
  let next = 0
  for (const { before, after } of diffLineLists(old.map(plain), fresh.map(plain))) {
    const start = before.start - 1
    const respelled = linesIn(fresh, after).map((line, offset) => {
      const near = start + Math.min(offset, before.count - 1)
      const ending = endingOf(old[near]) ?? endingOf(old[near - 1]) ?? endingOf(old[0]) ?? otherwise
      return plain(line).replace(/\n$/, ending)
    })
    pieces.push(old.slice(next, start), respelled)
    next = start + before.count
  }
  return Buffer.from([...pieces, old.slice(next)].flat().join(''), 'latin1')
}

/** Editors and models are not shown the mark, so what they send back lacks it. */
export function keepByteOrderMark(original: Buffer, wanted: Buffer): Buffer {
  const hasMark = (content: Buffer) => content.toString('latin1', 0, 3) === BYTE_ORDER_MARK
  return hasMark(original) && !hasMark(wanted) ? Buffer.concat([original.subarray(0, 3), wanted]) : wanted
}

/** As models and the editor see a file: with no byte order mark, and every line ending in LF. */
export const decodeText = (content: Buffer) => new TextDecoder().decode(content).replaceAll('\r\n', '\n')
