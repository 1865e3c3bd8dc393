import type { WorkspaceTools } from './workspace.ts'

/** Checkpoints borrow a commit's objects, so a ref keeps `git gc` off it once the branch has moved on. */
export async function pinCommit({ worktree, sessionId }: WorkspaceTools, commit: string): Promise<void> {
  await worktree.git(['update-ref', `refs/coppice/${sessionId}/${commit}`, commit])
}
