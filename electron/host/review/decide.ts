// Call everything here inside `workspace.exclusive`, with the files settled.
import type { DecisionRequest } from '#shared/contract/review.ts'
import type { SessionEvent } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Decision } from '#shared/review.ts'
import { listed } from '#shared/words.ts'
import { namePaths, rejectionNote } from '../checkpoints/notes.ts'
import { editTree, type Workspace } from '../checkpoints/workspace.ts'
import { displayPath } from '../git/byte-path.ts'
import { diffTrees, type TreeChange } from '../git/trees.ts'
import { newId } from '../store/ids.ts'
import { rewriteFiles, writeChanges } from './rewrite.ts'
import { selectMoves } from './selection.ts'
import type { ReviewState } from './state.ts'

const pathsOf = (changes: TreeChange[]) => changes.map(({ path }) => displayPath(path))

/** Returns the decision's id, unless nothing was pending. */
export async function decide(
  state: ReviewState,
  workspace: Workspace,
  request: DecisionRequest,
): Promise<string | undefined> {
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
    const after = await rewriteFiles(state, workspace, moves, {
      by: 'reject',
      label: `You rejected changes to ${listed(pathsOf(moves), 2)}`,
    })
    state.log.append(
      workspace.sessionId,
      { type: 'review.decided', decision: { ...decided, treeBefore: rawTree, treeAfter: after.rawTree } },
      {
        type: 'agent.noted',
        note: await rejectionNote(workspace, decided.id, canonicalTree, after.canonicalTree),
      },
    )
  }
  return decided.id
}

export async function undoDecision(
  state: ReviewState,
  workspace: Workspace,
  decisionId?: string,
): Promise<void> {
  const { sessionId, store } = workspace
  const { id, verdict, treeBefore, treeAfter } = findDecision(state, decisionId)
  let { acceptedTree } = state.files
  const [changes, since] = await Promise.all([
    diffTrees(store.git, treeAfter, treeBefore),
    diffTrees(store.git, treeAfter, verdict === 'accept' ? acceptedTree : state.files.rawTree),
  ])
  const touched = new Set(since.map(({ path }) => path))
  const moved = changes.find(({ path }) => touched.has(path))
  if (moved) {
    throw new CoppiceError(
      'review-outdated',
      `${displayPath(moved.path)} has changed since that ${verdict}. To go back to before it, restore a checkpoint.`,
    )
  }
  const events: SessionEvent[] = []
  if (verdict === 'accept') acceptedTree = await editTree(workspace, acceptedTree, changes)
  else {
    await writeChanges(
      state,
      workspace,
      { raw: changes },
      { by: 'undo', label: `You undid rejecting ${listed(pathsOf(changes), 2)}` },
    )
    const text = `The user undid their rejection, so your changes to ${namePaths(pathsOf(changes))} are back.`
    events.push({ type: 'agent.noted', note: { key: id, text, retracts: true } })
  }
  state.log.append(sessionId, { type: 'review.undone', decisionId: id, acceptedTree }, ...events)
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
