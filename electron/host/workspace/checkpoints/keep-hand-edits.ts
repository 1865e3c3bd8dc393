import type { Checkpoint } from '#shared/checkpoint.ts'
import { diffTrees } from '../../base/git/trees.ts'
import { carryChanges } from './carry.ts'
import { allCheckpoints, filesOf } from './checkpoints.ts'
import type { Transaction } from './transaction.ts'
import { editTree } from './workspace.ts'
/**
 * In the user's checkout, going back takes only the agent's changes. This is `target` with whatever the user has,
 * or may have, changed since. The branch and its base stay as they are.
 */
export async function withHandEdits(
  { log, settings, workspace }: Transaction,
  target: Checkpoint,
): Promise<Checkpoint> {
  const all = allCheckpoints(log, workspace.sessionId)
  let { rawTree, acceptedTree } = target.files
  for (const { change, files } of all.slice(all.findIndex(({ id }) => id === target.id) + 1)) {
    if (!change) continue
    const carry = (from: string, to: string, onto: string) =>
      carryChanges(workspace, settings, { from, to, onto })
    if (change.by === 'user')
      acceptedTree = await carry(change.canonicalTree, change.ownTree ?? files.canonicalTree, acceptedTree)
    if (change.by === 'user' || change.by === 'unknown')
      rawTree = await carry(change.rawTree, files.rawTree, rawTree)
    else if (change.doubtful) {
      const doubtful = (await diffTrees(workspace.store.git, change.rawTree, files.rawTree)).filter(
        ({ path }) => change.doubtful?.includes(path),
      )
      rawTree = await carry(change.rawTree, await editTree(workspace, change.rawTree, doubtful), rawTree)
    }
  }
  return { ...target, files: { ...filesOf(log, workspace), rawTree, acceptedTree } }
}
