// A restore, a reject or its undoing writes files and then logs an event. Without the event, the writes are taken back.
import { lstat } from 'node:fs/promises'
import { isDiskFull } from '#shared/disk-full.ts'
import { type BytePath, onDisk } from '../../base/git/byte-path.ts'
import type { TreeChange } from '../../base/git/trees.ts'
import { intentFile } from '../../base/store/intents.ts'
import { branchTip } from '../worktrees/worktree.ts'
import { filesOf, type Records } from './checkpoints.ts'
import { moveBranch } from './move-branch.ts'
import { FOLDER_MODE } from './objects.ts'
import { hasRealAncestors } from './scan.ts'
import { type Transaction, transact } from './transaction.ts'
import type { Workspace } from './workspace.ts'
import { planWrites, writeFiles } from './write-files.ts'

interface Writing {
  /** The log's last event, and the files and the branch, when it began. */
  seq: number
  rawTree: string
  head: string
  /** Each path with the blob that it was to hold, in either form. */
  targets: [BytePath, string | null][]
  targetHead?: string
}

const writing = intentFile<Writing>('writing')
const COMPLETIONS = ['checkpoint.restored', 'review.decided', 'review.undone']

/** Before the first write, so that `orNothing` can take it back. */
export function announceWrites(
  { log, workspace }: Transaction,
  changes: TreeChange[],
  targetHead?: string,
): void {
  const { rawTree, head } = filesOf(log, workspace)
  writing.save(workspace.folders, {
    seq: log.get(workspace.sessionId).seq,
    rawTree,
    head,
    targets: changes.map(({ path, after }) => [path, after?.oid ?? null]),
    targetHead,
  })
}

export async function orNothing<Result>(
  transaction: Transaction,
  work: () => Promise<Result>,
): Promise<Result> {
  const { log, workspace } = transaction
  try {
    return await work()
  } catch (error) {
    const begun = findUnfinished(transaction, workspace)
    if (begun && isDiskFull(error)) log.reserve.spend()
    const paths = begun?.targets.map(([path]) => path) ?? []
    // What stopped the work may stop this too. The checkpoints still hold the files as they were.
    if (begun) await takeBack(transaction, begun, paths).catch(() => {})
    throw error
  } finally {
    writing.clear(workspace.folders)
  }
}

/** For a workspace that has just been opened. A file that holds something else by now has been edited since, and stays. */
export async function rollBackInterrupted(records: Records, workspace: Workspace): Promise<void> {
  const { folders, store } = workspace
  using _once = { [Symbol.dispose]: () => writing.clear(folders) }
  const begun = findUnfinished(records, workspace)
  if (!begun) return
  await transact(records, workspace, async (transaction) => {
    const now = await (isRecorded(records, workspace, begun) ? transaction.read() : transaction.scan())
    const written: BytePath[] = []
    for (const [path, target] of begun.targets) {
      const raw = await store.objects.find(now.rawTree, path)
      const canonical = await store.objects.find(now.canonicalTree, path)
      const isCovered = raw || !(await isOnDisk(workspace, path))
      if (isCovered && (!raw || raw.oid === target || canonical?.oid === target)) written.push(path)
    }
    await takeBack(transaction, begun, written)
  })
}

function findUnfinished({ log }: Records, { folders, sessionId }: Workspace): Writing | undefined {
  const begun = writing.read(folders)
  const isDone = begun && log.events(sessionId, begun.seq).some(({ type }) => COMPLETIONS.includes(type))
  return isDone ? undefined : begun
}

/** Whether a checkpoint has been taken of what was written. */
const isRecorded = ({ log }: Records, workspace: Workspace, begun: Writing) =>
  filesOf(log, workspace).rawTree !== begun.rawTree

async function isOnDisk({ worktree }: Workspace, path: BytePath): Promise<boolean> {
  const stats = await lstat(onDisk(worktree.path, path)).catch(() => undefined)
  return stats?.isDirectory() === false && hasRealAncestors(worktree.path, path)
}

async function takeBack(transaction: Transaction, begun: Writing, paths: BytePath[]) {
  const { workspace } = transaction
  const { store, worktree } = workspace
  const changes: TreeChange[] = []
  for (const path of paths) {
    const found = await store.objects.find(begun.rawTree, path)
    const after = found?.mode === FOLDER_MODE ? undefined : found
    // It may be half written, so all that is known of it is that it is there.
    const before = (await isOnDisk(workspace, path)) ? (after ?? { path, mode: '', oid: '' }) : undefined
    if (before || after) changes.push({ path, before, after })
  }
  async function write() {
    await writeFiles(workspace, (await planWrites(workspace, changes, [])).changes, 'raw')
    const tip = await branchTip(worktree)
    if (tip !== begun.head && tip === begun.targetHead)
      await moveBranch(workspace, { from: tip, to: begun.head, why: 'restore' })
  }
  if (isRecorded(transaction, workspace, begun))
    await transaction.write({ by: 'undo', label: 'Took back what was left half done' }, write)
  else await write()
}
