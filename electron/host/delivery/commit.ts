import { CoppiceError } from '#shared/problem.ts'
import { filesOf } from '../checkpoints/checkpoints.ts'
import { pinCommits } from '../checkpoints/pins.ts'
import { settle, writeAs } from '../checkpoints/record.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { readConfig } from '../git/config.ts'
import { isAncestor, treeOf } from '../git/refs.ts'
import { createGit, type Environment, GitError } from '../git/run.ts'
import { copyObjects } from '../git/trees.ts'
import { moveBranch } from '../worktrees/worktree.ts'
import { type CommitContext, type CommitRequest, passHooks } from './git-hooks.ts'

export interface Committed {
  commit: string
  tree: string
}

/** Commits the files exactly as review shows them, if the branch does not hold them yet. Returns its tip. */
export async function commitWorkingFiles(
  context: CommitContext,
  workspace: Workspace,
  request: CommitRequest,
): Promise<Committed> {
  const { worktree } = workspace
  const first = await stage(context, workspace)
  if (!first.changed) return { commit: first.head, tree: first.tree }
  const message = await passHooks(context, workspace, first.tree, request)
  // A hook may have reformatted files.
  const { tree, head } = await stage(context, workspace)
  const parent = (await isUndelivered(context, workspace, head)) ? `${head}^` : head
  const commit = await createCommit(worktree.repository, { tree, parents: [parent], message })
  await workspace.exclusive(async () => {
    await settle(context, workspace)
    await writeAs(context, workspace, { by: 'user', label: 'Committed' }, () =>
      moveBranch(worktree, { from: head, to: commit, why: 'commit' }),
    )
  })
  return { commit, tree }
}

/** A commit that Coppice made for a delivery that then failed. It is replaced, as it may hold what was rejected since. */
async function isUndelivered({ log }: CommitContext, { worktree, sessionId }: Workspace, head: string) {
  const { git, branch } = worktree
  const ref = `refs/heads/${branch}`
  const [made, holders] = await Promise.all([
    git(['log', '--walk-reflogs', '-1', '--no-show-signature', '--format=%gs', ref, '--']),
    git([
      'for-each-ref',
      '--format=%(refname)',
      '--contains',
      head,
      'refs/heads',
      'refs/remotes',
      'refs/tags',
    ]),
  ])
  return made.text === 'coppice: commit' && holders.text === ref && log.get(sessionId).pushedCommit !== head
}

/**
 * Commits the accepted hunks on top of `onto`, or else of the base, and leaves the branch alone. None of its
 * commits is an ancestor, because they may hold what was not accepted.
 */
export async function commitAccepted(
  context: CommitContext,
  workspace: Workspace,
  request: CommitRequest,
  onto?: string,
): Promise<Committed> {
  const { worktree, store, sessionId } = workspace
  const {
    acceptedTree: tree,
    baseCommit,
    baseTree,
  } = await workspace.exclusive(async () => {
    await settle(context, workspace)
    return filesOf(context.log, workspace)
  })
  const hasBase = onto !== undefined && (await isAncestor(worktree.git, baseCommit, onto))
  if (hasBase && (await treeOf(worktree.git, onto)) === tree) return { commit: onto, tree }
  await copyObjects(store.git, worktree.git, tree, baseTree)
  const message = await passHooks(context, workspace, tree, request)
  const parents = [...(onto ? [onto] : []), ...(hasBase ? [] : [baseCommit])]
  const commit = await createCommit(worktree.repository, { tree, parents, message })
  await pinCommits(worktree.git, sessionId, [commit])
  return { commit, tree }
}

function stage(context: CommitContext, workspace: Workspace) {
  return workspace.exclusive(async () => {
    const { canonicalTree: tree, head } = await settle(context, workspace)
    const headTree = await treeOf(workspace.worktree.git, head)
    if (tree !== headTree) await copyObjects(workspace.store.git, workspace.worktree.git, tree, headTree)
    return { tree, head, changed: tree !== headTree }
  })
}

export const NO_IDENTITY = /identity unknown|empty ident/

/** Made from the user's checkout, so that their identity and signing program apply and no worktree file does. */
export async function createCommit(
  repository: { path: string },
  {
    tree,
    parents,
    message,
    author,
  }: { tree: string; parents: string[]; message: string | Buffer; author?: Environment },
): Promise<string> {
  const git = createGit({ cwd: repository.path })
  const sign = (await readConfig(git, 'commit.gpgSign', 'bool')) === 'true' ? ['-S'] : []
  try {
    return (
      await git(['commit-tree', ...sign, ...parents.flatMap((parent) => ['-p', parent]), tree], {
        input: message,
        env: author,
      })
    ).text
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    const explanation = NO_IDENTITY.test(error.output)
      ? 'Git does not know who you are. Set `git config --global user.name` and `user.email`, then try again.'
      : `The commit could not be made: ${error.reason}. ${sign.length > 0 ? 'Check that your signing key is unlocked' : 'See the details'}, then try again.`
    throw new CoppiceError('commit-failed', explanation, error.output)
  }
}
