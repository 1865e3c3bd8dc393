import { listed } from '#shared/words.ts'
import type { WorkspaceState } from '#shared/workspace.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
// What every agent is told of where it works.

export function whereabouts(
  { checkout, onlyReads, branch, baseRef, folder }: WorkspaceState,
  parts: Workspace[],
) {
  const others = parts.map(({ worktree }) => `${worktree.repository.name} in ${worktree.path}`)
  const more =
    (folder ? ` The task is in its folder ${folder}, where commands start.` : '') +
    (others[0]
      ? ` The task also covers other repositories, each in a worktree of yours: ${listed(others, others.length)}. Name their files by absolute paths.`
      : '')
  if (!checkout)
    return {
      place: `You work in a git worktree of your own, on the branch ${branch}, from ${baseRef}.${more}`,
      git: 'Stay on this branch. You may commit, but do not push: the user reviews your changes and opens the pull request.',
    }
  return {
    place: `You ${onlyReads ? 'read' : 'work in'} the user's own folder, which has their uncommitted work and may have their app running.${more}`,
    git: 'Leave what you did not change as it is. Do not commit, stash, reset or switch branches: the user does that.',
  }
}
