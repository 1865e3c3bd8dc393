import { diffLineLists } from './line-diff.ts'

interface Change {
  side: 'mine' | 'theirs'
  from: number
  to: number
  lines: string[]
}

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

/** Both sides' changes. Neighbouring lines do not conflict, and where the same lines differ, both stay between markers. */
export function mergeText(
  base: string,
  mine: string,
  theirs: string,
  keepBoth = betweenMarkers('On disk'),
): { text: string; conflicts: number } {
  const common = base.split('\n')
  const changes = [...changesIn(common, mine, 'mine'), ...changesIn(common, theirs, 'theirs')].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  )
  const pieces: string[][] = []
  let [done, conflicts] = [0, 0]
  for (const { from, to, members } of overlapping(changes)) {
    const [ours, others] = (['mine', 'theirs'] as const).map((side) => {
      const own = members.filter((change) => change.side === side)
      return own[0] && applied(common, own, from, to)
    })
    const clash = ours && others && JSON.stringify(ours) !== JSON.stringify(others)
    if (clash) conflicts++
    pieces.push(common.slice(done, from), clash ? keepBoth(ours, others) : (ours ?? others ?? []))
    done = to
  }
  return { text: [...pieces.flat(), ...common.slice(done)].join('\n'), conflicts }
}

function changesIn(common: string[], text: string, side: Change['side']): Change[] {
  const lines = text.split('\n')
  return diffLineLists(common, lines).map(({ before, after }) => ({
    side,
    from: before.start - 1,
    to: before.start - 1 + before.count,
    lines: lines.slice(after.start - 1, after.start - 1 + after.count),
  }))
}

function overlapping(changes: Change[]) {
  const groups: { from: number; to: number; members: Change[] }[] = []
  for (const change of changes) {
    const last = groups.at(-1)
    const isSameGap = last?.from === change.to
    if (last && (change.from < last.to || isSameGap)) {
      last.to = Math.max(last.to, change.to)
      last.members.push(change)
    } else groups.push({ from: change.from, to: change.to, members: [change] })
  }
  return groups
}

function applied(common: string[], changes: Change[], from: number, to: number): string[] {
  return [
    ...changes.flatMap((change, index) => [
      ...common.slice(changes[index - 1]?.to ?? from, change.from),
      ...change.lines,
    ]),
    ...common.slice(changes.at(-1)?.to, to),
  ]
}
