// A branch of the session's name may be on the remote already: a teammate's, or one from long ago.

import { isAncestor, resolveCommit, treeOf } from '../base/git/refs.ts'
import { clashes, renameBeside } from '../sessions/lifecycle/branch-names.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { listRemoteBranches } from './fetch.ts'
import type { Access } from './git-login.ts'
import type { DeliveryContext } from './readiness.ts'
import { childrenOf } from './stacks/parents.ts'

/** Renames the session's branch if its first push would meet someone else's. */
export async function makeWayForFirstPush(
  context: DeliveryContext,
  workspace: Workspace,
  access: Access,
): Promise<void> {
  const { log } = context
  const { id, workspace: state } = log.get(workspace.sessionId)
  const { branch, pushedCommit, pullRequest, files } = state
  if (pushedCommit || pullRequest || !files) return
  // If the remote cannot be asked, the push says why.
  const there = await listRemoteBranches(access).catch(() => new Map<string, string>())
  if (![...there.keys()].some((name) => clashes(name, branch))) return
  const git = checkoutGit(workspace.worktree.repository)
  const commit = there.has(branch) && (await resolveCommit(git, there.get(branch) ?? ''))
  if (commit && (await isAncestor(git, commit, files.head))) {
    // The user has pushed this very branch by hand, with commits of its own or before it had any.
    if (!(await isAncestor(git, commit, files.baseCommit)))
      return void log.append(id, { type: 'branch.pushed', commit, tree: await treeOf(git, commit) })
    const tracking = `refs/remotes/${access.remote.name}/${branch}`
    const flags = ['--walk-reflogs', '--no-show-signature', '-1', '--format=%H %gs', '--ignore-missing']
    if ((await git(['log', ...flags, tracking, '--'])).text === `${commit} update by push`) return
  }
  const children = childrenOf(context, log.get(id))
  const { branch: baseRef } = (await renameBeside(context, workspace, [...there.keys()])).workspace
  log.append(id, {
    type: 'turn.steered',
    text: `${access.remote.name} has a branch in the way of ${branch}, so this one is now ${baseRef}`,
  })
  for (const child of children) log.append(child.id, { type: 'base.changed', baseRef })
}
