import { lstat, readdir, rmdir, unlink } from 'node:fs/promises'
import { ancestorsOf, type BytePath, displayPath, onDisk } from '../../base/git/byte-path.ts'
import { isRegularFile, isSubmoduleChange, stageChanges, type TreeChange } from '../../base/git/trees.ts'
import { folded, ignoresCase } from '../../base/paths.ts'
import { insideFolderOf, withEntry } from '../worktrees/anchored.ts'
import type { Uncovered } from './scan.ts'
import { type FileTools, rawReader, withScratchIndex } from './workspace.ts'

export interface WritePlan {
  /** From the files as they are to the files as they should be, with no renames. */
  changes: TreeChange[]
  /** Changes that would destroy content that no checkpoint holds. */
  kept: TreeChange[]
}

export async function planWrites(
  workspace: FileTools,
  wanted: TreeChange[],
  uncovered: Uncovered[],
): Promise<WritePlan> {
  const root = workspace.worktree.path
  const guarded = new Set<string>(uncovered.map(({ path }) => path))
  const isGuarded = (path: BytePath) =>
    guarded.has(path) || ancestorsOf(path).some((folder) => guarded.has(`${folder}/`))
  const files = wanted.filter((change) => !isSubmoduleChange(change))
  const onThisDisk = ignoresCase(root)
    ? (path: BytePath) => folded(displayPath(path))
    : (path: BytePath) => path
  const deleted = new Set(
    files.filter(({ path, after }) => !after && !isGuarded(path)).map(({ path }) => onThisDisk(path)),
  )
  const isDeleted = (path: BytePath) => deleted.has(onThisDisk(path))
  const plan: WritePlan = { changes: [], kept: [] }
  for (const change of files) {
    const blocked = change.before ? isGuarded(change.path) : await isObstructed(root, change.path, isDeleted)
    plan[blocked ? 'kept' : 'changes'].push(change)
  }
  return plan
}

/** Whether something that is not about to be deleted stands where a new file, or one of its folders, goes. */
async function isObstructed(
  root: string,
  path: BytePath,
  isDeleted: (path: BytePath) => boolean,
): Promise<boolean> {
  for (const folder of ancestorsOf(path)) {
    const stats = await lstat(onDisk(root, folder)).catch(() => undefined)
    if (!stats?.isDirectory()) return stats !== undefined && !isDeleted(folder)
  }
  return holdsSurvivor(root, path, isDeleted)
}

async function holdsSurvivor(
  root: string,
  path: BytePath,
  isDeleted: (path: BytePath) => boolean,
): Promise<boolean> {
  const stats = await lstat(onDisk(root, path)).catch(() => undefined)
  if (!stats?.isDirectory()) return stats !== undefined && !isDeleted(path)
  for (const name of await readdir(onDisk(root, path), 'latin1')) {
    if (await holdsSurvivor(root, `${path}/${name}` as BytePath, isDeleted)) return true
  }
  return false
}

/** `form` says which kind of tree the new entries come from. Git converts canonical ones as a checkout would. */
export async function writeFiles(
  workspace: FileTools,
  changes: TreeChange[],
  form: 'raw' | 'canonical',
): Promise<void> {
  const root = workspace.worktree.path
  for (const { path, after } of changes) if (!after) await deleteFile(root, path)
  const written = changes.filter(({ after }) => after)
  if (written.length === 0) return
  const permissions = await Promise.all(written.map((change) => permissionsToKeep(root, change)))
  await withScratchIndex(workspace, async (bind) => {
    const git = bind(form === 'raw' ? rawReader(workspace) : workspace.converting)
    await stageChanges(git, written)
    await git(['checkout-index', '--all', '--force'])
  })
  for (const { path, mode } of permissions.flat()) await withEntry(root, path, (file) => file.chmod(mode))
}

/** Git knows only whether a file is executable, and would make a private one readable by all. */
async function permissionsToKeep(root: string, { path, before, after }: TreeChange) {
  if (!before || !after || !isRegularFile(before) || !isRegularFile(after)) return []
  const stats = await lstat(onDisk(root, path)).catch(() => undefined)
  if (!stats?.isFile()) return []
  const plain = stats.mode & 0o666
  const executable = after.mode === '100755' ? (plain & 0o444) >> 2 : 0
  return [{ path, mode: before.mode === after.mode ? stats.mode & 0o777 : plain | executable }]
}

async function deleteFile(root: string, path: BytePath): Promise<void> {
  await insideFolderOf(root, path, unlink)
  try {
    for (const folder of ancestorsOf(path).reverse()) await rmdir(onDisk(root, folder))
  } catch {
    // The folder still holds something, and so do those above it.
  }
}
