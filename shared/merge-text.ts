import { diffLineLists } from './line-diff.ts'
import { applyChanges, changesOf, mergeLines } from './merge-lines.ts'
import { CoppiceError } from './problem.ts'

export const betweenMarkers = (theirName: string) => (ours: string[], others: string[]) => [
  '<<<<<<< Your edit',
  ...ours,
  '=======',
  ...others,
  `>>>>>>> ${theirName}`,
]

/** Whether either end of a merge's markers is left. */
export const hasMergeMarkers = (text: string) =>
  /^(<{7} Your edit|>{7} (On disk|In another window))$/m.test(text)

/** A file that had markers before the edit may keep them. */
export const hasNewMarkers = (text: string, before: string) =>
  hasMergeMarkers(text) && !hasMergeMarkers(before)

export function requireNoNewMarkers(text: string, before: string, name: string): void {
  if (hasNewMarkers(text, before))
    throw new CoppiceError(
      'conflict-markers',
      `Nothing was saved: ${name} still has both versions between markers.`,
    )
}

/** Both sides' changes. Neighbouring lines do not conflict, and where the same lines differ, both stay between markers. */
export function mergeText(
  base: string,
  mine: string,
  theirs: string,
  keepBoth = betweenMarkers('On disk'),
): { text: string; conflicts: number } {
  const common = base.split('\n')
  const changesIn = (text: string) => {
    const lines = text.split('\n')
    return changesOf(lines, diffLineLists(common, lines))
  }
  let conflicts = 0
  const lines = mergeLines(common, changesIn(mine), changesIn(theirs), {
    resolve(stretch, own, other) {
      const [ours, others] = [applyChanges(stretch, own), applyChanges(stretch, other)]
      if (JSON.stringify(ours) === JSON.stringify(others)) return ours
      conflicts++
      return keepBoth(ours, others)
    },
  })
  return { text: lines.join('\n'), conflicts }
}
