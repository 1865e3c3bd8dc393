import type { PullRequest } from '#shared/events.ts'
import { readConfig } from '../base/git/config.ts'
import type { Git } from '../base/git/run.ts'
import type { Forges } from './forges/sign-in.ts'
import { findRemote, isAt, listRemotes, type Remote, requireRemote } from './remote.ts'

/** Where a branch is pushed, and where its pull request is opened. With a fork they differ. */
export interface Route {
  push: Remote
  target: Remote
  /** The base branch's name there. Empty for a tag or a commit. */
  base: string
  /** The remotes that it could be opened on. */
  choices: Remote[]
}

export async function findRoute(
  forges: Forges,
  git: Git,
  { baseRef, pullRequest }: { baseRef: string; pullRequest?: PullRequest },
  wanted?: string,
): Promise<Route> {
  const { remote, base } = await findRemote(git, baseRef)
  if (pullRequest) {
    const named = (name?: string) => (name ? requireRemote(git, name) : remote)
    const [push, target] = [await named(pullRequest.pushRemote), await named(pullRequest.remote)]
    return { push, target: withFork(target, push), base, choices: [target] }
  }
  const choices = (await listRemotes(git)).filter(({ host }) => host === remote.host)
  const pushName =
    (await readConfig(git, `branch.${baseRef}.pushRemote`)) ??
    (await readConfig(git, 'remote.pushDefault')) ??
    'origin'
  const own = choices.find(({ name }) => name === pushName) ?? remote
  // With no token this cannot be known, and submitting says so.
  const parentName =
    choices.length > 1 &&
    (await forges.use(own, git, (forge) => forge.repository()).catch(() => undefined))?.parent
  const parent = parentName ? choices.find((choice) => isAt(choice, parentName)) : undefined
  const inFamily = parent && [own.name, parent.name].includes(remote.name)
  const target = wanted ? await requireRemote(git, wanted) : inFamily ? parent : remote
  const push = target.name === parent?.name ? own : target
  return { push, target: withFork(target, push), base, choices }
}

const withFork = (target: Remote, push: Remote): Remote =>
  push.path === target.path ? target : { ...target, forkPath: push.path }
