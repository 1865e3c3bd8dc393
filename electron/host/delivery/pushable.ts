// Reasons why a push would deliver something other than what review shows.

import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { isAncestor, resolveCommit } from '../base/git/refs.ts'
import type { Git } from '../base/git/run.ts'
import { concern } from './concerns.ts'
import type { Forge } from './forges/forge.ts'
import type { Destination } from './plan.ts'
import type { Route } from './route.ts'

/** As of the last fetch. */
export async function forgeDestination(
  git: Git,
  session: Session,
  { push, target }: Route,
  base: string,
): Promise<Destination> {
  const { files, pushedCommit, baseRef } = session.workspace
  const name = `${target.name}/${base}`
  const tip = await resolveCommit(git, `refs/remotes/${name}`)
  const known = [`--remotes=${target.name}`, `--remotes=${push.name}`]
  const range = [
    files?.baseCommit ?? session.workspace.baseCommit,
    '--not',
    ...known,
    ...(pushedCommit ? [pushedCommit] : []),
  ]
  const { text } = await git(['rev-list', '--oneline', '--encoding=UTF-8', ...range, '--'])
  const commits = text.split('\n').filter(Boolean)
  const sentence = `It would also push ${count(commits.length, 'commit')} of ${baseRef} that you have not pushed.`
  const concerns = commits[0] ? [concern('unpushed', commits, sentence, commits.slice(0, 50).join('\n'))] : []
  return { kind: 'forge', name, tip, concerns }
}

/** Once its pull request is merged, a session's next one must build on that. */
export async function requireNewWork(forge: Forge, git: Git, session: Session, tree: string): Promise<void> {
  const { pullRequest, pushedTree, files, unstacked } = session.workspace
  if (!pullRequest || !files) return
  const { state, mergeCommit, number, base } = await forge.pullRequest(pullRequest.number)
  if (state !== 'merged' || base === unstacked?.branch) return
  if (tree === pushedTree)
    throw new CoppiceError('no-changes', `#${number} has been merged, and nothing has changed since.`)
  if (mergeCommit && !(await isAncestor(git, mergeCommit, files.head)))
    throw new CoppiceError(
      'update-needed',
      `#${number} has been merged. Update the session from its base, then try again for a new pull request.`,
    )
}
