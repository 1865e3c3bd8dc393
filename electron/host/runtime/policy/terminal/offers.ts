import type { Permit } from '#shared/permissions.ts'
import { isLiteral, type Word } from '../shell/syntax.ts'
import { isWrapper } from '../shell/wrappers.ts'
import { defaultTerminalRules } from './defaults.ts'
import { type TerminalRule, textsOf } from './rule.ts'

/** The grants that would approve the commands that are still `open`, narrowest first. */
export function offersFor(
  open: { words: Word[]; against?: TerminalRule }[],
  line: string,
  outside: boolean,
): Permit[][] {
  const permit = (words: Word[], exact: boolean): Permit => ({
    kind: 'command',
    words: textsOf(words),
    exact,
    outside,
  })
  const distinct = (permits: Permit[]) => [
    ...new Map(permits.map((one) => [JSON.stringify(one), one])).values(),
  ]
  const narrow = open.every(({ words }) => isLiteral(words))
    ? distinct(open.map(({ words }) => permit(words, true)))
    : [{ kind: 'line' as const, line, outside }]
  // With any arguments, a program that reads files would read any file, and a wrapper would run anything.
  const widened = open.find(
    ({ words, against }) =>
      !against &&
      words[0]?.kind === 'literal' &&
      !isWrapper(words[0].text) &&
      !defaultTerminalRules.some((rule) => rule.matchesCommand?.(words)),
  )
  if (!widened || !open.every((one) => one === widened || isLiteral(one.words))) return [narrow]
  return [
    narrow,
    distinct(
      open.map((one) => (one === widened ? permit(leadingWords(one.words), false) : permit(one.words, true))),
    ),
  ]
}

/** The program with up to two subcommands, as in `npm run build`. */
function leadingWords(words: Word[]): Word[] {
  const end = words.findIndex(
    ({ text, kind }, index) => index > 0 && (kind !== 'literal' || !/^[a-z][\w:-]*$/i.test(text)),
  )
  return words.slice(0, Math.min(3, end === -1 ? words.length : end))
}
