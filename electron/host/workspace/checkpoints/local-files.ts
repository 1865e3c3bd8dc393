// Files that are never delivered, and that people would miss: small ignored ones, and those in submodules and nested
// repositories. They have a tree of their own, so that nothing which reads the others can send them anywhere.

import { accessSync, constants, lstatSync, readdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { CheckpointChange } from '#shared/checkpoint.ts'
import { type BytePath, displayPath, onDisk, splitNul } from '../../base/git/byte-path.ts'
import { withEnvironment } from '../../base/git/run.ts'
import { isRemakeable } from '../worktrees/remakeable.ts'
import type { Records } from './checkpoints.ts'
import { updateIndex } from './scan.ts'
import type { Snapshot } from './snapshot.ts'
import { storeGit } from './store.ts'
import { localIndexOf, type Workspace, writeTree } from './workspace.ts'

const IGNORED = { bytes: 1024 * 1024, inFolder: 200, files: 2000 }
const MOST_NESTED_FILES = 20_000

/** The sizes and times that the files had when they were last saved. */
const saved = new WeakMap<Workspace, { all: string; ignored: string }>()

export async function saveLocalFiles(
  { log, settings }: Records,
  workspace: Workspace,
  snapshot: Snapshot,
  by: CheckpointChange['by'],
): Promise<void> {
  const root = workspace.worktree.path
  const ignored = await stampIgnored(root, snapshot)
  const folders = snapshot.uncovered.filter(({ path }) => path.endsWith('/'))
  const nested = (await Promise.all(folders.map(({ path }) => filesIn(workspace, path)))).flat()
  const files = [
    ...ignored,
    ...nested.flatMap((path) => stamped(root, path, settings.get('coppice.limits.untrackedFileBytes'))),
  ]
  const stamp = { all: JSON.stringify(files), ignored: JSON.stringify(ignored) }
  const { localTree } = log.get(workspace.sessionId).workspace
  if (stamp.all === saved.get(workspace)?.all || (!files[0] && !localTree)) return
  const git = withEnvironment(workspace.raw, { GIT_INDEX_FILE: localIndexOf(workspace.folders) })
  const paths = new Set(files.map(({ path }) => path))
  const indexed = new Set(splitNul((await git(['ls-files', '-z'])).stdout))
  await updateIndex(git, [...paths], [...indexed.difference(paths)])
  const tree = await writeTree(git)
  if (tree !== localTree) log.append(workspace.sessionId, { type: 'local-files.saved', tree, by })
  saved.set(workspace, stamp)
}

/** Whether the small ignored files are as they were last saved. It starts no git. */
export async function areIgnoredSaved(workspace: Workspace, snapshot: Snapshot): Promise<boolean> {
  const stamp = JSON.stringify(await stampIgnored(workspace.worktree.path, snapshot))
  return stamp === (saved.get(workspace)?.ignored ?? '[]')
}

const stampIgnored = async (root: string, snapshot: Snapshot) =>
  (await listSmallIgnored(root, snapshot)).flatMap((path) => stamped(root, path, IGNORED.bytes))

export const listSmallIgnored = async (root: string, snapshot: Snapshot) =>
  (await snapshot.ignored()).flatMap((path) => smallIgnored(root, path)).slice(0, IGNORED.files)

export function stamped(
  root: string,
  path: BytePath,
  mostBytes: number,
): { path: BytePath; stamp: string }[] {
  try {
    const stats = lstatSync(onDisk(root, path))
    if (!stats.isSymbolicLink()) accessSync(onDisk(root, path), constants.R_OK)
    const fits = (stats.isFile() || stats.isSymbolicLink()) && stats.size <= mostBytes
    return fits ? [{ path, stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}` }] : []
  } catch {
    return []
  }
}

/** A folder is taken whole or not at all. */
function smallIgnored(root: string, path: BytePath): BytePath[] {
  const queue = [path]
  for (const one of queue) {
    if (!one.endsWith('/') || isRemakeable(one) || one.endsWith('/.git/')) continue
    for (const entry of entriesOf(onDisk(root, one)))
      queue.push(`${one}${entry.name}${entry.isDirectory() ? '/' : ''}` as BytePath)
    if (queue.length > IGNORED.inFolder) return []
  }
  return queue.filter((one) => !/(\/|\/\.git)$/.test(one) && !isRemakeable(one))
}

function entriesOf(folder: Buffer) {
  try {
    return readdirSync(folder, { withFileTypes: true, encoding: 'latin1' })
  } catch {
    return []
  }
}

/** By the repository's own ignore rules, and with none of its settings, which could run a program. */
async function filesIn(workspace: Workspace, folder: BytePath): Promise<BytePath[]> {
  const path = join(workspace.worktree.path, displayPath(folder).slice(0, -1))
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory() || realpathSync(path) !== path) return []
  const env = { GIT_INDEX_FILE: join(workspace.folders.state, 'empty') }
  const { stdout } = await storeGit(workspace.store.path, path)(
    ['ls-files', '-z', '--others', '--exclude-standard'],
    { env },
  )
  const names = splitNul(stdout).map((name) => `${folder}${name}` as BytePath)
  if (names.length > MOST_NESTED_FILES) return []
  return (
    await Promise.all(names.map((name) => (name.endsWith('/') ? filesIn(workspace, name) : name)))
  ).flat()
}
