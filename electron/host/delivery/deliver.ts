// Every way in which work leaves a session passes through here.

import type { Selection } from '#shared/contract/delivery.ts'
import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { type BytePath, displayPath } from '../base/git/byte-path.ts'
import { treeOf } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import { copyObjects, diffTrees, isRegularFile, readBlob, type TreeChange } from '../base/git/trees.ts'
import { withoutLayout } from '../workspace/checkpoints/formatting.ts'
import { moveBranch } from '../workspace/checkpoints/move-branch.ts'
import { pinCommits } from '../workspace/checkpoints/pins.ts'
import { transact } from '../workspace/checkpoints/transaction.ts'
import { editTree } from '../workspace/checkpoints/workspace.ts'
import { currentFiles, readReview } from '../workspace/review/state.ts'
import { forkTreeOf } from './base-branch.ts'
import { COMMITTED, REBUILT } from './branch-commits.ts'
import { createCommit } from './commit.ts'
import { requireAllowed } from './concerns.ts'
import { type CommitRequest, passHooks } from './git-hooks.ts'
import { buildHistory } from './history.ts'
import { conflictWith, mergeTrees } from './merge-trees.ts'
import { type Destination, type Planned, planDelivery } from './plan.ts'
import type { DeliveryContext } from './readiness.ts'

export interface Committed {
  commit: string
  /** The session's tree that is in it. */
  tree: string
  /** As the hooks left it. Undefined if the kept commits have all of the work. */
  message?: string
  /** Puts the session's branch on the commit, where that holds its files. */
  adopt(): Promise<void>
}

export interface Cleared extends Planned {
  commit(request: CommitRequest): Promise<Committed>
}

/** Refuses unless the tree is the one that the user saw, and they have allowed each concern. */
export async function clearDelivery(
  context: DeliveryContext,
  selection: Selection,
  to: Destination,
): Promise<Cleared> {
  const planned = await planDelivery(context, selection, to)
  requireAllowed(planned.shown.concerns, selection.allow)
  return {
    ...planned,
    commit: (request) => commitTree(context, planned, to, request, !selection.acceptedOnly),
  }
}

async function commitTree(
  context: DeliveryContext,
  planned: Planned,
  to: Destination,
  request: CommitRequest,
  isWhole: boolean,
): Promise<Committed> {
  const { workspace, files, history } = planned
  const { store, worktree, sessionId } = workspace
  const parent = await buildHistory(context, workspace, history)
  const parentTree = await treeOf(store.git, parent)
  const placed = async (tree: string) => {
    if (!history.isMoved || !to.tip) return tree
    const base = await forkTreeOf(store.git, context.log.get(sessionId), to.tip)
    const merge = await mergeTrees(store, { base, ours: await treeOf(store.git, to.tip), theirs: tree })
    if (merge.conflicts[0]) throw conflictWith(to.name, merge.conflicts)
    return merge.tree
  }
  let { tree } = planned
  let [commit, message] = [parent, undefined as string | undefined]
  let result = await placed(tree)
  if (result !== parentTree) {
    const partly = await changedPaths(store.git, tree, files.canonicalTree)
    await copyObjects(store.git, worktree.git, tree, files.baseTree)
    const passed = await passHooks(
      context,
      workspace,
      {
        tree,
        takesRewrite: (path) => !partly.has(path),
        parent: history.isMoved ? files.baseCommit : parent,
      },
      request,
    )
    if (passed.staged) tree = await withFormatting(context, planned, passed.staged, partly)
    if (tree !== planned.tree) result = await placed(tree)
    await copyObjects(store.git, worktree.git, result, parentTree)
    message = passed.message
    commit = await createCommit(worktree.repository, { tree: result, parents: [parent], message })
  }
  await pinCommits(worktree.git, sessionId, [commit])
  const adopt = () =>
    transact(context, workspace, async (transaction) => {
      const { head } = await transaction.read()
      if (isWhole && !history.isMoved && head === files.head && head !== commit)
        await transaction.write({ by: 'user', label: message ? COMMITTED : REBUILT }, () =>
          moveBranch(workspace, { from: head, to: commit, why: 'commit' }),
        )
      await readReview(transaction)
    })
  return { commit, tree, message, adopt }
}

const changedPaths = async (git: Git, from: string, to: string) =>
  new Set((await diffTrees(git, from, to)).map(({ path }) => path))

/** A hook may lay the delivered files out anew. Anything else that it writes there, or stages, nobody has seen. */
async function withFormatting(
  context: DeliveryContext,
  { workspace, files, tree }: Planned,
  staged: BytePath[],
  partly: Set<BytePath>,
): Promise<string> {
  const { git } = workspace.store
  const delivered = await changedPaths(git, files.baseTree, tree)
  const { canonicalTree } = await currentFiles(context, workspace)
  const changes = (await diffTrees(git, files.canonicalTree, canonicalTree)).filter(
    ({ path }) => !partly.has(path) && (delivered.has(path) || staged.includes(path)),
  )
  const wordsOf = async (oid: string) => withoutLayout((await readBlob(git, oid)).toString('latin1'))
  const isLayout = async ({ before, after }: TreeChange) =>
    before && after && isRegularFile(after) && (await wordsOf(before.oid)) === (await wordsOf(after.oid))
  const unseen: string[] = []
  for (const change of changes) if (!(await isLayout(change))) unseen.push(displayPath(change.path))
  if (!unseen[0]) return editTree(workspace, tree, changes)
  throw new CoppiceError(
    'hook-changed-files',
    `${listed(unseen)} changed while the commit hooks ran, so nothing was delivered. Review that, then try again.`,
  )
}

/** For a delivery that nobody is there to repeat. The second one checks what the hooks wrote. */
export const againAfterHooks = <Result>(deliver: () => Promise<Result>): Promise<Result> =>
  deliver().catch((error) => (error?.code === 'hook-changed-files' ? deliver() : Promise.reject(error)))
