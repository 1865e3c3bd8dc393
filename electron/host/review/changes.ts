import type { Changes, FileChange, Hunk, LinesHunk } from '#shared/review.ts'
import { acceptedTreeOf, type Records } from '../checkpoints/checkpoints.ts'
import { type Snapshot, takeSnapshot } from '../checkpoints/snapshot.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { displayPath } from '../git/byte-path.ts'
import { diffLines } from '../git/patch.ts'
import { diffTrees, type TreeChange } from '../git/trees.ts'
import { hunksOf } from './hunks.ts'

export interface ComparedFile extends TreeChange {
  lines: LinesHunk[] | undefined
  hunks: Hunk[]
}

export interface ReviewedFile {
  summary: FileChange
  /** Accepted against working. Absent when nothing is pending. */
  pending?: ComparedFile
  /** What to display: `pending`, or else base against working. */
  shown: ComparedFile
}

export interface ReviewState {
  snapshot: Snapshot
  acceptedTree: string
  files: ReviewedFile[]
  changes: Changes
}

const latest = new WeakMap<Workspace, { key: string; files: ReviewedFile[]; acceptedHunks: number }>()

/** Looks at the files now, and records the totals if they moved. Call inside `workspace.exclusive`. */
export async function readReview({ log, settings }: Records, workspace: Workspace): Promise<ReviewState> {
  const snapshot = await takeSnapshot(workspace, settings)
  const acceptedTree = acceptedTreeOf(log, workspace)
  const revision = `${acceptedTree}:${snapshot.canonicalTree}`
  const maxBytes = settings.get('coppice.limits.diffBytes')
  const key = `${revision}:${maxBytes}`
  let compared = latest.get(workspace)
  if (compared?.key !== key) {
    compared = { key, ...(await compareTrees(workspace, acceptedTree, snapshot.canonicalTree, maxBytes)) }
    latest.set(workspace, compared)
  }
  const summaries = compared.files.map(({ summary }) => summary)
  const totals = {
    files: summaries.length,
    added: sum(summaries, (file) => file.added),
    removed: sum(summaries, (file) => file.removed),
    pendingHunks: sum(summaries, (file) => file.pendingHunks),
    acceptedHunks: compared.acceptedHunks,
    workingTree: snapshot.canonicalTree,
    revision,
  }
  if (log.get(workspace.sessionId).changes?.revision !== revision) {
    log.append(workspace.sessionId, { type: 'changes.counted', totals })
  }
  const uncovered = snapshot.uncovered.map(({ path, reason }) => ({ path: displayPath(path), reason }))
  return { snapshot, acceptedTree, files: compared.files, changes: { files: summaries, totals, uncovered } }
}

async function compareTrees(
  { store, origin }: Workspace,
  acceptedTree: string,
  workingTree: string,
  maxBytes: number,
) {
  const compare = async (from: string, to: string): Promise<ComparedFile[]> => {
    const [changes, linesOf] = await Promise.all([
      diffTrees(store.git, from, to, '-M'),
      diffLines(store.git, from, to, maxBytes),
    ])
    return changes.map((change) => ({
      ...change,
      lines: linesOf(change),
      hunks: hunksOf(change, linesOf(change)),
    }))
  }
  const comparingAll = compare(origin.baseTree, workingTree)
  const [all, pending, accepted] = await Promise.all([
    comparingAll,
    acceptedTree === origin.baseTree ? comparingAll : compare(acceptedTree, workingTree),
    compare(origin.baseTree, acceptedTree),
  ])
  const allByPath = new Map(all.map((file) => [file.path, file]))
  const pendingByPath = new Map(pending.map((file) => [file.path, file]))
  // A file can match the base and still be pending: the agent took back something that was accepted.
  const listed = [...all, ...pending.filter(({ path }) => !allByPath.has(path))].sort((a, b) =>
    a.path < b.path ? -1 : 1,
  )
  return {
    files: listed.map((file) => summarize(file, pendingByPath.get(file.path))),
    acceptedHunks: sum(accepted, ({ hunks }) => hunks.length),
  }
}

function summarize(file: ComparedFile, pending?: ComparedFile): ReviewedFile {
  const { before, after, lines = [] } = file
  const renamed = before && after && before.path !== after.path
  const shown = pending ?? file
  const summary: FileChange = {
    path: displayPath(file.path),
    oldPath: renamed ? displayPath(before.path) : undefined,
    status: !before ? 'added' : !after ? 'deleted' : renamed ? 'renamed' : 'modified',
    added: sum(lines, (hunk) => hunk.after.count),
    removed: sum(lines, (hunk) => hunk.before.count),
    pendingHunks: pending?.hunks.length ?? 0,
    revision: [
      pending?.hunks.length,
      shown.before?.mode,
      shown.before?.oid,
      shown.after?.mode,
      shown.after?.oid,
    ].join(':'),
  }
  return { summary, pending, shown }
}

function sum<Item>(items: Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0)
}
