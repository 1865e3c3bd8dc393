import type { BytePath } from '../base/git/byte-path.ts'
import { treeOf } from '../base/git/refs.ts'
import { copyObjects } from '../base/git/trees.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import type { Commit } from './branch-commits.ts'
import { createCommit } from './commit.ts'
import { mergeTrees } from './merge-trees.ts'

/** Makes the commits again on top of `onto`, as far as the first that conflicts. One that adds nothing is dropped. */
export async function replay(
  { store, worktree }: Workspace,
  commits: Commit[],
  onto: string,
): Promise<{ tip: string; conflicts: BytePath[] }> {
  const git = checkoutGit(worktree.repository)
  let tip = onto
  for (const { id, parents, message, author } of commits) {
    const [base = '', ours = '', theirs = ''] = await Promise.all(
      [parents[0], tip, id].map((one = '') => treeOf(git, one)),
    )
    const { tree, conflicts } = await mergeTrees(store, { base, ours, theirs })
    if (conflicts[0]) return { tip, conflicts }
    if (tree === ours) continue
    await copyObjects(store.git, git, tree, ours)
    tip = await createCommit(worktree.repository, { tree, parents: [tip], message, author })
  }
  return { tip, conflicts: [] }
}
