// Brings the raw index up to date with the disk. `git add` is avoided on purpose: it runs programs that a
// repository nested in the worktree configures.

import { accessSync, constants } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { setImmediate as nextTick } from 'node:timers/promises'
import type { UncoveredPath } from '#shared/review.ts'
import { ancestorsOf, type BytePath, joinNul, onDisk, splitNul } from '../../base/git/byte-path.ts'
import type { Git } from '../../base/git/run.ts'
import { parseRawDiff, SUBMODULE_MODE } from '../../base/git/trees.ts'
import { lstatIfThere } from '../../base/lstat-if-there.ts'
import { findRespelled, isSpeltSo } from './respelled.ts'
import { rawReader, type WorkspaceTools, writeTree } from './workspace.ts'

const MANY_FILES = 200

export interface Uncovered extends UncoveredPath {
  /** A folder ends in a slash. */
  path: BytePath
}

export interface ScanOptions {
  head: string
  /** Whether what is tracked may have changed without any file changing. */
  headMoved: boolean
  maxUntrackedBytes: number
}

export async function indexCommit(workspace: WorkspaceTools, commit: string): Promise<void> {
  const git = rawReader(workspace)
  // A spare's index already knows most of the files, and this keeps what it knows.
  await git(['read-tree', '--reset', commit])
  // Files that match their blob stay borrowed; the scan stores those that checkout converted.
  await git(['update-index', '-q', '--ignore-submodules', '--refresh'], { okCodes: [1] })
}

export async function scanFirstTime(
  workspace: WorkspaceTools,
  commit: string,
  isIndexed: boolean,
): Promise<string> {
  if (!isIndexed) await indexCommit(workspace, commit)
  await scan(workspace, { head: commit, headMoved: false, maxUntrackedBytes: Number.POSITIVE_INFINITY })
  return writeTree(workspace.raw)
}

/** `skipped` are the paths, other than ignored ones, that the index could not take. */
export async function scan(
  workspace: WorkspaceTools,
  options: ScanOptions,
): Promise<{ skipped: Uncovered[]; hasMoved: boolean }> {
  const git = rawReader(workspace)
  const [touched, untracked, respelled] = await Promise.all([
    diffFiles(workspace),
    list(git, '--others', ...workspace.excludes),
    findRespelled(workspace),
  ])
  const oldNames = new Set(respelled.map(({ from }) => from))
  const edited = touched.filter(({ path }) => !oldNames.has(path))
  const gone = [...edited.filter(({ after }) => !after).map(({ path }) => path), ...oldNames]
  const present = [
    ...edited.filter(({ after }) => after).map(({ path }) => path),
    ...untracked,
    ...respelled.map(({ to }) => to),
  ]
  if (options.headMoved || [...gone, ...present].some((path) => /(^|\/)\.gitignore$/.test(path))) {
    const { newlyIgnored, newlyTracked } = await reconcileIgnored(workspace, options.head)
    const candidates = new Set([...present, ...newlyTracked]).difference(new Set(newlyIgnored))
    return stage(workspace, [...candidates], [...gone, ...newlyIgnored], options)
  }
  return stage(workspace, present, gone, options)
}

async function diffFiles(workspace: WorkspaceTools) {
  const [{ stdout }] = await Promise.all([
    rawReader(workspace)(['diff-files', '-z', '--raw', '--ignore-submodules=all']),
    workspace.hardLinks.recheck(),
  ])
  return parseRawDiff(stdout)
}

const aged = new WeakSet<WorkspaceTools>()

/** The index's files that are no longer as it has them. It lists no folder. */
export async function findRewritten(workspace: WorkspaceTools): Promise<BytePath[]> {
  // Git reads again every file that is as new as its index, until it next writes that.
  if (!aged.has(workspace) && !workspace.hardLinks.isJustOpened) {
    await rawReader(workspace)(['update-index', '--force-write-index'])
    aged.add(workspace)
  }
  return (await diffFiles(workspace)).map(({ path }) => path)
}

/** The index covers what HEAD tracks plus what is not ignored. Both can change while a file stays the same. */
async function reconcileIgnored(workspace: WorkspaceTools, head: string) {
  const git = rawReader(workspace)
  const [ignored, { stdout }] = await Promise.all([
    list(git, '--cached', '--ignored', ...workspace.excludes),
    git(['diff-index', '--cached', '-z', '--raw', head]),
  ])
  const fromHead = parseRawDiff(stdout)
  const notInHead = new Set(fromHead.filter(({ before }) => !before).map(({ path }) => path))
  const notInIndex = fromHead
    .filter(({ before, after }) => !after && before?.mode !== SUBMODULE_MODE)
    .map(({ path }) => path)
  const reachable = await Promise.all(
    notInIndex.map(
      async (path) =>
        (await hasRealAncestors(workspace.worktree.path, path)) && isSpeltSo(workspace.worktree.path, path),
    ),
  )
  return {
    newlyIgnored: ignored.filter((path) => notInHead.has(path)),
    newlyTracked: notInIndex.filter((_, index) => reachable[index]),
  }
}

export async function hasRealAncestors(root: string, path: BytePath): Promise<boolean> {
  const stats = await Promise.all(
    ancestorsOf(path).map((folder) => lstat(onDisk(root, folder)).catch(() => undefined)),
  )
  return stats.every((folder) => folder?.isDirectory())
}

async function stage(
  workspace: WorkspaceTools,
  candidates: BytePath[],
  gone: BytePath[],
  options: ScanOptions,
) {
  const kinds: ReturnType<typeof classify>[] = []
  for (const path of candidates) {
    kinds.push(classify(workspace, path, options))
    if (kinds.length % MANY_FILES === 0) await nextTick()
  }
  const tracked = kinds.includes('oversized') ? await trackedPaths(workspace, options.head) : new Set()
  const [added, removed, uncovered]: [BytePath[], BytePath[], Uncovered[]] = [[], [...gone], []]
  candidates.forEach((path, index) => {
    const kind = kinds[index] ?? 'absent'
    if (kind === 'file' || (kind === 'oversized' && tracked.has(path))) added.push(path)
    else if (kind === 'absent') removed.push(path)
    else uncovered.push({ path, reason: kind })
    if (kind === 'oversized' && !tracked.has(path)) removed.push(path)
  })
  // Git writes whatever it takes for large into one pack, which is far quicker than a file for each.
  const inBulk =
    added.length > MANY_FILES ? ['-c', 'core.bigFileThreshold=0', '-c', 'pack.compression=1'] : []
  await updateIndex((args, more) => workspace.raw([...inBulk, ...args], more), added, removed)
  return { skipped: uncovered, hasMoved: added.length + removed.length > 0 }
}

export async function updateIndex(git: Git, added: BytePath[], removed: BytePath[]): Promise<void> {
  const update = (paths: BytePath[], ...flags: string[]) =>
    paths.length > 0 && git(['update-index', ...flags, '-z', '--stdin'], { input: joinNul(paths) })
  await update(removed, '--force-remove')
  await update(added, '--add', '--remove', '--replace')
}

function classify(
  { worktree, hardLinks }: WorkspaceTools,
  path: BytePath,
  { maxUntrackedBytes }: ScanOptions,
) {
  if (path.endsWith('/')) return 'repository'
  const file = onDisk(worktree.path, path)
  const stats = lstatIfThere(file)
  if (stats?.isSymbolicLink()) return 'file'
  if (!stats?.isFile()) return 'absent'
  hardLinks.note(file, stats)
  if (stats.size > maxUntrackedBytes) return 'oversized'
  try {
    accessSync(file, constants.R_OK)
    return 'file'
  } catch {
    return 'unreadable'
  }
}

async function trackedPaths({ store }: WorkspaceTools, head: string): Promise<Set<BytePath>> {
  return new Set(splitNul((await store.git(['ls-tree', '-r', '-z', '--name-only', head])).stdout))
}

async function list(git: Git, ...flags: string[]): Promise<BytePath[]> {
  return splitNul((await git(['ls-files', '-z', ...flags])).stdout)
}
