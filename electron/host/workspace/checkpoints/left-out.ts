import { existsSync } from 'node:fs'
import { mkdtemp, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type BytePath, onDisk, splitNul } from '../../base/git/byte-path.ts'
import { withEnvironment } from '../../base/git/run.ts'
import {
  diffTrees,
  type Entry,
  listEntries,
  SUBMODULE_MODE,
  sameEntry,
  type TreeChange,
} from '../../base/git/trees.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { flagsOf, patternsOf, sparseSettings } from '../worktrees/sparse.ts'
import { editTree, type Workspace, type WorkspaceTools, withScratchIndex } from './workspace.ts'

// A sparse checkout leaves files out, which is not the same as deleting them.

/** Those of `paths` that the worktree's patterns exclude. Git is asked by checking out empty files under those names. */
async function findExcluded(workspace: WorkspaceTools, paths: BytePath[]): Promise<Set<BytePath>> {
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
  return new Set(listed.flatMap((entry) => (entry.startsWith('S ') ? (entry.slice(2) as BytePath) : [])))
}

/** Those of `paths` that are not on disk because of the worktree's patterns. */
export async function findLeftOut(workspace: WorkspaceTools, paths: BytePath[]): Promise<Set<BytePath>> {
  const excluded = [...(await findExcluded(workspace, paths))]
  return new Set(excluded.filter((path) => !existsSync(onDisk(workspace.worktree.path, path))))
}

/** `changes` lead to `tree`. A file that is left out follows the branch, so it need not be written if `commit` has it so. */
export async function withoutLeftOutChanges(
  workspace: WorkspaceTools,
  changes: TreeChange[],
  { tree, commit }: { tree: string; commit: string },
): Promise<TreeChange[]> {
  const leftOut = await findLeftOut(
    workspace,
    changes.map(({ path }) => path),
  )
  if (leftOut.size === 0) return changes
  for (const { path } of await diffTrees(workspace.store.git, commit, tree)) leftOut.delete(path)
  return changes.filter(({ path }) => !leftOut.has(path))
}

/** The base's files that the patterns have taken in, and left out, since the session began. */
export async function findRescoped(
  workspace: Workspace,
): Promise<{ widened: Entry[]; narrowed: Set<BytePath> }> {
  const { worktree, folders, store, origin } = workspace
  const [patterns, first] = [patternsOf(worktree), join(folders.state, 'first-sparse-patterns')]
  if (!existsSync(first)) await writeFile(first, patterns ?? '', 'latin1')
  if ((patterns ?? '') === (await readFile(first, 'latin1'))) return { widened: [], narrowed: new Set() }
  const entries = (await listEntries(store.git, origin.baseTree)).filter(
    ({ mode }) => mode !== SUBMODULE_MODE,
  )
  const had = new Set((await listEntries(store.git, origin.rawTree)).map(({ path }) => path))
  const excluded = await findExcluded(
    workspace,
    entries.map(({ path }) => path),
  )
  return {
    widened: entries.filter(({ path }) => !had.has(path) && !excluded.has(path)),
    narrowed: new Set([...excluded].filter((path) => had.has(path))),
  }
}

/** A checkpoint's raw tree, with the files that were left out then and must be on disk now. */
export async function withWidened(
  workspace: Workspace,
  then: Snapshotted,
  now: Snapshotted,
): Promise<string> {
  const { objects } = workspace.store
  const missing: TreeChange[] = []
  for (const { path } of (await findRescoped(workspace)).widened) {
    const wanted = await objects.find(then.canonicalTree, path)
    if (!wanted || (await objects.find(then.rawTree, path))) continue
    const isUnchanged = sameEntry(wanted, await objects.find(now.canonicalTree, path))
    missing.push({ path, after: (isUnchanged && (await objects.find(now.rawTree, path))) || wanted })
  }
  return editTree(workspace, then.rawTree, missing)
}

type Snapshotted = { rawTree: string; canonicalTree: string }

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
