import { type Changes, flagWords, type HunkGroup, nameGroup } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { indent, type Outcome, table } from './output.ts'

/** What scripts see of each group, by the path of each file that it has hunks in. */
function groupsByPath(groups: HunkGroup[]) {
  const parts = groups.flatMap(({ id, substitution, hunks }) =>
    [...Map.groupBy(hunks, ({ path }) => path)].map(([path, own]) => ({
      path,
      part: {
        id,
        kind: substitution ? 'substitution' : 'whitespace',
        ...substitution,
        hunks: own.map(({ number }) => number),
      },
    })),
  )
  return Map.groupBy(parts, ({ path }) => path)
}

export function describeChanges({ files, groups, inSubmodules }: Changes, reviewed = true): Outcome {
  const rows = files.map(({ status, path, oldPath, added, removed, pendingHunks, flags = [] }) => [
    status,
    oldPath ? `${oldPath} -> ${path}` : path,
    `+${added} -${removed}`,
    pendingHunks > 0 ? count(pendingHunks, 'pending hunk') : reviewed ? 'accepted' : '',
    [...new Set(flags.map(({ kind }) => flagWords[kind]))].join(', '),
  ])
  const nested = inSubmodules.map(({ patch: _patch, ...file }) => ({
    ...file,
    pendingHunks: 0,
    inSubmodule: true,
  }))
  for (const { status, path, added, removed } of nested)
    rows.push([status, path, `+${added} -${removed}`, 'in a submodule, so never delivered'])
  const grouped = groupsByPath(groups)
  const listed = files.map(({ revision: _revision, onlyRepeats: _onlyRepeats, ...file }) => ({
    ...file,
    groups: grouped.get(file.path)?.map(({ part }) => part),
  }))
  const repeated = table(groups.map((one) => [one.id, count(one.hunks.length, 'hunk'), nameGroup(one)]))
  const advice = repeated && `\n\nRepeated changes, to accept or reject with --group:\n${indent(repeated)}`
  return { json: [...listed, ...nested], text: (table(rows) || 'No changes.') + advice }
}
