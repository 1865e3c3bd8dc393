import { basename } from 'node:path'
import { type BytePath, displayPath } from '../git/byte-path.ts'

export interface FinishedCommand {
  text: string
  durationMs: number
}

/** A save that lands inside a shorter command is too unlikely to put every command's work in doubt. */
const LONG_ENOUGH_TO_SAVE_MS = 2000
/** More files than this, each written within a moment of the last, are a formatter's or a generator's work. */
const MOST_SAVED_BY_HAND = 10
const MOMENT_MS = 250

const REDIRECTED = />\s*["']?([^\s'"`<>|;&()]+)/g
const WRITING = /(?:^|[|;&(\n])\s*(?:(?:rm|mv|touch|tee)\s|sed\s+-\w*i)[^|;&\n]*/g

/** No system tells an ordinary user which process wrote a file. These are the ones that a person may have. */
export function doubtfulPaths(
  { text, durationMs }: FinishedCommand,
  changed: BytePath[],
  writtenAt: (path: BytePath) => number,
): BytePath[] {
  if (durationMs < LONG_ENOUGH_TO_SAVE_MS) return []
  // To name a file is not to write it: the user may well be editing the test that runs.
  const writing = [...text.matchAll(REDIRECTED), ...text.matchAll(WRITING)].map(([all]) => all).join(' ')
  const words = new Set(writing.split(/[\s'"`<>|;&()=/]+/))
  const others = changed
    .filter((path) => !words.has(basename(displayPath(path))))
    .map((path) => ({ path, at: writtenAt(path) }))
    .sort((a, b) => a.at - b.at)
  const bursts: BytePath[][] = []
  others.forEach(({ path, at }, index) => {
    if (at - (others[index - 1]?.at ?? Number.NEGATIVE_INFINITY) > MOMENT_MS) bursts.push([])
    bursts.at(-1)?.push(path)
  })
  return bursts.filter(({ length }) => length <= MOST_SAVED_BY_HAND).flat()
}
