import type { Merged } from '#shared/landing.ts'
import type { Session } from '#shared/session.ts'
import { isAncestor, treeOf } from '../base/git/refs.ts'
import { newId } from '../base/store/ids.ts'
import { intentFile } from '../base/store/intents.ts'
import type { DataLayout } from '../base/store/layout.ts'
import { currentFiles } from '../workspace/review/state.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { mergeTrees } from './merge-trees.ts'
import type { ForgeContext } from './others-commits.ts'
import type { DeliveryContext } from './readiness.ts'
import { unstack } from './stacks/parents.ts'
import { fetchForgeBase } from './upstream.ts'

/** There from before the base branch moves until the session knows of it. */
export const merging = intentFile<Merged>('merging')

/** What has landed counts as accepted, so that delivering accepted hunks later does not take it back. */
export async function noteMerged(context: DeliveryContext, id: string, merged: Merged): Promise<void> {
  const { log } = context
  const { acceptedTree: treeBefore = merged.tree } = log.get(id).workspace.files ?? {}
  const decision = { id: newId(), verdict: 'accept' as const, treeBefore, treeAfter: merged.tree }
  const accepted = treeBefore === merged.tree ? [] : [{ type: 'review.decided' as const, decision }]
  log.append(id, ...accepted, { type: 'session.merged', merged })
  await currentFiles(context, await context.workspaces.open(id))
  unstack(context)
}

export async function finishInterruptedMerges(context: DeliveryContext, layout: DataLayout): Promise<void> {
  await Promise.allSettled(
    context.log.list().map(async ({ id, workspace: { repositoryId, merged: known } }) => {
      const merged = merging.read(layout.session(id))
      if (!merged) return
      const git = checkoutGit(context.repositories.get(repositoryId))
      if (
        known?.commit !== merged.commit &&
        (await isAncestor(git, merged.commit, `refs/heads/${merged.into}`))
      )
        await noteMerged(context, id, merged)
      merging.clear(layout.session(id))
    }),
  )
}

/** Whether the forge's branch has a merged pull request's commit, or else its changes. */
export async function hasReached(
  context: ForgeContext,
  session: Session,
  branch: string,
  commit: string,
): Promise<boolean> {
  const { files, pushedTree: theirs } = session.workspace
  const { tip } = await fetchForgeBase(
    context.forges,
    context.repositories.get(session.workspace.repositoryId),
    session,
    branch,
  )
  const { store } = await context.workspaces.trees(session.id)
  if (!files || !theirs || (await isAncestor(store.git, commit, tip))) return true
  const ours = await treeOf(store.git, tip)
  return (await mergeTrees(store, { base: files.baseTree, ours, theirs })).tree === ours
}
