import type { WorkspaceState } from '#shared/workspace.ts'
// What every agent is told of where it works.

export function whereabouts({ checkout, onlyReads, branch, baseRef, folder }: WorkspaceState) {
  const inFolder = folder ? ` The task is in its folder ${folder}, where commands start.` : ''
  if (!checkout)
    return {
      place: `You work in a git worktree of your own, on the branch ${branch}, from ${baseRef}.${inFolder}`,
      git: 'Stay on this branch. You may commit, but do not push: the user reviews your changes and opens the pull request.',
    }
  return {
    place: `You ${onlyReads ? 'read' : 'work in'} the user's own folder, which has their uncommitted work and may have their app running.${inFolder}`,
    git: 'Leave what you did not change as it is. Do not commit, stash, reset or switch branches: the user does that.',
  }
}
