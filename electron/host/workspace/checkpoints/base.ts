import type { Files } from '#shared/checkpoint.ts'
import { isAncestor, listRefs, treeOf } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import type { Worktree } from '../worktrees/worktree.ts'

export type Base = Pick<Files, 'baseCommit' | 'baseTree'>

/**
 * Where the branch, now at `head`, leaves its base branch. The base moves only when the branch takes in new
 * commits from there, so the session's work stays in view when that branch merges it, is rewritten or is deleted.
 */
export async function findBase(
  worktree: Worktree,
  baseRef: string,
  last: Files,
  head: string,
): Promise<Base> {
  const { git } = worktree
  const unmoved = { baseCommit: last.baseCommit, baseTree: last.baseTree }
  if (head === last.head) return unmoved
  if (worktree.borrowed) return { baseCommit: head, baseTree: await treeOf(git, head) }
  const tips = await tipsOfBase(git, baseRef)
  if (tips.length === 0) return unmoved
  const { text: fork } = await git(['merge-base', head, ...tips], { okCodes: [1] })
  if (!fork || fork === last.baseCommit) return unmoved
  const known = await Promise.all([
    isAncestor(git, fork, last.head),
    isAncestor(git, fork, last.baseCommit),
    wasMadeOn(worktree, fork),
  ])
  return known.includes(true) ? unmoved : { baseCommit: fork, baseTree: await treeOf(git, fork) }
}

/** The base branch here and on each remote. */
export async function tipsOfBase(git: Git, baseRef: string): Promise<string[]> {
  const refs = await listRefs(
    git,
    `refs/heads/${baseRef}`,
    `refs/remotes/${baseRef}`,
    `refs/remotes/*/${baseRef}`,
  )
  // Git also lists what lies under each name, such as every branch of a remote that is named like the base.
  return [...refs].filter(([name]) => name.endsWith(`/${baseRef}`)).map(([, oid]) => oid)
}

/** The user may commit in the worktree and merge that commit, both before Coppice next looks. */
export async function wasMadeOn({ git, branch }: Worktree, commit: string): Promise<boolean> {
  const { text } = await git([
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--encoding=UTF-8',
    '--format=%H %gs',
    `refs/heads/${branch}`,
    '--',
  ])
  return new RegExp(`^${commit} (commit|cherry-pick|revert|coppice: commit$)`, 'm').test(text)
}
