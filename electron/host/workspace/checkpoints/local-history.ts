// Going back in the local files. What the user wrote there stays: a key that they have added is no part of the agent's work.
import type { EventOf, LoggedEvent } from '#shared/events.ts'
import { type BytePath, displayPath } from '../../base/git/byte-path.ts'
import {
  diffTreePairs,
  diffTrees,
  isRegularFile,
  isSubmoduleChange,
  type TreeChange,
} from '../../base/git/trees.ts'
import { withEntry } from '../worktrees/anchored.ts'
import { filesOf } from './checkpoints.ts'
import type { Snapshot } from './snapshot.ts'
import type { Transaction, TreesTransaction } from './transaction.ts'
import { editTree } from './workspace.ts'
import { planWrites, writeFiles } from './write-files.ts'

type Saved = LoggedEvent<EventOf<'local-files.saved'>>

const savesOf = ({ log, trees }: TreesTransaction): Saved[] =>
  log.eventsOfType(trees.sessionId, 'local-files.saved')

/** From the local files as they are, back to `start` with the user's edits since. */
async function backTo(transaction: TreesTransaction, start?: Saved): Promise<TreeChange[]> {
  const { trees } = transaction
  const saves = savesOf(transaction)
  const now = saves.at(-1)?.tree
  if (!now || now === start?.tree) return []
  const empty = trees.store.objects.write('tree', Buffer.alloc(0))
  const pairs = saves.flatMap(({ seq, by, tree }, index) =>
    by === 'user' && seq > (start?.seq ?? 0) ? `${saves[index - 1]?.tree ?? empty} ${tree}` : [],
  )
  // A file that the user deleted does come back: that may be why they restore.
  const edits = (await diffTreePairs(trees.store.git, pairs)).flat().filter(({ after }) => after)
  return diffTrees(trees.store.git, now, await editTree(trees, start?.tree ?? empty, edits))
}

/** An ignored file that has been made since is left, because no review has shown whether it matters. */
export async function planLocalRestore(
  transaction: TreesTransaction,
  now: Snapshot,
  checkpointId: string,
): Promise<TreeChange[]> {
  const { log, trees } = transaction
  const { seq = 0 } =
    log
      .eventsOfType(trees.sessionId, 'checkpoint.created')
      .find(({ checkpoint }) => checkpoint.id === checkpointId) ?? {}
  const start = savesOf(transaction).findLast((one) => one.seq < seq)
  const known: string[] = []
  for (const { path } of now.uncovered)
    if (
      start &&
      path.endsWith('/') &&
      (await trees.store.objects.find(start.tree, path.slice(0, -1) as BytePath))
    )
      known.push(path)
  return (await backTo(transaction, start)).filter(
    ({ path, after }) => after || known.some((folder) => path.startsWith(folder)),
  )
}

export async function writeLocalFiles({ workspace }: Transaction, wanted: TreeChange[]): Promise<void> {
  const { changes } = await planWrites(workspace, wanted, [])
  await writeFiles(workspace, changes, 'raw')
  // Git keeps no permissions, and such a file often holds a key.
  for (const { path, before, after } of changes)
    if (!before && after && isRegularFile(after))
      await withEntry(workspace.worktree.path, path, (file) =>
        file.chmod(after.mode === '100755' ? 0o700 : 0o600),
      )
}

export interface SubmoduleEdit extends TreeChange {
  /** The trees that it lies between. */
  from: string
  to: string
  /** The save that first had the submodule. */
  start: Saved
}

/** How the files in each submodule differ from those that it was filled with. One that a commit has moved shows as that. */
export async function findSubmoduleEdits(
  transaction: TreesTransaction,
  uncovered: Snapshot['uncovered'],
): Promise<SubmoduleEdit[]> {
  const { log, trees } = transaction
  const { store } = trees
  const folders = uncovered
    .filter(({ reason }) => reason === 'submodule')
    .map(({ path }) => path.slice(0, -1) as BytePath)
  const to = log.get(trees.sessionId).workspace.localTree
  if (!folders[0] || !to) return []
  const saves = savesOf(transaction)
  const { baseTree, canonicalTree } = filesOf(log, trees)
  const moved = (await diffTrees(store.git, baseTree, canonicalTree))
    .filter(isSubmoduleChange)
    .map(({ path }) => path)
  const edits: SubmoduleEdit[] = []
  for (const folder of folders.filter((one) => !moved.includes(one))) {
    let start: Saved | undefined
    for (const save of saves) start ??= (await store.objects.find(save.tree, folder)) && save
    if (!start) continue
    for (const change of await diffTrees(store.git, start.tree, to))
      if (change.path.startsWith(`${folder}/`)) edits.push({ ...change, from: start.tree, to, start })
  }
  return edits
}

/** The writes that take back the agent's part of these edits. */
export async function planSubmoduleReject(
  transaction: TreesTransaction,
  edits: SubmoduleEdit[],
): Promise<TreeChange[]> {
  const writes: TreeChange[] = []
  for (const [, some] of Map.groupBy(edits, ({ start }) => start.seq)) {
    const paths = new Set(some.map(({ path }) => displayPath(path)))
    writes.push(
      ...(await backTo(transaction, some[0]?.start)).filter(({ path }) => paths.has(displayPath(path))),
    )
  }
  return writes
}
