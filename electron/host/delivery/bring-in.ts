import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../base/git/byte-path.ts'
import { isAncestor, treeOf } from '../base/git/refs.ts'
import { diffTrees } from '../base/git/trees.ts'
import type { Records } from '../workspace/checkpoints/checkpoints.ts'
import { requireUninterrupted } from '../workspace/checkpoints/interruption.ts'
import { withoutLeftOutChanges } from '../workspace/checkpoints/left-out.ts'
import { moveBranch } from '../workspace/checkpoints/move-branch.ts'
import { transact } from '../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { planWrites, writeFiles } from '../workspace/checkpoints/write-files.ts'
import type { Step } from '../workspace/checkpoints/writers.ts'
import { readReview } from '../workspace/review/state.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { commitMerge } from './merge-commit.ts'
import { mergeTrees } from './merge-trees.ts'

interface OutsideWork {
  /** The commit whose files the worktree and the other side last had in common. */
  from: string
  commit: string
  tree: string
  step: Step
}

/** Makes work from elsewhere a step in the worktree. What the user has changed meanwhile stays. Returns the files that conflict. */
export async function bringIn(
  records: Records,
  workspace: Workspace,
  { from, commit, tree, step }: OutsideWork,
): Promise<string[]> {
  const { store, sessionId } = workspace
  const { git } = store
  await requireUninterrupted(workspace)
  return transact(records, workspace, async (transaction) => {
    const { canonicalTree, head, uncovered } = await transaction.read()
    const merged = await mergeTrees(store, {
      base: await treeOf(git, from),
      ours: canonicalTree,
      theirs: tree,
    })
    const { changes, kept } = await planWrites(
      workspace,
      await diffTrees(store.git, canonicalTree, merged.tree),
      uncovered,
    )
    if (kept[0])
      throw new CoppiceError(
        'file-in-the-way',
        `The work was not brought in: ${displayPath(kept[0].path)} is in the way, and no checkpoint holds it. Move it, then retry.`,
      )
    const to = await joined(workspace, head, commit)
    const writes = await withoutLeftOutChanges(workspace, changes, { tree: merged.tree, commit: to })
    await transaction.write(step, async () => {
      await writeFiles(workspace, writes, 'canonical')
      if (to !== head) await moveBranch(workspace, { from: head, to, why: 'bring in' })
    })
    await readReview(transaction)
    const conflicts = merged.conflicts.map(displayPath)
    if (conflicts[0])
      records.log.append(sessionId, {
        type: 'turn.steered',
        text: `The changes met this session's in ${listed(conflicts)}. Both are there, between conflict markers`,
      })
    return conflicts
  })
}

/** The branch may have moved meanwhile. */
async function joined(workspace: Workspace, head: string, commit: string): Promise<string> {
  const git = checkoutGit(workspace.worktree.repository)
  if (await isAncestor(git, head, commit)) return commit
  if (await isAncestor(git, commit, head)) return head
  const { branch } = workspace.worktree
  const message = `Merge commit '${commit.slice(0, 7)}' into ${branch}\n`
  const fork = (await git(['merge-base', head, commit])).text
  return commitMerge(workspace, { base: fork, ours: head, theirs: commit, parents: [commit, head], message })
}
