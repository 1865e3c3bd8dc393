import { basename } from 'node:path'
import { type BytePath, displayPath } from '../git/byte-path.ts'

export interface FinishedCommand {
  text: string
  durationMs: number
}

/** A save that lands inside a shorter command is too unlikely to put every command's work in doubt. */
const LONG_ENOUGH_TO_SAVE_MS = 2000
/** More than this is a formatter's or a generator's work, not a person's. */
const MOST_SAVED_BY_HAND = 10

/** No system tells an ordinary user which process wrote a file. These are the ones that a person may have. */
export function doubtfulPaths({ text, durationMs }: FinishedCommand, changed: BytePath[]): BytePath[] {
  if (durationMs < LONG_ENOUGH_TO_SAVE_MS) return []
  const words = new Set(text.split(/[\s'"`<>|;&()=/]+/))
  const unnamed = changed.filter((path) => !words.has(basename(displayPath(path))))
  return unnamed.length > MOST_SAVED_BY_HAND ? [] : unnamed
}
