// Which changes to whitespace cannot alter what a program does. In doubt, they can.
import type { HunkText } from '../../../base/git/patch.ts'

const DOUBLE_QUOTED = /"(?:[^"\\]|\\.)*"/
const SINGLE_QUOTED = /'(?:[^'\\]|\\.)*'/
const CHARACTER = /'(?:[^'\\]|\\.)'/
const TEMPLATE = /`(?:[^`\\$]|\\.|\$(?!\{)|\$\{[^{}`'"]*\})*`/

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'g')

/** `closed` finds the strings and comments that end on their line. */
const LANGUAGES = [
  { files: /\.([cm]?[jt]sx?|json|s?css)$/, closed: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED, TEMPLATE, /\/\/.*/) },
  { files: /\.(c|h|cc|cpp|hpp|cs|go|java|kt|rs|swift)$/, closed: anyOf(DOUBLE_QUOTED, CHARACTER, /\/\/.*/) },
  { files: /\.py$/, closed: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED, /#.*/), indents: true },
]

const languageOf = (path: string) => LANGUAGES.find(({ files }) => files.test(path))

const isBlank = (character?: string) => character === ' ' || character === '\t'

function withoutPadding(line: string, keepsIndent?: boolean): string {
  const ending = /\r?\n$/.exec(line.slice(-2))?.[0] ?? ''
  let [start, end] = [0, line.length - ending.length]
  while (isBlank(line[end - 1])) end--
  while (!keepsIndent && isBlank(line[start])) start++
  return start < end ? line.slice(start, end) + ending : ''
}

/** Whether it changes only blank lines, the ends of lines, and indentation that the language ignores. */
export function changesOnlyPadding(
  path: string,
  { removed, added }: Pick<HunkText, 'removed' | 'added'>,
): boolean {
  const language = languageOf(path)
  const bare = (lines: string[]) => lines.map((line) => withoutPadding(line, language?.indents)).join('')
  return language !== undefined && bare(removed) === bare(added)
}

const LONGEST_LINE = 2000

/** How many lines at the start of a file are surely outside any string that spans lines. */
export function linesOutsideStrings(path: string, lines: string[]): number {
  const closed = languageOf(path)?.closed
  if (!closed) return 0
  const first = lines.findIndex(
    (line) =>
      line.length > LONGEST_LINE ||
      /"""|'''|\b(u8|[uULbc])?[Rr]#*"|@\$?"|#"|\\\s*$/.test(line) ||
      /["`]/.test(line.replace(closed, '')),
  )
  return first === -1 ? lines.length : first
}
