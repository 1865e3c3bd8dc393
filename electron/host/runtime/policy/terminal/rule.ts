import { basename, normalize } from 'node:path/posix'
import { showInvisible, spell } from '#shared/permission-wording.ts'
import type { SettingSource } from '#shared/settings.ts'
import { shorten } from '#shared/words.ts'
import { patternIn, type TerminalRuleValue } from '../../../base/settings/permission-schema.ts'
import { isLiteral, type Word } from '../shell/syntax.ts'

/** An approving rule matches what surely fits it. An asking rule matches whatever may. */
export interface TerminalRule {
  name: string
  source: SettingSource
  approve: boolean
  matchesCommand?(words: Word[]): boolean
  matchesLine?(line: string): boolean
}

export const textsOf = (words: Word[]) => words.map(({ text }) => text)

/** For a reason that the user reads. */
export const quote = (text: string) =>
  `\`${shorten(showInvisible(text).replace(/\s+/g, ' ').replaceAll('`', "'"), 80)}\``

export function compileRule(
  name: string,
  value: NonNullable<TerminalRuleValue>,
  source: SettingSource,
): TerminalRule {
  const { approve, matchCommandLine } = typeof value === 'boolean' ? { approve: value } : value
  const rule = { name, source, approve }
  const regex = patternIn(name)
  if (regex === 'unusable') return rule
  if (!regex) {
    const keyWords = (name.match(/("[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
      word.replace(/(["'])(.*?)\1/g, '$2'),
    )
    if (keyWords.length === 0) return rule
    const matchesCommand = (words: Word[]) =>
      approve ? startsWith(words, keyWords) : mayStartWith(words, keyWords)
    if (!matchCommandLine) return { ...rule, matchesCommand }
    const matchesLine = (line: string) => line.startsWith(name) && /^(\s|$)/.test(line.slice(name.length))
    return { ...rule, matchesLine, matchesCommand: approve ? undefined : matchesCommand }
  }
  const matchesLine = matchCommandLine ? (line: string) => regex.test(line) : undefined
  if (!approve) return { ...rule, matchesLine, matchesCommand: (words) => mayMatch(words, regex) }
  return matchesLine
    ? { ...rule, matchesLine }
    : { ...rule, matchesCommand: (words) => regex.test(spelled(words)) }
}

/** A word with a space in it keeps its quotes, so that it cannot pass for two. */
const spelled = (words: Word[]) =>
  textsOf(words)
    .map((text) => (/\s|^$/.test(text) ? spell([text]) : text))
    .join(' ')

function sameProgram(program: string, key: string): boolean {
  const wanted = key.replaceAll('\\', '/')
  if (!wanted.includes('/')) return program === wanted
  const [path, folder] = [normalize(program), normalize(wanted)]
  return program.includes('/') && (folder.endsWith('/') ? path.startsWith(folder) : path === folder)
}

function startsWith(words: Word[], key: string[]): boolean {
  return key.every((wanted, index) => {
    const word = words[index]
    if (!word || word.kind === 'unknown') return false
    return index === 0 ? sameProgram(word.text, wanted) : word.text === wanted
  })
}

/** Options may come between the key's words, as in `git -C here push`. */
function mayStartWith([program, ...args]: Word[], [first = '', ...rest]: string[]): boolean {
  if (!program || !(sameProgram(program.text, first) || basename(program.text) === first)) return false
  let matched = 0
  for (const [index, { text, kind }] of args.entries()) {
    const wanted = rest[matched]
    if (wanted === undefined || kind === 'unknown' || (kind === 'paths' && !wanted.startsWith('-')))
      return true
    if (text === wanted) matched++
    else if (![wanted, text, args[index - 1]?.text].some((word) => word?.startsWith('-'))) return false
  }
  return matched === rest.length
}

function mayMatch(words: Word[], regex: RegExp): boolean {
  const [program = '', ...args] = textsOf(words)
  if ([program, basename(program)].some((name) => regex.test([name, ...args].join(' ')))) return true
  if (isLiteral(words)) return false
  // An expansion could supply anything, unless the pattern is about other programs.
  const [, names] =
    /^(?:\^|\\b)?(?:\((?:\?:)?(?=[\w|-]+\)))?(\w[\w|-]*)\)?(?: |\\[sb])/.exec(regex.source) ?? []
  const alternates = regex.source.replace(/\\.|\([^()]*\)/g, '').includes('|')
  const programs = names?.toLowerCase().split('|')
  return (
    !programs || alternates || textsOf(words).some((text) => programs.includes(basename(text).toLowerCase()))
  )
}
