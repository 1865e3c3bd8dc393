import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import pLimit from 'p-limit'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { currentBranch, resolveCommit } from '../../base/git/refs.ts'
import { GitError } from '../../base/git/run.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { checkoutGit, gitAt } from './repositories.ts'
import { inheritSparseness } from './sparse.ts'
import { openWorktree, type Worktree } from './worktree.ts'

// Git reads every worktree's entry while adding one, and fails on an entry that is half written.
const oneAtATime = pLimit(1)

/** Safe to call again after a failure: it carries on from whatever was made. `prefill` may save the checkout some work. */
export async function createWorktree(
  repository: KnownRepository,
  session: Session,
  prefill: (worktree: Worktree) => Promise<void>,
): Promise<Worktree> {
  const { worktree: path, branch } = session.workspace
  try {
    if (!existsSync(join(path, '.git'))) {
      await ensureBranch(repository, branch, [session.workspace.files?.head, session.workspace.baseCommit])
      await register(repository, path, branch)
    }
    // No agent has been here yet, so the worktree's own .git file can still be believed.
    const git = gitAt(join(path, '.git'))
    const [current, { text: gitDir }] = await Promise.all([
      currentBranch(git),
      git(['rev-parse', '--absolute-git-dir']),
    ])
    if (current !== branch) throw new Error(`${path} already exists`)
    const worktree = await openWorktree({ repository, path, gitDir, branch })
    if (await inheritSparseness(worktree, session.workspace.folder)) return worktree
    await prefill(worktree)
    // Git LFS files are filled afterwards, with progress and a way to skip them.
    await worktree.git(['read-tree', '--reset', '-u', 'HEAD'], { env: { GIT_LFS_SKIP_SMUDGE: '1' } })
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

/** Makes the branch unless it is there, at the first of `starts` that the repository has. */
export async function ensureBranch(
  repository: KnownRepository,
  branch: string,
  starts: (string | undefined)[],
): Promise<void> {
  const git = checkoutGit(repository)
  if (await resolveCommit(git, `refs/heads/${branch}`)) return
  const found = await Promise.all(starts.map((start) => start && resolveCommit(git, start)))
  // Not through simple-git, which waits 50 ms after a command that prints nothing. Every start would pay that.
  await git(['branch', '--no-track', '--create-reflog', branch, found.find(Boolean) ?? starts.at(-1) ?? ''])
}

/** Tells git of a worktree at `path`, and puts nothing there but the `.git` file. */
export function register(repository: KnownRepository, path: string, branch: string): Promise<void> {
  return oneAtATime(async () => {
    await mkdir(dirname(path), { recursive: true })
    await checkoutGit(repository)(['worktree', 'add', '--no-checkout', path, branch])
  })
}

function fixFor(cause: string, path: string): string {
  const obstacle = /'refs\/heads\/([^']+)' exists/.exec(cause)?.[1]
  if (obstacle)
    return `A branch named "${obstacle}" is in the way of branches under ${obstacle}/. Rename it, then retry.`
  if (/already (checked out|used by)/.test(cause))
    return 'Switch that checkout to another branch, then retry.'
  if (cause.endsWith('already exists')) return 'Move what is there away, then retry.'
  if (/ENOSPC|No space left/.test(cause)) return 'Free some disk space, then retry.'
  if (/filter/.test(cause)) return 'Install or repair the git filter that this repository uses, then retry.'
  return `Check that the repository is still in place and that ${dirname(path)} is a folder you can write to, then retry.`
}
