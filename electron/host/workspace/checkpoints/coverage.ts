// A file can enter or leave a snapshot without being written, when an ignore rule changes.
import { lstat } from 'node:fs/promises'
import { type BytePath, onDisk } from '../../base/git/byte-path.ts'
import { diffTrees, reversed, type TreeChange } from '../../base/git/trees.ts'
import { editTree, type Workspace } from './workspace.ts'

export async function findCoverageChanges(
  { worktree, writers }: Workspace,
  changes: TreeChange[],
  headMoved: boolean,
): Promise<{ revealed: BytePath[]; hidden: BytePath[] }> {
  const rulesChanged = headMoved || changes.some(({ path }) => /(^|\/)\.gitignore$/.test(path))
  const found = { revealed: [] as BytePath[], hidden: [] as BytePath[] }
  for (const { path, before, after } of changes) {
    if (after && (before || !rulesChanged)) continue
    const stats = await lstat(onDisk(worktree.path, path)).catch(() => undefined)
    if (!stats || stats.isDirectory()) continue
    if (!after) found.hidden.push(path)
    else if (stats.ctimeMs < writers.stepBeganAt) found.revealed.push(path)
  }
  return found
}

/** An accepted new file that is still on disk has left the review. It has not been deleted. */
export async function withoutHidden(
  workspace: Workspace,
  baseTree: string,
  acceptedTree: string,
  hidden: BytePath[],
): Promise<string> {
  const paths = new Set(hidden)
  const added = (await diffTrees(workspace.store.git, baseTree, acceptedTree)).filter(
    ({ path, before }) => !before && paths.has(path),
  )
  return editTree(workspace, acceptedTree, added.map(reversed))
}
