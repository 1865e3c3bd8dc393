// Moves a session onto its parent's newer commit. The parent may have been rewritten or squashed, so git's own
// merge base would bring back what it has dropped.

import type { Session } from '#shared/session.ts'
import { isAncestor, resolveCommit, treeOf } from '../../base/git/refs.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import { commitToStackOn, STACK_MESSAGE } from '../../workspace/checkpoints/stack-commit.ts'
import type { Transaction } from '../../workspace/checkpoints/transaction.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import type { Branch } from '../base-branch.ts'
import type { Commit } from '../branch-commits.ts'
import { findOwners, listCommits } from '../branch-commits.ts'
import { commitMerge } from '../merge-commit.ts'
import type { Intake } from '../merge-in.ts'
import { mergeYielding } from '../merge-trees.ts'
import type { ForgeContext } from '../others-commits.ts'
import { replay } from '../replay.ts'
import { parentOf } from './parents.ts'

export interface StackBase extends Branch {
  /** Its parent has been deleted. That one's uncommitted work is now its own, to review and to deliver. */
  inherits?: true
}

/** The commit of its parent's, or of its parent's merge, that a session should be on and is not. */
export async function stackBaseOf(context: ForgeContext, session: Session): Promise<StackBase | undefined> {
  const { baseRef: name, unstacked, files, repositoryId, onParentsFiles } = session.workspace
  if (!files) return undefined
  const git = checkoutGit(context.repositories.get(repositoryId))
  const parent = parentOf(context, session)
  const below = parent?.status === 'archived' ? undefined : parent?.workspace.files
  // The session in between may have been merged on the forge into a branch that has yet to get that here.
  if (parent && below && (!unstacked || (await isAncestor(git, unstacked.commit, below.head)))) {
    if (parent.workspace.changes?.conflicted) return undefined
    const tip = onParentsFiles
      ? await commitToStackOn(await context.workspaces.trees(parent.id), git, below)
      : below.head
    return tip === files.baseCommit ? undefined : { name, tip }
  }
  if (onParentsFiles && !parent && !unstacked) {
    const [base] = await listCommits(git, ['-1', files.baseCommit])
    const tip = base?.message === STACK_MESSAGE && base.parents[0]
    return tip ? { name, tip, inherits: true } : undefined
  }
  const tip = unstacked && (await resolveCommit(git, unstacked.commit))
  return tip && !(await isAncestor(git, tip, files.baseCommit)) ? { name, tip } : undefined
}

export async function byRebasing(transaction: Transaction, branch: StackBase): Promise<Intake> {
  const { log, workspace } = transaction
  const { name, tip } = branch
  const { store, worktree, sessionId } = workspace
  const { git } = store
  await transaction.read()
  const files = filesOf(log, workspace)
  const { baseCommit, baseTree } = files
  const ofFiles = branch.inherits ? await treeOf(git, tip) : baseTree

  async function commitFor(head: string): Promise<string> {
    if (await isAncestor(git, head, baseCommit)) return tip
    const pushes = log.eventsOfType(sessionId, 'branch.pushed').map(({ commit }) => commit)
    const owners = await findOwners(log, workspace, files, 'agent')
    const commitsBeyond = (...ends: string[]) =>
      listCommits(git, [
        '--no-merges',
        '--ignore-missing',
        head,
        ...[baseCommit, tip, ...ends].map((one) => `^${one}`),
      ])
    // A commit that is made again is no longer known as the user's.
    const hasUsers = (commits: Commit[]) => commits.some(({ id }) => owners.get(id) === 'user')
    const [ours = '', theirs = ''] = await Promise.all([head, tip].map((one) => treeOf(git, one)))
    const tree = await mergeYielding(workspace, { base: ofFiles, ours, theirs })
    const fits = async (commit: string) => commit !== head && (await treeOf(git, commit)) === tree
    // Its pull request has just been rebased.
    const pushed = pushes.at(-1)
    if (
      pushed &&
      (await isAncestor(git, tip, pushed)) &&
      (await fits(pushed)) &&
      !hasUsers(await commitsBeyond(...pushes))
    )
      return pushed
    const own = await commitsBeyond()
    const replayed = hasUsers(own) ? undefined : (await replay(workspace, own, tip)).tip
    if (replayed && (await fits(replayed))) return replayed
    const message = `Merge branch '${name}' into ${worktree.branch}\n`
    return commitMerge(workspace, { base: ofFiles, ours: head, theirs: tip, parents: [head, tip], message })
  }

  return { ...branch, ofFiles, ofAccepted: baseTree, commitFor, isRebase: true }
}
