import { hash } from 'node:crypto'
import { CoppiceError } from '#shared/problem.ts'
import type { GroupMember, HunkGroup } from '#shared/review.ts'
import { analyse } from './analysis/analyse.ts'
import { decoded } from './analysis/edited-file.ts'
import type { ScopedFile } from './scope.ts'
import type { ReviewState } from './state.ts'

/** By the id of their group. */
async function repeatedHunks(
  { trees, settings, files: { acceptedTree, canonicalTree } }: ReviewState,
  files: ScopedFile[],
) {
  const { repeatable } = await analyse(trees.store, settings, acceptedTree, canonicalTree)
  const all = files.flatMap(({ summary: { path }, pending, offered }) => {
    const numbers = new Map(
      offered.map((hunk, index) => [hunk.kind === 'lines' && hunk.after.start, index + 1]),
    )
    return ((pending && repeatable.get(pending.path)) ?? []).flatMap((hunk) => {
      const number = numbers.get(hunk.after.start)
      return number ? { ...hunk, path, number } : []
    })
  })
  const repeated = [...Map.groupBy(all, ({ change }) => JSON.stringify(change))].filter(
    ([, hunks]) => hunks[1],
  )
  return new Map(repeated.map(([change, hunks]) => [hash('sha256', change).slice(0, 12), hunks]))
}

/** The largest comes first. */
export async function groupsAmong(state: ReviewState, files: ScopedFile[]): Promise<HunkGroup[]> {
  const groups = [...(await repeatedHunks(state, files))].map(([id, hunks]): HunkGroup => {
    const change = hunks[0]?.change
    return {
      id,
      substitution:
        typeof change === 'object' ? { from: decoded(change[0]), to: decoded(change[1]) } : undefined,
      hunks: hunks.map(({ path, number }) => ({ path, number })),
    }
  })
  return groups.sort((a, b) => b.hunks.length - a.hunks.length)
}

export async function membersOf(state: ReviewState, files: ScopedFile[], id: string): Promise<GroupMember[]> {
  const hunks = (await repeatedHunks(state, files)).get(id)
  if (!hunks)
    throw new CoppiceError(
      'group-not-found',
      `No pending hunks form the group ${id}. List the changes again.`,
    )
  return hunks.map(({ path, number, before, after, removed, added }) => ({
    ...{ path, number, before, after },
    removed: removed.map(decoded),
    added: added.map(decoded),
  }))
}
