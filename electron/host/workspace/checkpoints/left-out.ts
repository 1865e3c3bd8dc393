import { existsSync } from 'node:fs'
import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { type BytePath, onDisk, splitNul } from '../../base/git/byte-path.ts'
import { withEnvironment } from '../../base/git/run.ts'
import { listEntries } from '../../base/git/trees.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { flagsOf, sparseSettings } from '../worktrees/sparse.ts'
import { editTree, type WorkspaceTools, withScratchIndex } from './workspace.ts'
// A sparse checkout leaves files out, which is not the same as deleting them.

/** Those of `paths` that are not on disk because of the worktree's patterns. Git is asked by checking out empty files under those names. */
export async function findLeftOut(workspace: WorkspaceTools, paths: BytePath[]): Promise<Set<BytePath>> {
  const { worktree, folders, store } = workspace
  const settings = paths[0] && (await sparseSettings(worktree))
  if (!settings) return new Set()
  const empty = await mkdtemp(join(folders.state, 'sparse-'))
  const oid = store.objects.write('blob', Buffer.alloc(0))
  const stubs = paths.map((path) => ({ path, after: { path, mode: '100644', oid } }))
  const tree = await editTree(workspace, store.objects.write('tree', Buffer.alloc(0)), stubs)
  const listed = await withScratchIndex(workspace, async (bind) => {
    const git = bind(withEnvironment(workspace.converting, { GIT_WORK_TREE: empty }))
    await git([...flagsOf(settings), '-c', 'index.sparse=false', 'read-tree', '--reset', '-u', tree])
    return splitNul((await git(['ls-files', '-t', '-z'])).stdout)
  }).finally(() => removeFolder(empty))
  const skipped = listed.flatMap((entry) => (entry.startsWith('S ') ? (entry.slice(2) as BytePath) : []))
  return new Set(skipped.filter((path) => !existsSync(onDisk(worktree.path, path))))
}

export async function withoutLeftOut(workspace: WorkspaceTools, tree: string): Promise<string> {
  if (!(await sparseSettings(workspace.worktree))) return tree
  const missing = (await listEntries(workspace.store.git, tree)).filter(
    ({ path }) => !existsSync(onDisk(workspace.worktree.path, path)),
  )
  const leftOut = await findLeftOut(
    workspace,
    missing.map(({ path }) => path),
  )
  return editTree(
    workspace,
    tree,
    missing.flatMap((before) => (leftOut.has(before.path) ? { path: before.path, before } : [])),
  )
}
