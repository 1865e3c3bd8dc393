import { existsSync } from 'node:fs'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { tipsOfBase } from '../checkpoints/base.ts'
import { carryChanges } from '../checkpoints/carry.ts'
import { allCheckpoints, filesOf, uncoveredBy } from '../checkpoints/checkpoints.ts'
import { findInterruption } from '../checkpoints/interruption.ts'
import { removePins } from '../checkpoints/pins.ts'
import { pruneStore } from '../checkpoints/prune.ts'
import { settle } from '../checkpoints/record.ts'
import { hasPrivateRefs } from '../execution/private-git.ts'
import { checkoutOf, isAncestor, resolveCommit, treeOf } from '../git/refs.ts'
import type { Git } from '../git/run.ts'
import type { GrantTable } from '../store/grant-table.ts'
import type { PreferenceTable } from '../store/preference-table.ts'
import { keptFolderOf } from '../worktrees/kept-files.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { checkoutGit, gitAt } from '../worktrees/repositories.ts'
import { shelve } from './archive.ts'
import type { StartContext } from './start.ts'

export interface DeleteContext extends StartContext {
  preferences: PreferenceTable
  grants: GrantTable
}

/** Judged by content, so work that was squashed or rebased into the base branch counts as merged. */
export async function hasUnmergedWork(context: StartContext, idOrPrefix: string): Promise<boolean> {
  const { log, settings, workspaces } = context
  const session = log.get(idOrPrefix)
  const { id, baseRef, branch } = session
  if (!session.files) return false
  // What cannot be looked at may be anything.
  if (workspaces.check(session) && existsSync(session.worktree)) return true
  const repository = context.repositories.get(session.repositoryId)
  if (!existsSync(repository.path)) return true
  const trees = await workspaces.trees(id)
  const workspace = session.gitDir && existsSync(session.worktree) ? await workspaces.open(id) : undefined
  if ((workspace && (await findInterruption(workspace))) || (await hasPrivateRefs(trees.folders, branch)))
    return true
  return trees.exclusive(async () => {
    const uncovered = workspace
      ? (await settle(context, workspace)).uncovered
      : await uncoveredBy(trees, allCheckpoints(log, id).at(-1))
    if (uncovered.some(({ reason }) => reason !== 'ignored' && reason !== 'submodule')) return true

    const git = checkoutGit(repository)
    const { baseCommit, baseTree, canonicalTree } = filesOf(log, trees)
    const tips = [baseCommit, ...(await tipsOfBase(git, baseRef))]
    const tip = await resolveCommit(git, `refs/heads/${branch}`)
    for (const target of tips) {
      const onto = await treeOf(git, target)
      const isIn = async (to: string) =>
        (await carryChanges(trees, settings, { from: baseTree, to, onto })) === onto
      const commitsAreIn =
        !tip ||
        (await isAncestor(git, tip, target)) ||
        (target !== baseCommit && (await isIn(await treeOf(git, tip))))
      if (commitsAreIn && (await isIn(canonicalTree))) return false
    }
    return true
  })
}

export async function deleteSession(
  context: DeleteContext,
  idOrPrefix: string,
  force = false,
): Promise<void> {
  const { log, layout, workspaces } = context
  const session = log.get(idOrPrefix)
  const { id, repositoryId, branch, worktree } = session
  const repository = context.repositories.get(repositoryId)
  // The checkout may have been one of several worktrees, and be gone.
  const git = existsSync(repository.commonDir) ? gitAt(repository.commonDir) : undefined
  const requireMerged = async () => {
    if (force || !(await hasUnmergedWork(context, id))) return
    throw new CoppiceError(
      'unmerged-work',
      `This session has work that ${session.baseRef} does not, and deleting it cannot be undone. Archive it instead, or delete with --force.`,
    )
  }
  if (git) await requireNotCheckedOut(git, session)
  // Asked first too, so that a refusal does not stop the agent.
  await requireMerged()
  await context.scheduler.whileStopped(id, async () => {
    await requireMerged()
    const { store, exclusive } = await workspaces.trees(id)
    await exclusive(async () => {
      // If the host is killed from here on, an archived session is left, to be deleted again.
      await shelve(context, id, [])
      if (git && (await resolveCommit(git, `refs/heads/${branch}`))) await git(['branch', '-D', branch])
      for (const folder of [keptFolderOf(worktree), layout.session(id).root]) await removeFolder(folder)
      context.preferences.forgetSession(id)
      context.grants.forget(id)
      log.remove(id)
      workspaces.forget(id)
      if (git) await removePins(git, id)
    })
    await workspaces.gateOf(repositoryId).alone(() =>
      pruneStore(
        log,
        layout,
        store,
        log.list().filter((other) => other.repositoryId === repositoryId),
      ),
    )
  })
}

async function requireNotCheckedOut(git: Git, { branch, worktree }: Session): Promise<void> {
  const folder = await checkoutOf(git, branch)
  if (!folder || folder === worktree) return
  throw new CoppiceError(
    'branch-in-use',
    `${branch} is checked out at ${folder}. Switch that checkout to another branch, then try again.`,
  )
}
