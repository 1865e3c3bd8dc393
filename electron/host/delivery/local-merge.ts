// Lands sessions on their local base branch. Everything is worked out apart, and the branch moves once, at the end.

import type { Selection } from '#shared/contract/delivery.ts'
import type { Merged, MergeMethod } from '#shared/landing.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { isAncestor, resolveCommit, treeOf } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import { copyObjects } from '../base/git/trees.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { advanceBranch, type Branch, forkTreeOf, requireLocalBase } from './base-branch.ts'
import { listCommits } from './branch-commits.ts'
import { findCarried } from './carried-files.ts'
import { createCommit } from './commit.ts'
import { type Cleared, type Committed, clearDelivery } from './deliver.ts'
import { plainWording } from './drafts.ts'
import { passHooks } from './git-hooks.ts'
import { conflictWith, landedResultOf, mergeOnTop } from './merge-trees.ts'
import { merging, noteMerged } from './merged.ts'
import { type DeliveryContext, nothingToDeliver } from './readiness.ts'
import { replay } from './replay.ts'

export interface LocalMerge {
  /** In order. They share a repository and a base branch. */
  sessions: (Selection & { message?: string })[]
  method: MergeMethod
  skipHooks?: boolean
  /** What a trial found. The result must be exactly that. */
  tested?: { tip: string; tree: string }
}

export async function mergeLocally(
  context: DeliveryContext,
  { sessions, tested, ...how }: LocalMerge,
): Promise<string> {
  const { log } = context
  const first = log.get(sessions[0]?.id ?? '')
  const repository = context.repositories.get(first.workspace.repositoryId)
  const git = checkoutGit(repository)
  const base = await requireLocalBase(git, first.workspace.baseRef)
  const outdated = () =>
    new CoppiceError(
      'trial-outdated',
      `${base.name} or a session's files have changed since the trial, perhaps by a commit hook, so nothing was merged. Try them again.`,
    )
  if (tested && tested.tip !== base.tip) throw outdated()
  let { tip } = base
  const landed: { workspace: Workspace; merged: Merged; work: Committed }[] = []
  for (const selection of sessions) {
    const onto = { name: base.name, tip }
    const cleared = await clearDelivery(context, selection, { kind: 'branch', ...onto })
    const { commit, work } = await landOne(
      context,
      cleared,
      onto,
      { ...how, ...selection },
      landed.map(({ workspace }) => workspace.sessionId),
    )
    const merged = { into: base.name, commit, tree: work.tree, baseTree: cleared.files.baseTree }
    landed.push({ workspace: cleared.workspace, merged, work })
    tip = commit
  }
  if (tested && tested.tree !== (await treeOf(git, tip))) throw outdated()
  const carried = (await Promise.all(landed.map(({ workspace }) => findCarried(log, workspace)))).flat()
  try {
    for (const { workspace, merged } of landed) merging.save(workspace.folders, merged)
    await advanceBranch(repository, base, tip, log.list(), carried)
    for (const { workspace, merged, work } of landed) {
      await work.adopt()
      await noteMerged(context, workspace.sessionId, merged)
    }
  } finally {
    for (const { workspace } of landed) merging.clear(workspace.folders)
  }
  return tip
}

/** Returns the commit that `onto` is to move to, and the session's work that is in it. */
async function landOne(
  context: DeliveryContext,
  cleared: Cleared,
  onto: Branch,
  {
    method,
    acceptedOnly,
    skipHooks,
    message: typed,
  }: Pick<LocalMerge, 'method' | 'skipHooks'> & LocalMerge['sessions'][number],
  alongside: string[],
) {
  const { workspace, files, tree, history } = cleared
  const { store, worktree, sessionId } = workspace
  const { repository } = worktree
  const git = checkoutGit(repository)
  const ours = await treeOf(git, onto.tip)
  const fork = await forkTreeOf(git, context.log.get(sessionId), onto.tip)
  const mergeIn = async (theirs: string) => {
    const merge = await mergeOnTop(
      workspace,
      { base: fork, ours, theirs },
      landedResultOf(context.log, sessionId, alongside, acceptedOnly),
    )
    if (merge.conflicts.length > 0) throw conflictWith(onto.name, merge.conflicts)
    return merge.tree
  }
  if ((await mergeIn(tree)) === ours) throw nothingToDeliver(acceptedOnly, `merge that ${onto.name} lacks`)

  const hasBase = history.isMoved || (await isAncestor(git, files.baseCommit, onto.tip))
  if (!hasBase) await requireOwnChangesOnly(git, context.log.get(sessionId), onto, method)

  const request = { message: typed ?? (await plainWording(context, sessionId)).message, skipHooks }
  const work = await cleared.commit(request)
  const isUnused = typed !== undefined && !work.message
  const kept = { tree, parent: files.baseCommit, takesRewrite: () => false }
  const passedMessage = async () =>
    work.message ?? (await passHooks(context, workspace, kept, request)).message
  const commit = async (result: string, parents: string[], message: string) => {
    await copyObjects(store.git, git, result, ours)
    return { commit: await createCommit(repository, { tree: result, parents, message }), work }
  }
  if (isUnused && method === 'rebase')
    throw invalidInput(
      'The kept commits have all of the work, so a rebase makes none for this message. Leave it out, or squash.',
    )
  if (method !== 'squash' && !isUnused && hasBase && (await isAncestor(git, onto.tip, work.commit)))
    return { commit: work.commit, work }
  const result = await mergeIn(work.tree)
  if (method === 'merge')
    return commit(
      result,
      [onto.tip, work.commit],
      isUnused ? await passedMessage() : `Merge branch '${worktree.branch}'\n`,
    )
  // Its commits can be replayed only if none of them has landed already.
  if (method === 'squash' || fork !== files.baseTree) return commit(result, [onto.tip], await passedMessage())
  const own = await listCommits(store.git, [
    '--no-merges',
    work.commit,
    `^${files.baseCommit}`,
    `^${onto.tip}`,
  ])
  const { tip: rebased, conflicts } = await replay(workspace, own, onto.tip)
  if (conflicts[0])
    throw conflictWith(onto.name, conflicts, 'Only one of its commits does, so squash or merge instead.')
  if ((await treeOf(git, rebased)) === result) return { commit: rebased, work }
  throw new CoppiceError(
    'merge-conflict',
    'Its commits cannot be replayed to the same files, because of a merge among them. Squash or merge instead.',
  )
}

/** For a session that started from commits that `onto` lacks. Review has not shown those. */
async function requireOwnChangesOnly(
  git: Git,
  { workspace: { baseRef, baseCommit } }: Session,
  onto: Branch,
  method: MergeMethod,
) {
  const remoteTip = await resolveCommit(git, `refs/remotes/${baseRef}`)
  if (remoteTip && !(await isAncestor(git, baseCommit, remoteTip)))
    throw new CoppiceError(
      'base-missing',
      `Nothing was merged: this session started from commits that ${baseRef} lacks, such as a pull request's. Merge those first.`,
    )
  if (method === 'merge')
    throw new CoppiceError(
      'base-missing',
      `Nothing was merged: this session started from commits that ${onto.name} lacks, and a merge would bring them along. Pull them first, or squash or rebase to land only its own changes.`,
    )
}
