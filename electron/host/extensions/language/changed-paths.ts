import { displayPath } from '../../base/git/byte-path.ts'
import { diffTrees } from '../../base/git/trees.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'

/** The files that the session had added or changed at its last checkpoint. */
export async function changedPaths(log: SessionLog, workspace: Workspace): Promise<string[]> {
  const { baseTree, canonicalTree } = filesOf(log, workspace)
  const changes = await diffTrees(workspace.store.git, baseTree, canonicalTree)
  return changes.flatMap(({ path, after }) => (after ? displayPath(path) : []))
}
