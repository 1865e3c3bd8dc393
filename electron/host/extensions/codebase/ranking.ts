// Orders passages by their files. Words alone favour prose, and above all a changelog, which speaks of everything.
import { isTestFile } from '../../workspace/review/analysis/test-flags.ts'
import { wordsOf } from './chunks.ts'

const HISTORY = /(^|\/)(change(s|log)|history|news|release.?notes)[^/]*$/i
const PROSE = /\.(mdx?|rst|txt|adoc)$/i

/** What a file's second passage counts for beside its first, in the file's score and in the list. */
const NEXT_PASSAGE = 0.3

function weightOf(path: string, words: string[]): number {
  const asksFor = (subject: RegExp) => words.some((word) => subject.test(word))
  if (HISTORY.test(path) && !/\.[jt]sx?$|\.(py|go|rs)$/.test(path))
    return asksFor(/^(changelog|changes|release)$/) ? 1 : 0.4
  if (PROSE.test(path)) return asksFor(/^(doc|readme|guide)/) ? 1.2 : 0.7
  return isTestFile(path) && !asksFor(/^(test|spec)/) ? 0.8 : 1
}

/** `passages` have their scores by words and meaning. Each file's best comes before most files' second. */
export function rank<Passage extends { path: string; score: number }>(
  passages: Passage[],
  words: string[],
): Passage[] {
  const stem = (word: string) => word.replace(/(ing|ed|es|s|e)$/, '')
  return [...Map.groupBy(passages, ({ path }) => path)]
    .flatMap(([path, own]) => {
      const sorted = own.toSorted((a, b) => b.score - a.score)
      const inPath = words.filter((word) => wordsOf(path).map(stem).includes(stem(word))).length
      const score =
        sorted.reduce((sum, one, index) => sum + one.score * NEXT_PASSAGE ** index, 0) *
        weightOf(path, words) *
        (1 + inPath / 4)
      return sorted.map((one, index) => ({ ...one, score: score * NEXT_PASSAGE ** index }))
    })
    .sort((a, b) => b.score - a.score)
}
