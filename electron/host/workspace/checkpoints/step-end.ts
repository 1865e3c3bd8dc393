// A step's checkpoint is made while the model thinks, and the user may edit meanwhile. So the few files that the step
// has written are stored first, and whatever else the snapshot finds is told apart by when it was written.

import { ancestorsOf, type BytePath, displayPath, onDisk } from '../../base/git/byte-path.ts'
import { diffTrees, type Entry, readBlob, reversed, type TreeChange } from '../../base/git/trees.ts'
import { lstatIfThere } from '../../base/lstat-if-there.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { branchTip } from '../worktrees/worktree.ts'
import { readChanges } from './known-changes.ts'
import { areIgnoredSaved } from './local-files.ts'
import { FOLDER_MODE } from './objects.ts'
import { lastSnapshot, type Snapshot } from './snapshot.ts'
import { editTree, type Workspace } from './workspace.ts'

export interface StepEnd {
  previous: Snapshot
  /** What the journal has seen the step do to that. */
  changes: TreeChange[]
  /** By the file system's clock. */
  at: number
}

/** Starts no git. Undefined unless the journal can tell all that the step has made and removed. */
export async function noteStepEnd(workspace: Workspace, settings: Settings): Promise<StepEnd | undefined> {
  const previous = lastSnapshot(workspace)
  if (!previous || previous.head !== (await branchTip(workspace.worktree))) return undefined
  const paths = await workspace.journal.peek(previous.head)
  const isNested = (path: BytePath) =>
    ancestorsOf(path).some((folder) => previous.uncovered.some((one) => one.path === `${folder}/`))
  if (!paths || paths.some(isNested) || !(await areIgnoredSaved(workspace, previous))) return undefined
  const changes = await readChanges(
    workspace,
    previous,
    paths,
    settings.get('coppice.limits.untrackedFileBytes'),
  )
  return changes && { previous, changes, at: workspace.writers.clock() }
}

/** Whether the step has made a file that only the local tree takes. */
export async function madeIgnored(
  { store }: Workspace,
  { changes }: StepEnd,
  now: Snapshot,
): Promise<boolean> {
  for (const { path, before } of changes)
    if (!before && !(await store.objects.find(now.rawTree, path))) return true
  return false
}

/** `now` without what has been done since the step ended. It is `now` itself if nothing has. */
export async function asItEnded(workspace: Workspace, end: StepEnd, now: Snapshot): Promise<Snapshot> {
  const { store, worktree, journal } = workspace
  const { previous } = end
  const noted = await store.objects.patch(previous.rawTree, end.changes)
  const differences = await diffTrees(store.git, noted, now.rawTree)
  const seen = differences[0] ? await journal.sincePeek(now.head) : undefined
  const late = differences.filter(({ path, before, after }) => {
    if (!before) return true
    const stats = lstatIfThere(onDisk(worktree.path, path))
    // One that is still there is ignored, and was never the snapshot's to take.
    if (!after) return !stats || stats.isDirectory()
    return seen?.has(path) || !stats || stats.ctimeMs > end.at
  })
  if (!late[0] && now.head === previous.head) return now
  const written = new Set(end.changes.map(({ path }) => path))
  const canonical: TreeChange[] = []
  for (const { path, before } of late) {
    const [after, replaced] = await Promise.all([
      written.has(path)
        ? before && converted(workspace, before)
        : fileAt(workspace, previous.canonicalTree, path),
      fileAt(workspace, now.canonicalTree, path),
    ])
    canonical.push({ path, before: replaced, after })
  }
  return {
    ...now,
    head: previous.head,
    rawTree: await editTree(workspace, now.rawTree, late.map(reversed)),
    canonicalTree: await editTree(workspace, now.canonicalTree, canonical),
    since: undefined,
  }
}

async function fileAt({ store }: Workspace, tree: string, path: BytePath): Promise<Entry | undefined> {
  const entry = await store.objects.find(tree, path)
  return entry?.mode === FOLDER_MODE ? undefined : entry
}

/** What git would have committed for bytes that are no longer on disk. */
async function converted({ store, converting }: Workspace, entry: Entry): Promise<Entry> {
  const input = await readBlob(store.git, entry.oid)
  const { text } = await converting(['hash-object', '-w', '--stdin', `--path=${displayPath(entry.path)}`], {
    input,
  })
  // Git does not write a blob that the repository has, though nothing may be keeping it there.
  return { ...entry, oid: store.objects.write('blob', await readBlob(store.git, text)) }
}
