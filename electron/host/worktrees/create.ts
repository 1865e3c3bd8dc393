import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import pLimit from 'p-limit'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { resolveCommit } from '../git/refs.ts'
import { GitError } from '../git/run.ts'
import type { KnownRepository } from '../store/repository-table.ts'
import { checkoutGit } from './repositories.ts'
import { openWorktree, type Worktree } from './worktree.ts'

// Git reads every worktree's entry while adding one, and fails on an entry that is half written.
const oneAtATime = pLimit(1)

/** Safe to call again after a failure: it carries on from whatever was made. */
export async function createWorktree(repository: KnownRepository, session: Session): Promise<Worktree> {
  const { worktree: path, branch } = session
  try {
    if (!existsSync(join(path, '.git'))) await oneAtATime(() => register(repository, session))
    // No agent has been here yet, so the worktree's own .git file can still be believed.
    const gitDir = (await checkoutGit({ path })(['rev-parse', '--absolute-git-dir'])).text
    const worktree = await openWorktree({ repository, path, gitDir, branch })
    await worktree.git(['read-tree', '--reset', '-u', 'HEAD'])
    return worktree
  } catch (error) {
    const cause = error instanceof GitError ? error.reason : messageOf(error)
    throw new CoppiceError(
      'worktree-failed',
      `The worktree could not be created: ${cause}. ${fixFor(cause, path)}`,
      error instanceof GitError ? error.output : undefined,
    )
  }
}

async function register(
  repository: KnownRepository,
  { worktree, branch, baseCommit }: Session,
): Promise<void> {
  const git = checkoutGit(repository)
  await mkdir(dirname(worktree), { recursive: true })
  if (!(await resolveCommit(git, `refs/heads/${branch}`)))
    await git(['branch', '--no-track', branch, baseCommit])
  await git(['worktree', 'add', '--no-checkout', worktree, branch])
}

function fixFor(cause: string, path: string): string {
  if (cause.includes("'refs/heads/coppice' exists")) {
    return 'A branch named "coppice" is in the way of branches under coppice/. Rename it, then retry.'
  }
  if (/ENOSPC|No space left/.test(cause)) return 'Free some disk space, then retry.'
  if (/filter/.test(cause)) return 'Install or repair the git filter that this repository uses, then retry.'
  return `Check that the repository is still in place and that ${dirname(path)} is a folder you can write to, then retry.`
}
