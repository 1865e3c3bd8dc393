// Sessions start from, collide with and land on local branches, which a merge on the forge leaves behind.

import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { KnownRepository } from '../base/store/repository-table.ts'
import { checkoutGit, requireTrust } from '../workspace/worktrees/repositories.ts'
import { lagOf, withUpstream } from '../workspace/worktrees/upstream.ts'
import { advanceBranch, type Branch } from './base-branch.ts'
import { fetchRemoteBranch } from './fetch.ts'
import type { Forges } from './forges/sign-in.ts'
import type { Access } from './git-login.ts'
import { findRoute } from './route.ts'

/** Where a session's pull request is to be merged, as the forge has it now. */
export async function fetchForgeBase(
  forges: Forges,
  repository: KnownRepository,
  session: Session,
  base: string,
  remoteName?: string,
): Promise<Branch> {
  const { target } = await findRoute(forges, checkoutGit(repository), session.workspace, remoteName)
  return fetchForgeBranch(forges, repository, target, base)
}

export async function fetchForgeBranch(
  forges: Forges,
  repository: KnownRepository,
  remote: Access['remote'],
  branch: string,
): Promise<Branch> {
  const { credential } = await forges.signIn(remote, checkoutGit(repository))
  const name = `${remote.name}/${branch}`
  const access = { checkout: repository.path, remote, credential }
  return { name, tip: await fetchRemoteBranch(access, branch) }
}

export async function fastForward(
  repository: KnownRepository,
  branch: string,
  sessions: Session[],
): Promise<void> {
  requireTrust(repository)
  const git = checkoutGit(repository)
  // Read first: were the branch to gain a commit after the count, moving it from this tip would be refused.
  const pair = await withUpstream(git, branch)
  const lag = await lagOf(git, branch)
  if (!pair || !lag) return
  if (lag.ahead > 0)
    throw new CoppiceError(
      'branch-diverged',
      `Nothing was changed: ${branch} has commits that ${lag.upstream} lacks. Pull it with git.`,
    )
  await advanceBranch(repository, { name: branch, tip: pair.tip }, pair.upstreamTip, sessions)
}
