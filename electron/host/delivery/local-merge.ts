// Lands sessions on their local base branch. Everything is worked out apart, and the branch moves once, at the end.
import type { Merged, MergeMethod } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { type BytePath, displayPath } from '../git/byte-path.ts'
import { isAncestor, resolveCommit, treeOf } from '../git/refs.ts'
import type { Git } from '../git/run.ts'
import { copyObjects } from '../git/trees.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import { advanceBranch, type Branch, forkTreeOf, requireLocalBase } from './base-branch.ts'
import { commitAccepted, commitWorkingFiles, createCommit } from './commit.ts'
import { type CommitRequest, passHooks } from './git-hooks.ts'
import { mergeTrees } from './merge-trees.ts'
import { merging, noteMerged } from './merged.ts'
import {
  currentFiles,
  type Deliverable,
  type DeliveryContext,
  nothingToDeliver,
  openDeliverable,
} from './readiness.ts'

export interface LocalMerge {
  /** In order. They share a repository and a base branch. */
  sessions: { id: string; message: string }[]
  method: MergeMethod
  acceptedOnly?: boolean
  skipHooks?: boolean
  /** What a trial found. The result must be exactly that. */
  tested?: { tip: string; tree: string }
}

export const conflictWith = (
  name: string,
  paths: BytePath[],
  fix = 'Update the session from its base, then try again.',
) =>
  new CoppiceError(
    'merge-conflict',
    `Nothing was changed: this conflicts with ${name} in ${listed(paths.map(displayPath))}. ${fix}`,
  )

export async function mergeLocally(
  context: DeliveryContext,
  { sessions, tested, ...how }: LocalMerge,
): Promise<string> {
  const { log } = context
  const first = log.get(sessions[0]?.id ?? '')
  const repository = context.repositories.get(first.repositoryId)
  const git = checkoutGit(repository)
  const base = await requireLocalBase(git, first.baseRef)
  const outdated = () =>
    new CoppiceError(
      'trial-outdated',
      `${base.name} or a session's files have changed since the trial, perhaps by a commit hook, so nothing was merged. Try them again.`,
    )
  if (tested && tested.tip !== base.tip) throw outdated()
  let { tip } = base
  const landed: { workspace: Workspace; merged: Merged }[] = []
  for (const { id, message } of sessions) {
    const deliverable = await openDeliverable(context, id, how.acceptedOnly)
    const { commit, tree } = await landOne(
      context,
      deliverable,
      { name: base.name, tip },
      { ...how, message },
    )
    const { workspace, files } = deliverable
    landed.push({ workspace, merged: { into: base.name, commit, tree, baseTree: files.baseTree } })
    tip = commit
  }
  if (tested && tested.tree !== (await treeOf(git, tip))) throw outdated()
  try {
    for (const { workspace, merged } of landed) merging.save(workspace.folders, merged)
    await advanceBranch(repository, base, tip, log.list())
    for (const { workspace, merged } of landed) await noteMerged(context, workspace.sessionId, merged)
  } finally {
    for (const { workspace } of landed) merging.clear(workspace.folders)
  }
  return tip
}

/** Returns the commit that `onto` is to move to, and the session's tree that is in it. */
async function landOne(
  context: DeliveryContext,
  { workspace, files, tree }: Deliverable,
  onto: Branch,
  { method, acceptedOnly, ...request }: Pick<LocalMerge, 'method' | 'acceptedOnly'> & CommitRequest,
) {
  const { store, worktree } = workspace
  const { repository } = worktree
  const git = checkoutGit(repository)
  const ours = await treeOf(git, onto.tip)
  const fork = await forkTreeOf(git, context.log.get(workspace.sessionId), onto.tip)
  const mergeIn = async (base: string, theirs: string) => {
    const merge = await mergeTrees(store, { base, ours, theirs })
    if (merge.conflicts.length > 0) throw conflictWith(onto.name, merge.conflicts)
    return merge.tree
  }
  if ((await mergeIn(fork, tree)) === ours)
    throw nothingToDeliver(acceptedOnly, `merge that ${onto.name} lacks`)

  const hasBase = await isAncestor(git, files.baseCommit, onto.tip)
  if (!hasBase) await requireOwnChangesOnly(git, context.log.get(workspace.sessionId), onto, method)

  const work = await (acceptedOnly ? commitAccepted : commitWorkingFiles)(context, workspace, request)
  await currentFiles(context, workspace)
  const commit = async (result: string, parents: string[], text: string) => {
    await copyObjects(store.git, git, result, ours)
    return {
      commit: await createCommit(repository, { tree: result, parents, message: text }),
      tree: work.tree,
    }
  }
  if (method !== 'squash' && hasBase && (await isAncestor(git, onto.tip, work.commit))) return work
  const result = await mergeIn(fork, work.tree)
  if (method === 'merge')
    return commit(result, [onto.tip, work.commit], `Merge branch '${worktree.branch}'\n`)
  // Its commits can be replayed only if none of them has landed already.
  if (method === 'squash' || fork !== files.baseTree)
    return commit(result, [onto.tip], await squashMessage(work.commit))
  const rebased = await replay({ workspace, files, tree }, onto, work.commit)
  if ((await treeOf(git, rebased)) === result) return { commit: rebased, tree: work.tree }
  throw new CoppiceError(
    'merge-conflict',
    'Its commits cannot be replayed to the same files, because of a merge among them. Squash or merge instead.',
  )

  /** If the files have just been committed, the hooks have had their say on that commit's message. */
  async function squashMessage(made: string): Promise<string> {
    if (made === files.head) return passHooks(context, workspace, tree, request)
    return (
      await git(['show', '--no-patch', '--no-show-signature', '--encoding=UTF-8', '--format=%B', made, '--'])
    ).text
  }
}

/** For a session that started from commits that `onto` lacks. Review has not shown those. */
async function requireOwnChangesOnly(
  git: Git,
  { baseRef, baseCommit }: Session,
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

async function replay({ workspace, files }: Deliverable, onto: Branch, last: string): Promise<string> {
  const { store, worktree } = workspace
  const git = checkoutGit(worktree.repository)
  const format = '--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%B%x00'
  const flags = ['--reverse', '--topo-order', '--no-merges', '--date=raw', '--no-commit-header', format]
  const { text } = await store.git(['rev-list', ...flags, last, `^${files.baseCommit}`, `^${onto.tip}`, '--'])
  let { tip } = onto
  for (const entry of text.split('\0\n').filter(Boolean)) {
    const [commit = '', parent = '', name, email, date, message = ''] = entry.split('\0')
    const [base, ours, theirs] = (await Promise.all(
      [parent, tip, commit].map((one) => treeOf(git, one)),
    )) as [string, string, string]
    const { tree, conflicts } = await mergeTrees(store, { base, ours, theirs })
    if (conflicts.length > 0)
      throw conflictWith(onto.name, conflicts, 'Only one of its commits does, so squash or merge instead.')
    if (tree === ours) continue
    await copyObjects(store.git, git, tree, ours)
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date }
    tip = await createCommit(worktree.repository, { tree, parents: [tip], message, author })
  }
  return tip
}
