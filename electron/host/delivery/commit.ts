import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import { beginStep, settle, writeAs } from '../checkpoints/record.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Execution } from '../execution/execution.ts'
import type { Place } from '../execution/place.ts'
import { hooksOf } from '../execution/private-git-setup.ts'
import { readConfig } from '../git/config.ts'
import { treeOf } from '../git/refs.ts'
import { createGit, GitError } from '../git/run.ts'
import { copyObjects } from '../git/trees.ts'
import { moveBranch } from '../worktrees/worktree.ts'

export interface CommitContext extends Records {
  execution: Execution
}

const HOOK_TIMEOUT_MS = 10 * 60_000
const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg']

/** Commits the files exactly as review shows them, if the branch does not hold them yet. Returns its tip. */
export async function commitWorkingFiles(
  context: CommitContext,
  workspace: Workspace,
  title: string,
): Promise<string> {
  const { worktree } = workspace
  let staged = await stage(context, workspace)
  if (!staged.changed) return staged.head
  let message = `${title}\n`
  const hooks = (await hooksOf(worktree)).folder
  if (COMMIT_HOOKS.some((hook) => existsSync(join(hooks, hook)))) {
    message = await context.execution.keepOpen(workspace.sessionId, async () => {
      const { execution } = context
      const place = await execution.places.get(workspace, execution.defaultPlace(workspace.sessionId))
      const end = await workspace.exclusive(() =>
        beginStep(context, workspace, { by: 'script', label: 'Commit hooks' }),
      )
      return runCommitHooks(place, workspace, { hooks, tree: staged.tree, message }).finally(() =>
        workspace.exclusive(end),
      )
    })
    // A hook may have reformatted files.
    staged = await stage(context, workspace)
  }
  const commit = await createCommit(workspace, staged, message)
  await workspace.exclusive(async () => {
    await settle(context, workspace)
    await writeAs(context, workspace, { by: 'user', label: 'Committed for the pull request' }, () =>
      moveBranch(worktree, { from: staged.head, to: commit, why: 'commit for the pull request' }),
    )
  })
  return commit
}

function stage(context: CommitContext, workspace: Workspace) {
  return workspace.exclusive(async () => {
    const { canonicalTree: tree, head } = await settle(context, workspace)
    const headTree = await treeOf(workspace.worktree.git, head)
    if (tree !== headTree) await copyObjects(workspace.store.git, workspace.worktree.git, tree, headTree)
    return { tree, head, changed: tree !== headTree }
  })
}

/** Hooks run the project's code, which the agent may have changed, so they run where its commands do. */
async function runCommitHooks(
  place: Place,
  { worktree, folders }: Workspace,
  commit: { hooks: string; tree: string; message: string },
) {
  await mkdir(folders.scratch, { recursive: true })
  const file = join(folders.scratch, 'COMMIT_EDITMSG')
  const shell = (script: string, input?: string) =>
    place.supervisor.collect({ argv: ['sh', '-c', script, 'sh', file], cwd: worktree.path, input })
  await place.beforeCommand()
  await place.git(['read-tree', '--reset', commit.tree])
  await shell('cat > "$1"', commit.message)
  for (const [hook = '', ...args] of [
    ['pre-commit'],
    ['prepare-commit-msg', file, 'message'],
    ['commit-msg', file],
  ]) {
    const command = [
      '-c',
      `core.hooksPath=${commit.hooks}`,
      'hook',
      'run',
      '--ignore-missing',
      hook,
      '--',
      ...args,
    ]
    await place.git(command, { signal: AbortSignal.timeout(HOOK_TIMEOUT_MS) }).catch((error) => {
      if (!(error instanceof GitError)) throw error
      const message = `The repository's ${hook} hook failed, so nothing was committed. Mend what it reports, or ask the agent to, then try again.`
      throw new CoppiceError('hook-failed', message, error.output)
    })
  }
  return (await shell('cat "$1"')).stdout.toString()
}

/** Made from the user's checkout, so that their identity and signing program apply and no worktree file does. */
async function createCommit(
  { worktree }: Workspace,
  { tree, head }: { tree: string; head: string },
  message: string,
): Promise<string> {
  const git = createGit({ cwd: worktree.repository.path })
  const sign = (await readConfig(git, 'commit.gpgSign', 'bool')) === 'true' ? ['-S'] : []
  try {
    return (await git(['commit-tree', ...sign, '-p', head, tree], { input: message })).text
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    const explanation = /identity unknown|empty ident/.test(error.output)
      ? 'Git does not know who you are. Set `git config --global user.name` and `user.email`, then try again.'
      : `The commit could not be made: ${error.reason}. ${sign.length > 0 ? 'Check that your signing key is unlocked' : 'See the details'}, then try again.`
    throw new CoppiceError('commit-failed', explanation, error.output)
  }
}
