import type { Files } from '#shared/checkpoint.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../base/git/byte-path.ts'
import { findMarkers } from '../base/git/markers.ts'
import { diffTrees } from '../base/git/trees.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import type { BlockedReports } from '../sessions/approvals/blocked.ts'
import { requireUninterrupted } from '../workspace/checkpoints/interruption.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { requireTrust } from '../workspace/worktrees/repositories.ts'
import { mergeTrees } from './merge-trees.ts'

export interface DeliveryContext {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  blocked: BlockedReports
}

export function requireWorktree({ workspace: { checkout, onlyReads } }: Session): void {
  if (onlyReads) throw nothingToDeliver(false, 'deliver')
  if (checkout)
    throw new CoppiceError(
      'in-checkout',
      "This session's changes are in your checkout already. Commit them there, or fork the session to get a branch for a pull request.",
    )
}

export async function openWorkspace(context: DeliveryContext, id: string): Promise<Workspace> {
  const session = context.log.get(id)
  requireWorktree(session)
  requireTrust(context.repositories.get(session.workspace.repositoryId))
  const workspace = await context.workspaces.open(session.id)
  await requireUninterrupted(workspace)
  return workspace
}

export async function requireDeliverable(
  context: DeliveryContext,
  workspace: Workspace,
  files: Files,
  tree: string,
): Promise<void> {
  const { merged, restoredSinceMerge } = context.log.get(workspace.sessionId).workspace
  if (tree !== files.canonicalTree && merged?.baseTree === files.baseTree && !restoredSinceMerge) {
    const both = await mergeTrees(workspace.store, { base: files.baseTree, ours: tree, theirs: merged.tree })
    const lacking = (await diffTrees(workspace.store.git, tree, both.tree))
      .map(({ path }) => path)
      .filter((path) => !both.conflicts.includes(path))
    if (lacking.length > 0)
      throw new CoppiceError(
        'landed-unaccepted',
        `What this session has landed on ${merged.into} in ${listed(lacking.map(displayPath))} is not accepted, and would be taken back. Accept it, or deliver everything.`,
      )
  }
  const marked = await findMarkers(workspace.store.git, files.baseTree, tree)
  if (marked.length === 0) return
  throw new CoppiceError(
    'conflict-markers',
    `There are still conflict markers in ${listed(marked.map(displayPath))}. Resolve them, or ask the agent to, then try again.`,
  )
}

export const nothingToDeliver = (acceptedOnly: boolean | undefined, where: string) =>
  new CoppiceError(
    'no-changes',
    `This session has no ${acceptedOnly ? 'accepted ' : ''}changes, so there is nothing to ${where}.`,
  )
