import type { DecisionRequest, DecisionResult } from '#shared/contract/review.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Changes, Hunk } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { type Records, saveCheckpointIfChanged } from '../checkpoints/checkpoints.ts'
import { takeSnapshot } from '../checkpoints/snapshot.ts'
import { editTree, type Workspace } from '../checkpoints/workspace.ts'
import { planWrites, writeFiles } from '../checkpoints/write-files.ts'
import { displayPath } from '../git/byte-path.ts'
import { diffTrees, readBlob, reversed, type TreeChange, writeBlob } from '../git/trees.ts'
import { newId } from '../store/ids.ts'
import { type ComparedFile, type ReviewState, readReview } from './changes.ts'
import { findFile } from './file-diff.ts'
import { spliceLines } from './hunks.ts'

export function decide(
  records: Records,
  workspace: Workspace,
  request: DecisionRequest,
): Promise<DecisionResult> {
  return workspace.exclusive(async () => {
    const state = await readReview(records, workspace)
    const moves = await selectMoves(workspace, state, request)
    if (moves.length === 0) return { changes: state.changes }
    const trees =
      request.verdict === 'accept'
        ? { treeBefore: state.acceptedTree, treeAfter: await editTree(workspace, state.acceptedTree, moves) }
        : await reject(records, workspace, state, moves, request.hunk !== undefined)
    const decision = {
      id: newId(),
      verdict: request.verdict,
      paths: moves.map(({ path }) => displayPath(path)),
      ...trees,
    }
    records.log.append(workspace.sessionId, { type: 'review.decided', decision })
    return { changes: (await readReview(records, workspace)).changes, decisionId: decision.id }
  })
}

/** An accept moves the accepted tree toward the working one; a reject moves the other way. */
async function selectMoves(
  workspace: Workspace,
  state: ReviewState,
  request: DecisionRequest,
): Promise<TreeChange[]> {
  const file = request.path === undefined ? undefined : findFile(state, request.path)
  if (request.revision && request.revision !== (file?.summary ?? state.changes.totals).revision) {
    throw new CoppiceError(
      'review-outdated',
      `${request.path ?? 'The files'} changed since you looked. Review the new diff, then decide.`,
    )
  }
  const toward = (change: TreeChange) => (request.verdict === 'accept' ? change : reversed(change))
  if (request.hunk === undefined)
    return (file ? [file] : state.files).flatMap(({ pending }) => (pending ? toward(pending) : []))
  if (!file) throw new CoppiceError('hunk-not-found', 'Name the file that the hunk is in.')
  const hunk = file.pending?.hunks[request.hunk - 1]
  if (!file.pending || !hunk) {
    const pendingHunks = count(file.summary.pendingHunks, 'pending hunk')
    throw new CoppiceError(
      'hunk-not-found',
      `${request.path} has ${pendingHunks}, so there is no hunk ${request.hunk}.`,
    )
  }
  const oriented =
    hunk.kind === 'lines' && request.verdict === 'reject'
      ? { ...hunk, before: hunk.after, after: hunk.before }
      : hunk
  return [await narrowToHunk(workspace, toward(file.pending), oriented, file.pending)]
}

async function narrowToHunk(
  { store }: Workspace,
  move: TreeChange,
  hunk: Hunk,
  file: ComparedFile,
): Promise<TreeChange> {
  const { before, after } = move
  if (!before || !after) return move
  if (hunk.kind === 'file') {
    // Beside line hunks, the file hunk stands for the name and mode alone.
    return file.hunks.length > 1 ? { ...move, after: { ...after, oid: before.oid } } : move
  }
  const [target, source] = await Promise.all([
    readBlob(store.git, before.oid),
    readBlob(store.git, after.oid),
  ])
  const oid = await writeBlob(store.own, spliceLines(target, hunk.before, source, hunk.after))
  return { path: before.path, before, after: { ...before, oid } }
}

async function reject(
  records: Records,
  workspace: Workspace,
  { snapshot }: ReviewState,
  moves: TreeChange[],
  partly: boolean,
) {
  const { git } = workspace.store
  const changes = await diffTrees(
    git,
    snapshot.canonicalTree,
    await editTree(workspace, snapshot.canonicalTree, moves),
  )
  // Converting a file that git had no need to convert would change line endings outside the hunk.
  const converted = new Set(
    (await diffTrees(git, snapshot.rawTree, snapshot.canonicalTree)).map(({ path }) => path),
  )
  const verbatim = partly && moves.every(({ before }) => before && !converted.has(before.path))
  await rewrite(records, workspace, changes, verbatim ? 'raw' : 'canonical', 'Before reject')
  return {
    treeBefore: snapshot.rawTree,
    treeAfter: (await takeSnapshot(workspace, records.settings)).rawTree,
  }
}

async function rewrite(
  { log, settings }: Records,
  workspace: Workspace,
  changes: TreeChange[],
  form: 'raw' | 'canonical',
  label: string,
) {
  const snapshot = await takeSnapshot(workspace, settings)
  const plan = await planWrites(workspace, changes, snapshot.uncovered)
  if (plan.kept[0]) {
    throw new CoppiceError(
      'file-in-the-way',
      `Nothing was changed: ${displayPath(plan.kept[0].path)} holds something that no checkpoint covers. Move it away, then try again.`,
    )
  }
  await saveCheckpointIfChanged(log, workspace, snapshot, { kind: 'safety', label })
  await writeFiles(workspace, plan.changes, form)
}

export function undoDecision(records: Records, workspace: Workspace, decisionId: string): Promise<Changes> {
  return workspace.exclusive(async () => {
    const { sessionId, store } = workspace
    const decision = records.log
      .eventsOfType(sessionId, 'review.decided')
      .find((event) => event.decision.id === decisionId)?.decision
    if (!decision) throw new CoppiceError('decision-not-found', 'This session has no such decision to undo.')
    const state = await readReview(records, workspace)
    const accepting = decision.verdict === 'accept'
    const changes = await diffTrees(store.git, decision.treeAfter, decision.treeBefore)
    const since = await diffTrees(
      store.git,
      decision.treeAfter,
      accepting ? state.acceptedTree : state.snapshot.rawTree,
    )
    const touched = new Set(since.map(({ path }) => path))
    const moved = changes.find(({ path }) => touched.has(path))
    if (moved) {
      throw new CoppiceError(
        'review-outdated',
        `${displayPath(moved.path)} has changed since. Undo the later decisions first, or restore a checkpoint.`,
      )
    }
    if (!accepting) await rewrite(records, workspace, changes, 'raw', 'Before undo')
    const acceptedTree = accepting
      ? await editTree(workspace, state.acceptedTree, changes)
      : state.acceptedTree
    records.log.append(sessionId, { type: 'review.undone', decisionId, acceptedTree })
    return (await readReview(records, workspace)).changes
  })
}
