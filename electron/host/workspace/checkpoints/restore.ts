import { gistOf } from '#shared/chat.ts'
import type { Checkpoint, Files, RestorePart, RestorePlan, RestoreStep } from '#shared/checkpoint.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { SessionEvent } from '#shared/events.ts'
import type { UncoveredPath } from '#shared/review.ts'
import { ancestorsOf, displayPath } from '../../base/git/byte-path.ts'
import { resolveCommit } from '../../base/git/refs.ts'
import { diffTrees, reversed, type TreeChange } from '../../base/git/trees.ts'
import {
  allCheckpoints,
  allUncovered,
  filesOf,
  type Records,
  saveCheckpoint,
  uncoveredBy,
} from './checkpoints.ts'
import { authorOf, fileHistory, readTransitions } from './history.ts'
import { withHandEdits } from './keep-hand-edits.ts'
import { withWidened } from './left-out.ts'
import { planLocalRestore, writeLocalFiles } from './local-history.ts'
import { moveBranch } from './move-branch.ts'
import { namePaths } from './notes.ts'
import { announceWrites } from './rollback.ts'
import type { Snapshot } from './snapshot.ts'
import { type Transaction, transact } from './transaction.ts'
import type { Workspace } from './workspace.ts'
import { planWrites, type WritePlan, writeFiles } from './write-files.ts'

async function planRestore(transaction: Transaction, now: Snapshot, wanted: Checkpoint) {
  const { log, workspace } = transaction
  const target = workspace.worktree.borrowed ? await withHandEdits(transaction, wanted) : wanted
  const uncoveredThen = await uncoveredBy(workspace, target)
  const changes = await diffTrees(
    workspace.store.git,
    now.rawTree,
    await withWidened(workspace, target.files, now),
  )
  const writes = await planWrites(workspace, changes, [...now.uncovered, ...uncoveredThen])
  const local = (await planWrites(workspace, await planLocalRestore(transaction, now, target.id), [])).changes
  const written = new Set(local.map(({ path }) => path))
  const all = {
    changes: [...writes.changes, ...local],
    kept: writes.kept.filter(({ path }) => !written.has(path)),
  }
  const steps = await describeWrites(workspace, allCheckpoints(log, workspace.sessionId), target, all)
  return { writes, local, steps, uncoveredThen, goal: target }
}

async function describeWrites(
  { store }: Workspace,
  all: Checkpoint[],
  target: Checkpoint,
  { changes, kept }: WritePlan,
): Promise<RestoreStep[]> {
  const since = await readTransitions(
    store,
    all.slice(all.findIndex(({ id }) => id === target.id) + 1),
    'rawTree',
  )
  const authorsOf = (write: TreeChange) => {
    const authors = new Set([...fileHistory(since, reversed(write))].map(authorOf))
    return [...authors].filter((author) => author !== undefined).sort()
  }
  const steps: RestoreStep[] = [
    ...changes.map((change) => ({
      path: displayPath(change.path),
      action: !change.before
        ? ('create' as const)
        : change.after
          ? ('rewrite' as const)
          : ('delete' as const),
      by: authorsOf(change),
    })),
    ...kept.map(({ path }) => ({ path: displayPath(path), action: 'keep' as const, by: [] })),
  ]
  return steps.sort((a, b) => (a.path < b.path ? -1 : 1))
}

export function previewRestore(
  records: Records,
  workspace: Workspace,
  target: Checkpoint,
): Promise<RestorePlan> {
  return transact(records, workspace, async (transaction) => {
    const now = await transaction.read()
    const { steps, local, uncoveredThen, goal } = await planRestore(transaction, now, target)
    const written = new Set(
      local.flatMap(({ path }) => [path, ...ancestorsOf(path).map((folder) => `${folder}/`)]),
    )
    const reasons = new Map(
      [...uncoveredThen, ...(await allUncovered(now))].map(({ path, reason }) => [path, reason]),
    )
    const range = [
      now.head,
      `^${await headFor(workspace, now, goal)}`,
      `^${filesOf(records.log, workspace).baseCommit}`,
    ]
    const { text } = await workspace.store.git(['log', '--format=%s', ...range, '--'])
    return {
      steps,
      uncovered: [...reasons]
        .filter(([path]) => !written.has(path))
        .map(([path, reason]) => ({ path: displayPath(path), reason }))
        .sort((a, b) => rankOf(a) - rankOf(b)),
      commits: text.split('\n').filter(Boolean),
    }
  })
}

/** Caches deep in the tree would otherwise bury what matters. */
const rankOf = ({ path, reason }: UncoveredPath) =>
  reason === 'ignored' ? path.slice(0, -1).split('/').length : 0

/** A repository that was cloned again lacks the commits that were never pushed. */
async function headFor({ worktree }: Workspace, now: Snapshot, { files }: Checkpoint): Promise<string> {
  return (files.head !== now.head && (await resolveCommit(worktree.git, files.head))) || now.head
}

/** The agent must be stopped. */
export async function restoreCheckpoint(
  transaction: Transaction,
  target: Checkpoint,
  { purpose, part }: { purpose: 'restore' | 'redo'; part: RestorePart },
): Promise<RestoreStep[]> {
  const { log, workspace } = transaction
  const now = await transaction.read()
  const { writes, local, steps, goal } = await planRestore(transaction, now, target)
  const safety = await saveCheckpoint(log, workspace, now, { kind: 'safety', label: `Before ${purpose}` })
  const files = part === 'conversation' ? safety.files : await putBack(transaction, writes, now, goal)
  const redoId = purpose === 'restore' ? safety.id : undefined
  const turn = (part === 'files' ? safety : target).turn
  const answer = answerAt(transaction, workspace.sessionId, target)
  log.append(
    workspace.sessionId,
    { type: 'checkpoint.restored', checkpointId: target.id, part, files, turn, redoId, answer },
    ...mismatchNote(part, steps, target),
  )
  workspace.writers.trustAgain()
  if (part !== 'conversation' && local[0])
    await transaction.write({ by: 'undo', label: 'Part of a restore' }, () =>
      writeLocalFiles(transaction, local),
    )
  return part === 'conversation' ? [] : steps
}

function answerAt({ log }: Records, id: string, target: Checkpoint): string | undefined {
  const events = log.eventsOfType(id, 'model.replied', 'checkpoint.created', 'checkpoint.restored')
  const end = events.findIndex(
    (event) => event.type === 'checkpoint.created' && event.checkpoint.id === target.id,
  )
  const reply = currentEvents(events.slice(0, end + 1)).findLast((event) => event.type === 'model.replied')
  return reply && gistOf(reply)
}

async function putBack(
  transaction: Transaction,
  writes: WritePlan,
  now: Snapshot,
  target: Checkpoint,
): Promise<Files> {
  const { workspace } = transaction
  const to = await headFor(workspace, now, target)
  announceWrites(transaction, writes.changes, to)
  const leave = workspace.writers.begin({ by: 'unknown', label: 'Part of a restore' })
  try {
    await writeFiles(workspace, writes.changes, 'raw')
    if (to !== now.head) await moveBranch(workspace, { from: now.head, to, why: 'restore' })
    const { rawTree, canonicalTree, head } = await transaction.scan(writes.changes.map(({ path }) => path))
    return { ...target.files, rawTree, canonicalTree, head }
  } finally {
    leave()
  }
}

/** With only one part restored, the files are no longer what the conversation says they are. */
function mismatchNote(part: RestorePart, steps: RestoreStep[], { label }: Checkpoint): SessionEvent[] {
  if (part === 'both' || steps.length === 0) return []
  const paths = namePaths(steps.map(({ path }) => path))
  const text =
    part === 'files'
      ? `The user restored the files to the checkpoint "${label}", which changed ${paths}. Do not put those changes back unless asked.`
      : `The user rewound the conversation but not the files. Read these again before you rely on them: ${paths}.`
  return [{ type: 'agent.noted', note: { key: `restored ${part}`, text } }]
}
