import { CoppiceError } from '#shared/problem.ts'
import type { SubmoduleChange } from '#shared/review.ts'
import { type BytePath, displayPath } from '../../base/git/byte-path.ts'
import { patchExcerpt } from '../../base/git/patch.ts'
import { saveCheckpoint } from '../checkpoints/checkpoints.ts'
import { findSubmoduleEdits, planSubmoduleReject, writeLocalFiles } from '../checkpoints/local-history.ts'
import type { Uncovered } from '../checkpoints/scan.ts'
import type { Transaction } from '../checkpoints/transaction.ts'
import { countLines, type ReviewState } from './state.ts'

const MOST_PATCHES = 20

export async function listSubmoduleChanges(state: ReviewState): Promise<SubmoduleChange[]> {
  const changes: SubmoduleChange[] = []
  for (const { from, to, before, after, ...edit } of await findSubmoduleEdits(state, state.uncovered)) {
    const path = displayPath(edit.path)
    const compared = (await state.compare(from, to)).find((one) => one.path === edit.path)
    changes.push({
      path,
      status: !before ? 'added' : after ? 'modified' : 'deleted',
      ...(compared ? countLines(compared) : { added: 0, removed: 0 }),
      patch: changes.length < MOST_PATCHES ? await patchExcerpt(state.trees.store.git, from, to, path) : '',
    })
  }
  return changes
}

/** What review cannot see. That includes a submodule that is too large to be checkpointed. */
export async function withoutReviewedSubmodules({
  log,
  trees,
  uncovered,
}: ReviewState): Promise<Uncovered[]> {
  const { localTree } = log.get(trees.sessionId).workspace
  const unseen: Uncovered[] = []
  for (const one of uncovered) {
    const folder = one.path.slice(0, -1) as BytePath
    if (one.reason !== 'submodule' || !localTree || !(await trees.store.objects.find(localTree, folder)))
      unseen.push(one)
  }
  return unseen
}

/** False if `path` names no changed file in a submodule, nor such a submodule. A checkpoint is the way to undo it. */
export async function rejectInSubmodule(
  state: ReviewState,
  transaction: Transaction,
  path: string,
): Promise<boolean> {
  const { log, workspace } = transaction
  const edits = (await findSubmoduleEdits(state, state.uncovered)).filter((edit) =>
    `${displayPath(edit.path)}/`.startsWith(`${path.replace(/\/$/, '')}/`),
  )
  if (!edits[0]) return false
  const writes = await planSubmoduleReject(state, edits)
  if (!writes[0])
    throw new CoppiceError('own-edit', `You last edited ${path} yourself, so nothing was rejected.`)
  await saveCheckpoint(log, workspace, await transaction.read(), {
    kind: 'safety',
    label: `Before rejecting ${path}`,
  })
  await transaction.write({ by: 'reject', label: `You rejected changes to ${path}` }, () =>
    writeLocalFiles(transaction, writes),
  )
  const text = `In review, the user rejected changes to ${path}. Do not put them back unless asked.`
  log.append(workspace.sessionId, { type: 'agent.noted', note: { key: text, text } })
  return true
}
