import { treeOf } from '../base/git/refs.ts'
import { copyObjects } from '../base/git/trees.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { createCommit } from './commit.ts'
import { mergeYielding } from './merge-trees.ts'

interface MergeCommit {
  /** Each is a commit or a tree. */
  base: string
  ours: string
  theirs: string
  parents: string[]
  message: string
}

/** No marker is ever committed: a file that conflicts is as `theirs` has it. */
export async function commitMerge(
  workspace: Workspace,
  { parents, message, ...sides }: MergeCommit,
): Promise<string> {
  const { store, worktree } = workspace
  const [base = '', ours = '', theirs = ''] = await Promise.all(
    [sides.base, sides.ours, sides.theirs].map((side) => treeOf(store.git, side)),
  )
  const tree = await mergeYielding(workspace, { base, ours, theirs })
  await copyObjects(store.git, worktree.git, tree, theirs)
  return createCommit(worktree.repository, { tree, parents, message })
}
