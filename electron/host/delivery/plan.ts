// Works out a delivery of one tree. It changes nothing, so the dialogs ask for it too.
import type { Files } from '#shared/checkpoint.ts'
import type { Selection } from '#shared/contract/delivery.ts'
import type { Concern, DeliveryPlan } from '#shared/delivery.ts'
import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { displayPath } from '../base/git/byte-path.ts'
import { patchExcerpt } from '../base/git/patch.ts'
import { isAncestor } from '../base/git/refs.ts'
import { diffTrees } from '../base/git/trees.ts'
import { findSubmoduleEdits } from '../workspace/checkpoints/local-history.ts'
import { transact } from '../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { analyse, kindsRaised } from '../workspace/review/analysis/analyse.ts'
import { readReview } from '../workspace/review/state.ts'
import { wasTakenBack } from './branch-commits.ts'
import { leftOut, secretsIn, submodulePointers, unshownHistory } from './concerns.ts'
import { type HistoryPlan, planHistory, rejectedSincePush } from './history.ts'
import { type DeliveryContext, openWorkspace, requireDeliverable } from './readiness.ts'
import { parentOf } from './stacks/parents.ts'

export interface Destination {
  /** `cloud` is a forge's branch from which no push is ever taken off. `checkout` takes no commits. */
  kind: 'forge' | 'cloud' | 'branch' | 'checkout'
  name: string
  /** Of the branch that the work is meant for, if that is known. */
  tip?: string
  concerns?: Concern[]
}

export interface Planned {
  workspace: Workspace
  files: Files
  tree: string
  history: HistoryPlan
  shown: DeliveryPlan
}

const MOST_PATCHES = 50

export async function planDelivery(
  context: DeliveryContext,
  selection: Selection,
  to: Destination,
): Promise<Planned> {
  const { acceptedOnly, keepCommits } = selection
  const workspace = await openWorkspace(context, selection.id)
  const { git } = workspace.store
  const { files, totals, uncovered, inSubmodules } = await transact(
    context,
    workspace,
    async (transaction) => {
      const review = await readReview(transaction)
      const edits = await findSubmoduleEdits(transaction, review.uncovered)
      return { ...review, inSubmodules: edits.map(({ path }) => displayPath(path)) }
    },
  )
  const tree = acceptedOnly ? files.acceptedTree : files.canonicalTree
  if (selection.tree && selection.tree !== tree)
    throw new CoppiceError(
      'review-outdated',
      'The files have changed since you looked, so nothing was delivered. Review them, then try again.',
    )
  await requireDeliverable(context, workspace, files, tree)

  const session = context.log.get(workspace.sessionId)
  const isPushed = to.kind === 'forge' || to.kind === 'cloud'
  const isStacked = session.workspace.unstacked !== undefined || parentOf(context, session) !== undefined
  const anchors = await anchorsOf(context, workspace, files, to, isStacked)
  const history =
    to.kind === 'checkout'
      ? { anchors, isMoved: false, commits: [] }
      : await planHistory(context, workspace, {
          files,
          tree,
          anchors,
          keepCommits,
          inherited: isStacked ? 'agent' : 'user',
        })
  const commits = history.commits.filter(
    ({ owner, parents }) => owner !== 'coppice' && (owner === 'agent' || parents.length < 2),
  )
  const tainted = commits.filter(
    ({ owner, holdsWithheld }) => keepCommits && owner === 'agent' && holdsWithheld,
  )
  if (tainted[0])
    throw new CoppiceError(
      'withheld-in-history',
      `The agent's commits cannot be kept: what you rejected or are leaving out is in ${listed(tainted.map(({ id }) => id.slice(0, 7)))}.`,
    )
  const changes = await diffTrees(git, files.baseTree, tree, '-M')
  const sent = isPushed ? session.workspace.pushedTree : session.workspace.merged?.tree
  const { pushedCommit = '', pushedTree } = session.workspace
  const shown: DeliveryPlan = {
    tree,
    paths: changes.map(({ path }) => displayPath(path)),
    unreviewed: acceptedOnly ? 0 : totals.pendingHunks,
    heldBack: acceptedOnly ? totals.pendingHunks : 0,
    flags: kindsRaised(await analyse(workspace.store, context.settings, files.acceptedTree, tree)),
    rejectedAfterPush:
      pushedTree && anchors.includes(pushedCommit)
        ? await rejectedSincePush(context, workspace, { baseTree: files.baseTree, pushedTree, tree })
        : [],
    commits: [],
    concerns: [
      ...(await secretsIn(workspace, { base: files.baseTree, tree, sent }, changes, history.commits)),
      ...(history.isMoved ? [] : (to.concerns ?? [])),
      ...leftOut(uncovered, inSubmodules),
      ...unshownHistory(history.commits),
      ...(await submodulePointers(workspace, changes, isPushed)),
    ],
  }
  for (const { id, parents, message, owner, kept, holdsWithheld } of commits) {
    const isShown = kept && owner === 'agent' && shown.commits.length < MOST_PATCHES
    const patch = isShown ? `${message}\n${await patchExcerpt(git, parents[0] ?? id, id)}` : ''
    shown.commits.push({
      id,
      subject: message.split('\n', 1)[0] ?? '',
      by: owner === 'user' ? owner : 'agent',
      kept,
      holdsWithheld,
      patch,
    })
  }
  return { workspace, files, tree, history, shown }
}

async function anchorsOf(
  { log }: DeliveryContext,
  workspace: Workspace,
  { baseCommit, head }: Files,
  to: Destination,
  isStacked: boolean,
): Promise<string[]> {
  const { git } = workspace.store
  const { pushedCommit: pushed, unstacked, baseRef } = log.get(workspace.sessionId).workspace
  const stays =
    pushed && (to.kind === 'cloud' || (to.kind === 'forge' && !(await wasTakenBack(log, workspace, pushed))))
  const own = stays ? [pushed] : []
  if (to.kind === 'checkout') return [baseCommit]
  if (isStacked && !to.tip)
    throw new CoppiceError(
      'base-missing',
      `This session is based on another's branch, ${baseRef}, which is not there yet. Deliver that session first.`,
    )
  if (!to.tip) return [...own, baseCommit]
  if (unstacked && !(await isAncestor(git, unstacked.commit, to.tip)))
    throw new CoppiceError(
      'base-missing',
      `This session builds on the work of ${unstacked.branch}, which ${to.name} lacks. Bring ${to.name} up to date first.`,
    )
  // The other session's commits are not this one's to deliver. They may hold what was rejected there.
  if (isStacked && !(await isAncestor(git, baseCommit, to.tip))) return [...own, to.tip]
  const { text: delivered } = await git(['merge-base', head, to.tip], { okCodes: [1] })
  return [...own, ...(delivered ? [delivered] : []), baseCommit]
}
