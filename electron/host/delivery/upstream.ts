// Sessions start from, collide with and land on local branches, which a merge on the forge leaves behind.

import type { Lag } from '#shared/contract/repositories.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { readRef } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import type { KnownRepository } from '../base/store/repository-table.ts'
import { checkoutGit, requireTrust } from '../workspace/worktrees/repositories.ts'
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

/** The branch and the remote-tracking one that it follows, if both exist. */
async function withUpstream(git: Git, branch: string) {
  const ref = `refs/heads/${branch}`
  const { text } = await git(['for-each-ref', '--format=%(refname) %(objectname) %(upstream)', ref])
  const [name, tip = '', followed = ''] = text.split(' ')
  const upstreamTip = name === ref && followed.startsWith('refs/remotes/') && (await readRef(git, followed))
  return upstreamTip ? { tip, upstreamTip, upstream: followed.slice('refs/remotes/'.length) } : undefined
}

/** As of the last fetch. */
export async function lagOf(git: Git, branch: string): Promise<Lag | undefined> {
  const pair = await withUpstream(git, branch)
  if (!pair || pair.tip === pair.upstreamTip) return undefined
  const { text } = await git(['rev-list', '--left-right', '--count', `${pair.tip}...${pair.upstreamTip}`])
  const [ahead = 0, behind = 0] = text.split('\t').map(Number)
  return behind > 0 ? { branch, upstream: pair.upstream, ahead, behind } : undefined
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
