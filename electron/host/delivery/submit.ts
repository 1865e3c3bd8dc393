import { checksOn } from '#shared/checks.ts'
import type { Sent, Submission } from '#shared/contract/delivery.ts'
import { CoppiceError } from '#shared/problem.ts'
import { remoteBranchOf } from '#shared/workspace.ts'
import { checkSettings } from '../base/settings/check-settings.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { currentFiles } from '../workspace/review/state.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { creationPage } from './creation-page.ts'
import { clearDelivery } from './deliver.ts'
import { type DraftContext, pushWording } from './drafts.ts'
import { fetchRemoteBranch } from './fetch.ts'
import { makeWayForFirstPush } from './first-push.ts'
import { fullNameOn } from './forges/detect.ts'
import { blameBase } from './forges/forge.ts'
import type { SignedIn } from './forges/sign-in.ts'
import type { Access } from './git-login.ts'
import { pushBranch } from './push.ts'
import { forgeDestination, requireNewWork } from './pushable.ts'
import { nothingToDeliver, openWorkspace } from './readiness.ts'
import type { Route } from './route.ts'
import { findRoute } from './route.ts'
import { baseOnRemote } from './stacks/parents.ts'
import { confirmPushes } from './unconfirmed-pushes.ts'
import { withChecks } from './wording.ts'

/** Everything that a delivery to a remote has worked out before it commits. */
interface Outgoing {
  workspace: Workspace
  tree: string
  route: Route
  access: Access
  /** The branch's name on the remote. */
  branch: string
}

/** Commits, pushes, and opens or updates the pull request. Where that takes a browser, it only pushes. */
export async function submit(context: DraftContext, submission: Submission): Promise<Sent> {
  const { log, forges } = context
  const { acceptedOnly, pushOnly } = submission
  const workspace = await openWorkspace(context, submission.id)
  const files = await currentFiles(context, workspace)
  const tree = acceptedOnly ? files.acceptedTree : files.canonicalTree
  const { id, workspace: before } = log.get(submission.id)
  if (tree === files.baseTree && (before.pushedCommit ?? files.baseCommit) === files.baseCommit)
    throw nothingToDeliver(acceptedOnly, 'put in a pull request')
  const { repository } = workspace.worktree
  const git = checkoutGit(repository)
  const route = await findRoute(forges, git, before, submission.remote)
  // Signing in comes first, so that a missing token stops this before anything is committed or pushed.
  const signedIn = await forges.signIn(route.target, git).catch((error) => {
    if (pushOnly || (error.code === 'no-forge' && route.target.origin)) return undefined
    throw error
  })
  const access = { checkout: repository.path, remote: route.push, credential: signedIn?.credential }
  await confirmPushes(context, workspace, access, remoteBranchOf(before))
  await makeWayForFirstPush(context, workspace, access)
  const outgoing = { workspace, tree, route, access, branch: remoteBranchOf(log.get(id).workspace) }
  const sent = await (signedIn && !pushOnly
    ? asPullRequest(context, submission, outgoing, signedIn)
    : asBranch(context, submission, outgoing, signedIn))
  await currentFiles(context, workspace)
  return sent
}

async function commitAndPush(
  context: DraftContext,
  submission: Submission,
  { workspace, tree, route, access, branch }: Outgoing,
  { base, message, defaultBranch }: { base: string; message: string; defaultBranch?: string },
) {
  const { acceptedOnly, skipHooks } = submission
  const session = context.log.get(workspace.sessionId)
  // What the forge has decides what else would be pushed. If it cannot be asked, the push says why.
  const fetchBase = (name = '') => fetchRemoteBranch({ ...access, remote: route.target }, name)
  await fetchBase(base)
    .catch(() => defaultBranch && fetchBase(defaultBranch))
    .catch(() => {})
  const to = await forgeDestination(checkoutGit(workspace.worktree.repository), session, route, base)
  const cleared = await clearDelivery(context, { ...submission, tree: submission.tree ?? tree }, to)
  const work = await cleared.commit({ message, skipHooks })
  // Before the push, whose hook looks at the branch.
  await work.adopt()
  const said = await pushBranch(context, workspace, {
    ...{ ...access, branch, acceptedOnly, skipHooks },
    ...{ commit: work.commit, tree: work.tree, onto: to.tip },
    previous: session.workspace.pushedCommit,
    baseCommit: cleared.files.baseCommit,
  })
  return { ...work, said }
}

async function asBranch(
  context: DraftContext,
  submission: Submission,
  outgoing: Outgoing,
  signedIn?: SignedIn,
): Promise<Sent> {
  const { route, branch, workspace } = outgoing
  const session = context.log.get(workspace.sessionId)
  const { pullRequest, pullRequestStatus } = session.workspace
  const open = (pullRequestStatus?.state ?? 'open') === 'open' ? pullRequest : undefined
  const proposed = await pushWording(context, session.id, submission.acceptedOnly)
  const {
    title = proposed.title,
    base = open?.base ?? baseOnRemote(context, session, route),
    message = submission.title ?? proposed.message,
  } = submission
  const { said } = await commitAndPush(context, submission, outgoing, { ...signedIn, base, message })
  if (open) return { ...open, head: branch }
  const url = creationPage(route.push, branch, base, said)
  context.log.append(session.id, { type: 'branch.shared', pushed: { remote: route.push.name, url } })
  return { url, title, head: branch }
}

async function asPullRequest(
  context: DraftContext,
  submission: Submission,
  outgoing: Outgoing,
  { forge, site, defaultBranch }: SignedIn,
): Promise<Sent> {
  const { log } = context
  const { route, branch, workspace, tree } = outgoing
  const { repository } = workspace.worktree
  const session = log.get(workspace.sessionId)
  const { id } = session
  const head = { fullName: fullNameOn(site, route.push.path), branch }
  const open = await forge.findOpenPullRequest(head)
  if (submission.number && submission.number !== open?.number)
    throw new CoppiceError(
      'pull-request-closed',
      `#${submission.number} is no longer open, so nothing was sent. Create a new pull request instead.`,
    )
  if (!open) await requireNewWork(forge, checkoutGit(repository), session, tree)
  const usualBase = baseOnRemote(context, session, route) || defaultBranch
  // What has been edited on the forge since stays, unless it is replaced on purpose.
  const proposed = {
    ...(await pushWording(context, id, submission.acceptedOnly)),
    base: usualBase,
    ...(open && (await forge.pullRequest(open.number))),
  }
  if (proposed.base === session.workspace.unstacked?.branch) proposed.base = usualBase
  const {
    title = proposed.title,
    base = proposed.base,
    message = submission.title ?? proposed.message,
    draft = false,
  } = submission
  const work = await commitAndPush(context, submission, outgoing, { base, message, defaultBranch })
  const results = log.eventsOfType(id, 'check.ran').map(({ result }) => result)
  const checks = checksOn(checkSettings(context.settings, repository).commands, results, work.tree)
  const body = withChecks(submission.body ?? proposed.body, checks, work.commit)
  const fields = { head, base, title, body, draft: open?.draft ?? draft }
  const { url, number } = await (open
    ? forge.updatePullRequest(open.number, fields)
    : forge.createPullRequest(fields)
  ).catch(blameBase)
  const places = { remote: route.target.name, pushRemote: route.push.name, head: branch }
  const pullRequest = { url, number, title, body, base, ...places }
  log.append(id, { type: 'pull-request.saved', pullRequest })
  return pullRequest
}
