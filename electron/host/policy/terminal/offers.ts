import { spell } from '#shared/permission-wording.ts'
import type { Permit } from '#shared/permissions.ts'
import { isLiteral, type Word } from '../shell/syntax.ts'
import { isWrapper } from '../shell/wrappers.ts'
import { type TerminalRule, textsOf } from './rule.ts'

/** The grants that would approve the commands that are still `open`, narrowest first. */
export function offersFor(
  open: { words: Word[]; against?: TerminalRule }[],
  line: string,
  outside: boolean,
): Permit[][] {
  const permits = (exact: boolean, pick: (words: Word[]) => Word[]): Permit[] => [
    ...new Map(
      open.map(({ words }) => [
        spell(textsOf(pick(words))),
        { kind: 'command' as const, words: textsOf(pick(words)), exact, outside },
      ]),
    ).values(),
  ]
  const narrow = open.every(({ words }) => isLiteral(words))
    ? permits(true, (words) => words)
    : [{ kind: 'line' as const, line, outside }]
  const widens = open.every(
    ({ words, against }) => !against && words[0]?.kind === 'literal' && !isWrapper(words[0].text),
  )
  return widens ? [narrow, permits(false, leadingWords)] : [narrow]
}

/** The program with up to two subcommands, as in `npm run build`. */
function leadingWords(words: Word[]): Word[] {
  const end = words.findIndex(
    ({ text, kind }, index) => index > 0 && (kind !== 'literal' || !/^[a-z][\w:-]*$/i.test(text)),
  )
  return words.slice(0, Math.min(3, end === -1 ? words.length : end))
}
