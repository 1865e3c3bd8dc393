import type { DecisionRequest } from '#shared/contract/review.ts'
import type { SessionEvent } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Decision, Undone } from '#shared/review.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { diffTrees, type TreeChange } from '../../base/git/trees.ts'
import { newId } from '../../base/store/ids.ts'
import { carryChanges } from '../checkpoints/carry.ts'
import type { ComparedFile } from '../checkpoints/comparisons.ts'
import { namePaths, rejectionNote } from '../checkpoints/notes.ts'
import type { Transaction } from '../checkpoints/transaction.ts'
import { editTree } from '../checkpoints/workspace.ts'
import { isWhole, overlapTest } from './hunks.ts'
import { rewriteFiles, writeChanges } from './rewrite.ts'
import { selectMoves } from './selection.ts'
import type { ReviewState } from './state.ts'

const pathsOf = (changes: TreeChange[]) => changes.map(({ path }) => displayPath(path))

/** Returns the decision's id, unless nothing was pending. */
export async function decide(
  state: ReviewState,
  transaction: Transaction,
  request: DecisionRequest,
): Promise<string | undefined> {
  const { workspace } = transaction
  const moves = await selectMoves(state, request)
  if (moves.length === 0) return undefined
  const { acceptedTree, rawTree, canonicalTree } = state.files
  const decided = { id: newId(), verdict: request.verdict }
  if (request.verdict === 'accept') {
    const treeAfter = await editTree(workspace, acceptedTree, moves)
    state.log.append(workspace.sessionId, {
      type: 'review.decided',
      decision: { ...decided, treeBefore: acceptedTree, treeAfter },
    })
  } else {
    const left = await rewriteFiles(state, transaction, moves, {
      by: 'reject',
      label: `You rejected changes to ${listed(pathsOf(moves), 2)}`,
    })
    // Rejecting an ignore rule also changes which other files a snapshot holds. Undo must not act on those.
    const moved = new Set(moves.flatMap(({ before, after }) => [before?.path, after?.path]))
    const written = (await diffTrees(workspace.store.git, rawTree, left.rawTree)).filter(({ path }) =>
      moved.has(path),
    )
    const [treeAfter, rejected] = await Promise.all([
      editTree(workspace, rawTree, written),
      editTree(workspace, canonicalTree, moves),
    ])
    state.log.append(
      workspace.sessionId,
      { type: 'review.decided', decision: { ...decided, treeBefore: rawTree, treeAfter } },
      {
        type: 'agent.noted',
        note: await rejectionNote(workspace, decided.id, canonicalTree, rejected),
      },
    )
  }
  return decided.id
}

export async function undoDecision(
  state: ReviewState,
  transaction: Transaction,
  decisionId?: string,
): Promise<Undone> {
  const { workspace } = transaction
  const { sessionId, store } = workspace
  const { id, verdict, treeBefore, treeAfter } = findDecision(state, decisionId)
  let { acceptedTree } = state.files
  const now = verdict === 'accept' ? acceptedTree : state.files.rawTree
  const moved = findClash(await state.compare(treeAfter, treeBefore), await state.compare(treeAfter, now))
  if (moved) {
    throw new CoppiceError(
      'review-outdated',
      `Those lines of ${displayPath(moved.path)} have changed since that ${verdict}. To go back to before it, restore a checkpoint.`,
    )
  }
  const undone = await carryChanges(workspace, state.settings, { from: treeAfter, to: treeBefore, onto: now })
  const changes = await diffTrees(store.git, now, undone)
  const events: SessionEvent[] = []
  if (verdict === 'accept') acceptedTree = undone
  else {
    await writeChanges(
      state,
      transaction,
      { raw: changes },
      { by: 'undo', label: `You undid rejecting ${listed(pathsOf(changes), 2)}` },
    )
    const text = `The user undid their rejection, so your changes to ${namePaths(pathsOf(changes))} are back.`
    events.push({ type: 'agent.noted', note: { key: id, text, retracts: true } })
  }
  state.log.append(sessionId, { type: 'review.undone', decisionId: id, acceptedTree }, ...events)
  return { verdict, paths: pathsOf(changes) }
}

/** Both lists lead from the same tree. */
function findClash(undoing: ComparedFile[], since: ComparedFile[]): ComparedFile | undefined {
  const byPath = new Map(
    since.flatMap((file) => [[file.path, file] as const, [file.before?.path, file] as const]),
  )
  return undoing.find((file) => {
    const later = byPath.get(file.before?.path ?? file.path) ?? byPath.get(file.path)
    if (!later) return false
    if (isWhole(file) || isWhole(later) || later.before?.path !== file.before?.path) return true
    const meets = overlapTest(later.lines?.map(({ before }) => before) ?? [])
    return file.lines?.some(({ before }) => meets(before))
  })
}

/** A restore of the files puts the review back too, so no decision from before one still stands. */
function findDecision({ log, trees }: ReviewState, id?: string): Decision {
  const standing = new Map<string, Decision>()
  for (const event of log.eventsOfType(
    trees.sessionId,
    'review.decided',
    'review.undone',
    'checkpoint.restored',
  )) {
    if (event.type === 'review.decided') standing.set(event.decision.id, event.decision)
    else if (event.type === 'review.undone') standing.delete(event.decisionId)
    else if (event.part !== 'conversation') standing.clear()
  }
  const decision = id ? standing.get(id) : [...standing.values()].at(-1)
  if (decision) return decision
  throw new CoppiceError(
    'decision-not-found',
    'There is no accept or reject to undo. Earlier states are among the checkpoints.',
  )
}
