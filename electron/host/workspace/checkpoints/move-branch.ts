import { joinNul, splitNul } from '../../base/git/byte-path.ts'
import { currentBranch } from '../../base/git/refs.ts'
import { flagsOf, sparseSettings } from '../worktrees/sparse.ts'
import { findLeftOut } from './left-out.ts'
import type { WorkspaceTools } from './workspace.ts'

/** Moves the session's branch and the worktree's index. The files stay as they are. */
export async function moveBranch(
  workspace: WorkspaceTools,
  move: { from: string; to: string; why: string },
): Promise<void> {
  const { git, branch, borrowed } = workspace.worktree
  if (borrowed) throw new Error(`${branch} is the user's branch.`)
  await git(['update-ref', '-m', `coppice: ${move.why}`, `refs/heads/${branch}`, move.to, move.from])
  if ((await currentBranch(git)) !== branch) return
  // Only with these does git notice that a file which was left out is now on disk.
  const sparse = flagsOf((await sparseSettings(workspace.worktree)) ?? {})
  await git([...sparse, 'read-tree', '--reset', move.to])
  if (sparse.length === 0) return
  const absent = splitNul((await git([...sparse, 'ls-files', '--deleted', '-z'])).stdout)
  const input = joinNul([...(await findLeftOut(workspace, absent))])
  await git([...sparse, 'update-index', '--skip-worktree', '-z', '--stdin'], { input })
}
