// Brings a newer base into a session's files, its review and its branch.

import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../base/git/byte-path.ts'
import { isAncestor, treeOf } from '../base/git/refs.ts'
import { diffTrees } from '../base/git/trees.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import type { Scheduler } from '../sessions/turns/scheduler.ts'
import type { Records } from '../workspace/checkpoints/checkpoints.ts'
import { filesOf } from '../workspace/checkpoints/checkpoints.ts'
import { withoutLeftOutChanges } from '../workspace/checkpoints/left-out.ts'
import { moveBranch } from '../workspace/checkpoints/move-branch.ts'
import type { Transaction } from '../workspace/checkpoints/transaction.ts'
import { transact } from '../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { planWrites, writeFiles } from '../workspace/checkpoints/write-files.ts'
import { readReview } from '../workspace/review/state.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import type { Branch } from './base-branch.ts'
import { forkTreeOf } from './base-branch.ts'
import { commitMerge } from './merge-commit.ts'
import { mergeTrees, mergeYielding } from './merge-trees.ts'

/** How a base is brought in. */
export interface Intake extends Branch {
  /** The trees that the merge counts from: for the files, and for what has been accepted. */
  ofFiles: string
  ofAccepted: string
  /** The commit that the branch moves to from `head`. */
  commitFor(head: string): Promise<string>
  /** The session's changes count from `tip` afterwards, whatever git's history says. */
  isRebase?: boolean
}

/** By a merge, as for a base that only gains commits. */
export async function byMerging({ log, workspace }: Transaction, branch: Branch): Promise<Intake> {
  const { name, tip } = branch
  const git = checkoutGit(workspace.worktree.repository)
  // The branch may have started ahead of its base, as one made from a pull request does.
  const { baseCommit, baseTree } = filesOf(log, workspace)
  const shared = (await git(['merge-base', baseCommit, tip], { okCodes: [1] })).text
  const ofAccepted = shared ? await treeOf(git, shared) : baseTree
  const landed = await forkTreeOf(git, log.get(workspace.sessionId), tip)
  const ofFiles = landed === baseTree ? ofAccepted : landed
  const message = `Merge branch '${name}' into ${workspace.worktree.branch}\n`
  // No marker is ever committed: where they conflict, the commit has the base's version and the files have both.
  const commitFor = async (head: string) =>
    (await isAncestor(git, head, tip))
      ? tip
      : commitMerge(workspace, { base: ofFiles, ours: head, theirs: tip, parents: [head, tip], message })
  return { ...branch, ofFiles, ofAccepted, commitFor }
}

/** Resolves to the files that conflict. Unless the agent is to `resolve` those, they change nothing. */
export function takeIn(
  context: Records & { scheduler: Scheduler; execution: Execution },
  workspace: Workspace,
  intakeOf: (transaction: Transaction) => Promise<Intake>,
  resolve: boolean,
): Promise<string[]> {
  return context.scheduler.whileStopped(workspace.sessionId, () =>
    transact(context, workspace, async (transaction) => {
      const conflicts = await mergeIn(transaction, await intakeOf(transaction), resolve)
      await context.execution.resetGit(transaction)
      return conflicts
    }),
  )
}

async function mergeIn(transaction: Transaction, intake: Intake, resolve: boolean): Promise<string[]> {
  const { log, workspace } = transaction
  const { store, worktree } = workspace
  const { name, tip, ofFiles, ofAccepted } = intake
  const { canonicalTree, head, uncovered } = await transaction.read()
  const theirs = await treeOf(checkoutGit(worktree.repository), tip)
  const working = await mergeTrees(store, { base: ofFiles, ours: canonicalTree, theirs })
  const conflicts = working.conflicts.map(displayPath)
  if (conflicts.length > 0 && !resolve)
    throw new CoppiceError(
      'update-conflict',
      `Nothing was changed: ${name} conflicts with this session in ${listed(conflicts)}. The agent can resolve that.`,
    )
  const { changes, kept } = await planWrites(
    workspace,
    await diffTrees(store.git, canonicalTree, working.tree),
    uncovered,
  )
  if (kept[0])
    throw new CoppiceError(
      'file-in-the-way',
      `Nothing was changed: ${displayPath(kept[0].path)} is in the way, and no checkpoint holds it. Move it, then try again.`,
    )

  const to = await intake.commitFor(head)
  const writes = await withoutLeftOutChanges(workspace, changes, { tree: working.tree, commit: to })
  // An accepted file that conflicts is pending again, or accepting would have undone the base's change unseen.
  const acceptedTree = await mergeYielding(workspace, {
    base: ofAccepted,
    ours: filesOf(log, workspace).acceptedTree,
    theirs,
  })
  const base = intake.isRebase ? { baseCommit: tip, baseTree: theirs } : undefined
  await transaction.write({ by: 'script', label: `Updated from ${name}`, acceptedTree, base }, async () => {
    await writeFiles(workspace, writes, 'canonical')
    await moveBranch(workspace, { from: head, to, why: `update from ${name}` })
  })
  if (base && !conflicts[0]) await carryDelivered(transaction, { base: ofFiles, theirs }, canonicalTree)
  const note = {
    key: 'updated',
    text: `The worktree has been updated from ${name}. Read a file again before you change it.`,
  }
  log.append(
    workspace.sessionId,
    { type: 'base.merged', from: name, conflicts },
    { type: 'agent.noted', note },
  )
  await readReview(transaction)
  return conflicts
}

/** After a rebase, the new base is no change of the session's that its pull request or its merge lacks. */
async function carryDelivered(
  { log, workspace }: Transaction,
  move: { base: string; theirs: string },
  treeBefore: string,
): Promise<void> {
  const { sessionId: id } = workspace
  const { pushedCommit: commit, pushedTree, pushedAccepted: acceptedOnly } = log.get(id).workspace
  if (!commit || !pushedTree) return
  const tree = await mergeYielding(workspace, { ...move, ours: pushedTree })
  // The forge may have reported the merge meanwhile.
  const { merged, pullRequestStatus: status } = log.get(id).workspace
  log.append(
    id,
    { type: 'branch.pushed', commit, tree, acceptedOnly },
    { type: 'pull-request.polled', status },
  )
  if (merged?.tree === treeBefore)
    log.append(id, { type: 'session.merged', merged: { ...merged, tree, baseTree: move.theirs } })
}
