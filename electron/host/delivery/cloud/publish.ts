// Gets a session's files to where a cloud agent can start from them.

import { isHookFailure } from '#shared/landing.ts'
import { CoppiceError, type Problem, toProblem } from '#shared/problem.ts'
import { count, shorten } from '#shared/words.ts'
import { isAncestor, treeOf } from '../../base/git/refs.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import { currentFiles } from '../../workspace/review/state.ts'
import { againAfterHooks, clearDelivery } from '../deliver.ts'
import { fetchRemoteBranch } from '../fetch.ts'
import { type Destination, planDelivery } from '../plan.ts'
import { pushBranch } from '../push.ts'
import { confirmPushes } from '../unconfirmed-pushes.ts'
import type { CloudTurn } from './cloud-turn.ts'

export interface Published {
  commit: string
  /** The branch on GitHub that a pull request would go into. */
  base: string
  /** The one that has `commit`. Undefined when the base has all of the session's files. */
  branch?: string
}

export function unlessMissing(error: unknown): undefined {
  if (!toProblem(error).detail?.includes("couldn't find remote ref")) throw error
}

async function findBase(cloudTurn: CloudTurn): Promise<{ base: string; tip: string }> {
  const { turn, route, defaultBranch } = cloudTurn
  const fetch = async (base: string) => ({ base, tip: await fetchRemoteBranch(cloudTurn.access, base) })
  const wanted = turn.latest().workspace.pullRequest?.base ?? (route.base || defaultBranch)
  return (await fetch(wanted).catch(unlessMissing)) ?? fetch(defaultBranch)
}

export async function publish(cloudTurn: CloudTurn): Promise<Published> {
  const { context, turn, git } = cloudTurn
  const { base, tip } = await findBase(cloudTurn)
  const { head, canonicalTree } = await currentFiles(context, turn.workspace)
  const branch = turn.latest().workspace.pullRequest?.head ?? turn.latest().workspace.branch
  await confirmPushes(context, turn.workspace, cloudTurn.access, branch)
  const { pushedCommit, pushedTree } = turn.latest().workspace
  if (pushedCommit && pushedTree === canonicalTree) return { commit: pushedCommit, base, branch }
  const isCommitted = canonicalTree === (await treeOf(git, head))
  if (!pushedCommit && isCommitted && (await isAncestor(git, head, tip))) return { commit: head, base }

  const commits = Number(
    (await git(['rev-list', '--count', head, `^${tip}`, `^${pushedCommit ?? tip}`, '--'])).text,
  )
  await requireConsent(cloudTurn, branch, [
    ...(commits > 0 ? [count(commits, 'commit')] : []),
    ...(isCommitted ? [] : ['uncommitted changes']),
  ])
  const push = (skipHooks = false) =>
    againAfterHooks(() => commitAndPush(cloudTurn, { kind: 'cloud', name: base, tip }, branch, skipHooks))
  const commit = await push().catch(async (error) => {
    if (!(await maySkipHooks(cloudTurn, branch, toProblem(error)))) throw error
    return push(true)
  })
  return { commit, base, branch }
}

async function commitAndPush(
  { context, turn, access, address }: CloudTurn,
  to: Destination,
  branch: string,
  skipHooks: boolean,
) {
  const { id, title: message } = turn.latest()
  const { tree: seen, concerns } = (await planDelivery(context, { id }, to)).shown
  const reason = `${concerns.map(({ text }) => text).join(' ')} Allow this to push even so.`
  const isAllowed =
    concerns[0] &&
    (await turn.ask({ kind: 'push', branch, destination: address }, reason)).outcome === 'allowed'
  const cleared = await clearDelivery(
    context,
    { id, tree: seen, allow: isAllowed ? concerns.map(({ key }) => key) : [] },
    to,
  )
  const { commit, tree, adopt } = await cleared.commit({ message, skipHooks })
  await adopt()
  await pushBranch(context, turn.workspace, {
    ...access,
    branch,
    commit,
    tree,
    baseCommit: filesOf(context.log, turn.workspace).baseCommit,
    skipHooks,
  })
  return commit
}

async function maySkipHooks(
  { turn, address }: CloudTurn,
  branch: string,
  problem: Problem,
): Promise<boolean> {
  if (!isHookFailure(problem)) return false
  const lastWords = shorten(problem.detail?.split('\n').slice(-5).join(' ') ?? '', 500)
  const { outcome } = await turn.ask(
    { kind: 'push', branch, destination: address },
    `${problem.message.split('. ')[0]}. Allow this to push without the git hooks, this once.${lastWords && ` It said: ${lastWords}`}`,
  )
  return outcome === 'allowed'
}

/** Asked once for a branch, at every permission level: picking a cloud target is not asking for a push. */
async function requireConsent(
  { turn, address }: CloudTurn,
  branch: string,
  contents: string[],
): Promise<void> {
  const wasGiven = turn
    .events()
    .some(
      (event) =>
        event.type === 'approval.answered' &&
        event.outcome === 'allowed' &&
        event.approval.request.kind === 'push' &&
        event.approval.request.branch === branch,
    )
  if (wasGiven && !turn.latest().workspace.pushedAccepted) return
  const { outcome } = await turn.ask(
    { kind: 'push', branch, destination: address },
    `The agent starts from what is on GitHub, which lacks this session's ${contents.join(' and ') || 'present files'}. Every change is pushed, accepted or not, now and with later messages.`,
  )
  turn.signal.throwIfAborted()
  if (outcome !== 'allowed')
    throw new CoppiceError(
      'cloud-not-pushed',
      'Nothing was pushed, so the agent did not start. Retry, or hand the session to another target.',
    )
}
