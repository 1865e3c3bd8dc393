import { basename } from 'node:path'
import { type BytePath, displayPath } from '../../base/git/byte-path.ts'

export interface FinishedCommand {
  text: string
  durationMs: number
  /** What an agent program's own edit tools have named in the same step. */
  edited?: string[]
}

/** A save that lands inside a shorter command is too unlikely to put all of that command's work in doubt. */
const LONG_ENOUGH_TO_SAVE_MS = 2000
/** More files than this, each written within a moment of the last, are a formatter's or a generator's work. */
const MOST_SAVED_BY_HAND = 10
const MOMENT_MS = 250

const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs
const REDIRECTED = new RegExp(`>\\s*(?:${QUOTED.source}|[^\\s'"\`<>|;&()\\\\])+`, 'gs')
const SEPARATORS = /[\s'"`<>|;&()=/,]+/
const WRITING = new RegExp(
  `(?:^|[|;&(\\n])\\s*(?:(?:rm|mv|touch|tee)\\s|sed\\s+-\\w*i)(?:${QUOTED.source}|[^|;&\\n])*`,
  'gs',
)
const CHECKING_OUT =
  /\bgit\s[^|;&\n]*\b(rebase|merge|pull|stash|checkout|switch|restore|reset|revert|cherry-pick|apply|am)\b/

const unquoted = (text: string) =>
  text.replace(QUOTED, (part) => {
    if (part.startsWith('\\')) return part.slice(1)
    return part.startsWith("'") ? part.slice(1, -1) : part.slice(1, -1).replace(/\\(["\\$`])/g, '$1')
  })

export interface ChangedFile {
  path: BytePath
  writtenAt: number
  /** It was there before and still is, as a file that is open in an editor. */
  isModified: boolean
}

/** No system tells an ordinary user which process wrote a file. These are the ones that a person may have. */
export async function doubtfulPaths(
  { text, durationMs, edited = [] }: FinishedCommand,
  changed: ChangedFile[],
  editedByHand: () => Promise<Set<BytePath>>,
): Promise<BytePath[]> {
  // To name a file is not to write it: the user may well be editing the test that runs.
  const parts = [...text.matchAll(REDIRECTED), ...text.matchAll(WRITING)].map(([all]) => unquoted(all))
  const writing = [...parts, ...edited].join(' ')
  const words = new Set(writing.split(SEPARATORS))
  const isWritten = (name: string) => (SEPARATORS.test(name) ? writing.includes(name) : words.has(name))
  const nameOf = ({ path }: ChangedFile) => basename(displayPath(path))
  const others = changed.filter((file) => !isWritten(nameOf(file))).sort((a, b) => a.writtenAt - b.writtenAt)
  const bursts: ChangedFile[][] = []
  others.forEach((file, index) => {
    if (file.writtenAt - (others[index - 1]?.writtenAt ?? Number.NEGATIVE_INFINITY) > MOMENT_MS)
      bursts.push([])
    bursts.at(-1)?.push(file)
  })
  const few = bursts.filter(({ length }) => length <= MOST_SAVED_BY_HAND).flat()
  if (durationMs >= LONG_ENOUGH_TO_SAVE_MS) return few.map(({ path }) => path)
  if (!text || CHECKING_OUT.test(text)) return []
  // What looks most like a save: one file that the command never mentions, or one that the user is working on.
  const modified = few.filter(({ isModified }) => isModified)
  const inHand = modified[0] ? await editedByHand() : undefined
  return modified
    .filter(
      (file) =>
        inHand?.has(file.path) ||
        (others.length === 1 && ![text, unquoted(text)].some((one) => one.includes(nameOf(file)))),
    )
    .map(({ path }) => path)
}
