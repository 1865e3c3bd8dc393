// Commits that someone else has pushed to a session's pull request.

import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { remoteBranchOf } from '#shared/workspace.ts'
import { treeOf } from '../base/git/refs.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import type { BlockedReports } from '../sessions/approvals/blocked.ts'
import type { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { bringIn } from './bring-in.ts'
import type { Forges } from './forges/sign-in.ts'
import { openWorkspace } from './readiness.ts'
import { findRoute } from './route.ts'
import { fetchForgeBranch } from './upstream.ts'

export interface ForgeContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  blocked: BlockedReports
  forges: Forges
}

async function fetchHead({ forges, repositories }: ForgeContext, session: Session) {
  const repository = repositories.get(session.workspace.repositoryId)
  const git = checkoutGit(repository)
  const { push } = await findRoute(forges, git, session.workspace)
  const { tip } = await fetchForgeBranch(forges, repository, push, remoteBranchOf(session.workspace))
  return { git, head: tip }
}

/** Each as its id, author and subject. */
export async function findOthers(context: ForgeContext, session: Session, head: string): Promise<string[]> {
  const { pushedCommit, pullRequestStatus: known, files } = session.workspace
  if (!pushedCommit || head === pushedCommit) return []
  const unfetched = `${head.slice(0, 7)}, which could not be fetched`
  if (known?.head === head && known.others && known.others[0] !== unfetched) return known.others
  try {
    const { git } = await fetchHead(context, session)
    const range = [head, `^${pushedCommit}`, `^${files?.baseCommit ?? pushedCommit}`]
    const { text } = await git(['rev-list', '--no-commit-header', '--format=%h %an: %s', ...range, '--'])
    return text.split('\n').filter(Boolean)
  } catch {
    return [unfetched]
  }
}

/** Their changes become pending work in the worktree. Returns the files that conflict. */
export async function bringInOthers(context: ForgeContext, id: string): Promise<string[]> {
  const { log } = context
  const workspace = await openWorkspace(context, id)
  const session = log.get(id)
  const { pushedCommit, pullRequest, pushedAccepted: acceptedOnly } = session.workspace
  if (!pullRequest || !pushedCommit)
    throw new CoppiceError('no-pull-request', 'This session has no pull request yet.')
  const { git, head: commit } = await fetchHead(context, session)
  if (commit === pushedCommit)
    throw new CoppiceError('no-changes', `Nobody else has pushed to #${pullRequest.number}.`)
  const tree = await treeOf(git, commit)
  const step = { by: 'other', label: `Brought in the commits on #${pullRequest.number}` } as const
  const conflicts = await bringIn(context, workspace, { from: pushedCommit, commit, tree, step })
  const text =
    "Someone else's commits on the pull request have been brought in. Read a file again before you change it."
  log.append(
    session.id,
    { type: 'branch.pushed', commit, tree, acceptedOnly },
    { type: 'agent.noted', note: { key: 'updated', text } },
  )
  return conflicts
}
