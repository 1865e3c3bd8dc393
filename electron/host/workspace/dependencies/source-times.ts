// A compiler that goes by the times of files would rebuild everything in a new worktree, or, worse, take the
// checkout's build for that of a file which differs.
import { lstatSync, lutimesSync } from 'node:fs'
import { lutimes } from 'node:fs/promises'
import { type BytePath, onDisk, splitNul } from '../../base/git/byte-path.ts'
import type { Git } from '../../base/git/run.ts'
import { insideFolderOf } from '../worktrees/anchored.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import { branchTip, type Worktree } from '../worktrees/worktree.ts'

const list = async (git: Git, args: string[]) => splitNul((await git(args)).stdout)

/** The tracked files that may differ between the user's checkout and the worktree. */
export async function differingFiles(worktree: Worktree): Promise<Set<BytePath>> {
  const checkout = checkoutGit(worktree.repository)
  const status = ['status', '-z', '--untracked-files=no', '--no-renames', '--ignore-submodules']
  const [committed, ...uncommitted] = await Promise.all([
    list(checkout, ['diff-tree', '-r', '-z', '--name-only', 'HEAD', await branchTip(worktree), '--']),
    list(checkout, status),
    list(worktree.git, status),
  ])
  return new Set([...committed, ...uncommitted.flat().map((entry) => entry.slice(3) as BytePath)])
}

/** As if the checkout had been switched to the session's files: only those that differ are new. */
export async function alignTimes(
  worktree: Worktree,
  folder: string,
  differing: Set<BytePath>,
): Promise<void> {
  const now = Date.now()
  for (const path of await list(worktree.git, ['ls-files', '-z', '--', `:(literal)${folder}`])) {
    const file = onDisk(worktree.path, path)
    if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) continue
    const original = lstatSync(onDisk(worktree.repository.path, path), { throwIfNoEntry: false })
    const seconds = (original && !differing.has(path) ? original.mtimeMs : now) / 1000
    lutimesSync(file, seconds, seconds)
  }
  await worktree.git(['update-index', '-q', '--ignore-submodules', '--refresh'], { okCodes: [1] })
}

/** Has the project's own code built again. What the checkout built may hold its path, as that of test data. */
export async function touchSources(worktree: Worktree, ending: string): Promise<void> {
  const now = new Date()
  for (const path of await list(worktree.git, ['ls-files', '-z', '--', `*${ending}`]))
    await insideFolderOf(worktree.path, path, (file) => lutimes(file, now, now)).catch(() => {})
}
