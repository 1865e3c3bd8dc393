import type { Files } from '#shared/checkpoint.ts'
import type { ChangeTotals } from '#shared/review.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { findMarkers } from '../../base/git/markers.ts'
import { allCheckpoints, filesOf, type Records } from '../checkpoints/checkpoints.ts'
import { type ComparedFile, compareTrees } from '../checkpoints/comparisons.ts'
import type { FileState } from '../checkpoints/history.ts'
import type { Uncovered } from '../checkpoints/scan.ts'
import type { Snapshot } from '../checkpoints/snapshot.ts'
import { type Transaction, type TreesTransaction, transact } from '../checkpoints/transaction.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { hunksOf } from './hunks.ts'

export interface ReviewState extends TreesTransaction {
  /** With the working trees as they are now. */
  files: Files
  uncovered: Uncovered[]
  totals: ChangeTotals
  interruption?: string
  compare(from: string, to: string): Promise<ComparedFile[]>
  moments(): FileState[]
}

/** Review of the files, or of those already `seen`. Logs the totals if they moved. */
export async function readReview(transaction: Transaction, seen?: Snapshot): Promise<ReviewState> {
  const { log, workspace } = transaction
  const snapshot = seen ?? (await transaction.read())
  const recorded = filesOf(log, workspace)
  const { rawTree, canonicalTree } = snapshot
  const unrecorded: FileState = {
    turn: log.get(workspace.sessionId).workspace.turn,
    chat: log.get(workspace.sessionId).chat.id,
    files: snapshot,
    change: {
      by: workspace.writers.suspect,
      rawTree: recorded.rawTree,
      canonicalTree: recorded.canonicalTree,
    },
  }
  const files = { ...recorded, rawTree, canonicalTree }
  return review(transaction, files, snapshot.uncovered, rawTree === recorded.rawTree ? [] : [unrecorded])
}

/** Brings the checkpoints and the totals up to date with the disk. */
export const currentFiles = (records: Records, workspace: Workspace): Promise<Files> =>
  transact(records, workspace, async (transaction) => (await readReview(transaction)).files)

/** Review of the files as they were last recorded. It needs no worktree. */
export function readRecordedReview(transaction: TreesTransaction): Promise<ReviewState> {
  return review(transaction, filesOf(transaction.log, transaction.trees), [], [])
}

async function review(
  { log, settings, trees }: TreesTransaction,
  files: Files,
  uncovered: Uncovered[],
  unrecorded: FileState[],
): Promise<ReviewState> {
  const { sessionId, store } = trees
  const compare = (from: string, to: string) => compareTrees(store, settings, from, to)
  const { baseTree, acceptedTree, canonicalTree } = files
  const [all, pending, accepted] = await Promise.all([
    compare(baseTree, canonicalTree),
    compare(acceptedTree, canonicalTree),
    compare(baseTree, acceptedTree),
  ])
  const listed = withPending(all, pending)
  const totals = {
    files: listed.length,
    added: sum(listed, (file) => countLines(file).added),
    removed: sum(listed, (file) => countLines(file).removed),
    pendingHunks: sum(pending, (file) => hunksOf(file).length),
    acceptedHunks: sum(accepted, (file) => hunksOf(file).length),
    workingTree: canonicalTree,
    revision: `${baseTree}:${acceptedTree}:${canonicalTree}`,
  }
  const session = log.get(sessionId)
  // What is uncommitted in a checkout that it only reads is no work of the session's.
  if (!session.workspace.onlyReads && session.workspace.changes?.revision !== totals.revision) {
    const results =
      session.workspace.checks && log.eventsOfType(sessionId, 'check.ran').map(({ result }) => result)
    // Only an update leaves them, so other sessions are spared the search.
    const marked = session.workspace.hadConflicts ? await findMarkers(store.git, baseTree, canonicalTree) : []
    log.append(sessionId, {
      type: 'changes.counted',
      totals: { ...totals, conflicted: marked[0] && marked.map(displayPath) },
      checks: results?.filter(({ tree }) => tree === canonicalTree),
    })
  }
  return {
    log,
    settings,
    trees,
    files,
    uncovered,
    totals,
    compare,
    moments: () => [...allCheckpoints(log, sessionId), ...unrecorded],
  }
}

/** A file can match the base and still be pending: the agent took back something that was accepted. */
export function withPending(all: ComparedFile[], pending: ComparedFile[]): ComparedFile[] {
  const paths = new Set(all.map(({ path }) => path))
  return [...all, ...pending.filter(({ path }) => !paths.has(path))]
}

export function countLines({ lines = [] }: ComparedFile): { added: number; removed: number } {
  return { added: sum(lines, ({ after }) => after.count), removed: sum(lines, ({ before }) => before.count) }
}

function sum<Item>(items: Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0)
}
