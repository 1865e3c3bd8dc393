// Rebases what a session has pushed onto what its parent has pushed. Nothing new leaves the machine.

import { CoppiceError } from '#shared/problem.ts'
import { referenceOf } from '#shared/pull-request.ts'
import type { Session } from '#shared/session.ts'
import { remoteBranchOf } from '#shared/workspace.ts'
import { isAncestor, resolveCommit, treeOf } from '../../base/git/refs.ts'
import { pinCommits } from '../../workspace/checkpoints/pins.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'
import { listCommits } from '../branch-commits.ts'
import { fetchRemoteBranch } from '../fetch.ts'
import { commitMerge } from '../merge-commit.ts'
import { mergeTrees } from '../merge-trees.ts'
import type { ForgeContext } from '../others-commits.ts'
import type { PullRequests } from '../pull-requests.ts'
import { foreignCommit, pushBranch } from '../push.ts'
import { replay } from '../replay.ts'
import { findRoute } from '../route.ts'
import { confirmPushes } from '../unconfirmed-pushes.ts'
import { parentOf } from './parents.ts'

/** The parent's commit on the forge that the session's open pull request should be on, and is not. */
export async function pushedBaseOf(context: ForgeContext, session: Session): Promise<string | undefined> {
  const { pullRequest, pullRequestStatus, pushedCommit, unstacked, repositoryId } = session.workspace
  const parent = parentOf(context, session)?.workspace
  const tip = parent && pullRequest?.base === remoteBranchOf(parent) ? parent.pushedCommit : unstacked?.commit
  if (!pullRequest || !pushedCommit || !tip || (pullRequestStatus?.state ?? 'open') !== 'open')
    return undefined
  const git = checkoutGit(context.repositories.get(repositoryId))
  return (await isAncestor(git, tip, pushedCommit)) ? undefined : tip
}

/** A conflict leaves it as it is. The forge then shows that, as the session's own rebase does. */
export async function rebasePushed(
  context: ForgeContext & { pullRequests: PullRequests },
  workspace: Workspace,
  tip: string,
): Promise<void> {
  const { log, forges } = context
  const { sessionId: id, store, worktree } = workspace
  const git = checkoutGit(worktree.repository)
  const route = await findRoute(forges, git, log.get(id).workspace)
  const { credential } = await forges.signIn(route.target, git)
  const access = { checkout: worktree.repository.path, remote: route.push, credential }
  const branch = remoteBranchOf(log.get(id).workspace)
  await confirmPushes(context, workspace, access, branch)
  // This also retargets it.
  const { workspace: state } = await context.pullRequests.refresh(id)
  const { pullRequest, pullRequestStatus, pushedCommit: previous, pushedTree: tree, files } = state
  if (!pullRequest || !previous || !tree || !files || pullRequestStatus?.state !== 'open') return
  if (pullRequestStatus.others)
    throw new CoppiceError(
      'unreviewed-commits',
      'Someone else has pushed to its pull request. Bring that in first.',
    )
  // A parent that was merged only here has commits that the forge must not get this way.
  const there = await fetchRemoteBranch({ ...access, remote: route.target }, pullRequest.base)
  if (!(await isAncestor(git, tip, there)) || (await isAncestor(git, tip, previous))) return

  const recorded = log.eventsOfType(id, 'branch.pushed').flatMap(({ onto }) => onto ?? [])
  // An earlier base that has been rewritten may have been collected since.
  const known = await Promise.all([files.baseCommit, ...recorded].map((one) => resolveCommit(git, one)))
  const bases = known.flatMap((one) => one ?? [])
  const { text: fork } = await git(['merge-base', previous, ...bases], { okCodes: [1] })
  if (!fork) return
  const [base = '', ours = '', theirs = ''] = await Promise.all(
    [fork, previous, tip].map((one) => treeOf(git, one)),
  )
  const merged = await mergeTrees(store, { base, ours, theirs })
  if (merged.conflicts[0]) return
  const range = [previous, ...[tip, ...bases].map((one) => `^${one}`)]
  const own = await listCommits(git, ['--no-merges', ...range])
  const replayed = (await foreignCommit(git, range)) ? undefined : (await replay(workspace, own, tip)).tip
  // Someone else's commit is never rewritten, and a replay misses what a merge has resolved.
  const message = `Merge branch '${pullRequest.base}' into ${branch}\n`
  const commit =
    replayed && (await treeOf(git, replayed)) === merged.tree
      ? replayed
      : await commitMerge(workspace, { base, ours, theirs, parents: [previous, tip], message })
  await pinCommits(worktree.git, id, [commit])
  await pushBranch(context, workspace, {
    ...{ ...access, branch, commit, tree, previous, onto: tip, isRebase: true },
    ...{ baseCommit: files.baseCommit, acceptedOnly: state.pushedAccepted },
  })
  log.append(id, { type: 'turn.steered', text: `Rebased ${referenceOf(pullRequest)} on ${pullRequest.base}` })
}
