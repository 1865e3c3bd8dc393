import type { Files } from '#shared/checkpoint.ts'
import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { requireUninterrupted } from '../checkpoints/interruption.ts'
import { requireAtRest } from '../checkpoints/preconditions.ts'
import { settle } from '../checkpoints/record.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import { displayPath } from '../git/byte-path.ts'
import { diffTrees } from '../git/trees.ts'
import { readReview } from '../review/state.ts'
import type { RepositoryTable } from '../store/repository-table.ts'
import { requireTrust } from '../worktrees/repositories.ts'
import type { CommitContext } from './git-hooks.ts'
import { findMarkers, mergeTrees } from './merge-trees.ts'

export interface DeliveryContext extends CommitContext {
  repositories: RepositoryTable
  workspaces: Workspaces
}

export interface Deliverable {
  workspace: Workspace
  files: Files
  /** What would be delivered. */
  tree: string
}

export function currentFiles(context: DeliveryContext, workspace: Workspace): Promise<Files> {
  return workspace.exclusive(
    async () => (await readReview(context, workspace, await settle(context, workspace))).files,
  )
}

/** A session that is at rest, with its files recorded. */
export async function openAtRest(context: DeliveryContext, id: string): Promise<Omit<Deliverable, 'tree'>> {
  const session = context.log.get(id)
  requireAtRest(session)
  requireTrust(context.repositories.get(session.repositoryId))
  const workspace = await context.workspaces.open(session.id)
  await requireUninterrupted(workspace)
  return { workspace, files: await currentFiles(context, workspace) }
}

export async function openDeliverable(
  context: DeliveryContext,
  id: string,
  acceptedOnly = false,
): Promise<Deliverable> {
  const { workspace, files } = await openAtRest(context, id)
  const tree = acceptedOnly ? files.acceptedTree : files.canonicalTree
  const { merged, restoredSinceMerge } = context.log.get(id)
  if (acceptedOnly && merged?.baseTree === files.baseTree && !restoredSinceMerge) {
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
  const marked = await findMarkers(workspace.store, files.baseTree, tree)
  if (marked.length === 0) return { workspace, files, tree }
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
