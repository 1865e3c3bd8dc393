import { checksOn } from '#shared/checks.ts'
import type { Submission } from '#shared/contract/delivery.ts'
import type { PullRequest } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { checkSettings } from '../base/settings/check-settings.ts'
import { currentFiles } from '../workspace/review/state.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { clearDelivery } from './deliver.ts'
import { type DraftContext, pushWording } from './drafts.ts'
import { pushBranch } from './push.ts'
import { forgeDestination, requireNewWork } from './pushable.ts'
import { nothingToDeliver, openWorkspace } from './readiness.ts'
import { findRoute } from './route.ts'
import { confirmPushes } from './unconfirmed-pushes.ts'
import { fetchForgeBase } from './upstream.ts'
import { withChecks } from './wording.ts'

/** Commits, pushes, and opens or updates the pull request. */
export async function submit(context: DraftContext, submission: Submission): Promise<PullRequest> {
  const { log, forges } = context
  const { acceptedOnly, skipHooks, draft = false } = submission
  const workspace = await openWorkspace(context, submission.id)
  const files = await currentFiles(context, workspace)
  const tree = acceptedOnly ? files.acceptedTree : files.canonicalTree
  let session = log.get(submission.id)
  const { id } = session
  const { pushedCommit = files.baseCommit } = session.workspace
  if (tree === files.baseTree && pushedCommit === files.baseCommit)
    throw nothingToDeliver(acceptedOnly, 'put in a pull request')
  const { repository } = workspace.worktree
  const git = checkoutGit(repository)
  // Signing in comes first, so that a missing token stops this before anything is committed or pushed.
  const route = await findRoute(forges, git, session.workspace, submission.remote)
  const { push, target } = route
  const { forge, credential, defaultBranch } = await forges.signIn(target, git)
  const head = { owner: push.owner, branch: session.workspace.pullRequest?.head ?? session.workspace.branch }
  const access = { checkout: repository.path, remote: push, credential }
  await confirmPushes(context, workspace, access, head.branch)
  session = log.get(id)
  const open = await forge.findOpenPullRequest(head)
  if (submission.number && submission.number !== open?.number)
    throw new CoppiceError(
      'pull-request-closed',
      `#${submission.number} is no longer open, so nothing was sent. Create a new pull request instead.`,
    )
  if (!open) await requireNewWork(forge, git, session, tree)
  // What has been edited on the forge since stays, unless it is replaced on purpose.
  const proposed = {
    ...(await pushWording(context, id, acceptedOnly)),
    base: route.base || defaultBranch,
    ...(open && (await forge.pullRequest(open.number))),
  }
  if (proposed.base === session.workspace.unstacked?.branch) proposed.base = route.base || defaultBranch
  const {
    title = proposed.title,
    base = proposed.base,
    message = submission.title ?? proposed.message,
  } = submission

  // What the forge has decides what else would be pushed. If it cannot be asked, the push says why.
  const fetchBase = (name: string) => fetchForgeBase(forges, repository, session, name, submission.remote)
  await fetchBase(base)
    .catch(() => fetchBase(defaultBranch))
    .catch(() => {})
  const to = await forgeDestination(git, session, route, base)
  const cleared = await clearDelivery(context, { ...submission, tree: submission.tree ?? tree }, to)
  const work = await cleared.commit({ message, skipHooks })
  // Before the push, whose hook looks at the branch.
  await work.adopt()
  const { commit } = work
  await pushBranch(context, workspace, {
    ...access,
    branch: head.branch,
    commit,
    tree: work.tree,
    previous: session.workspace.pushedCommit,
    baseCommit: files.baseCommit,
    acceptedOnly,
    skipHooks,
  })
  const results = log.eventsOfType(id, 'check.ran').map(({ result }) => result)
  const checks = checksOn(checkSettings(context.settings, repository).commands, results, work.tree)
  const body = withChecks(submission.body ?? proposed.body, checks, commit)
  const fields = { head, base, title, body, draft: open?.draft ?? draft }
  const { url, number } = await (open
    ? forge.updatePullRequest(open.number, fields)
    : forge.createPullRequest(fields))
  const pullRequest = {
    url,
    number,
    title,
    body,
    base,
    remote: target.name,
    pushRemote: push.name,
    head: head.branch,
  }
  log.append(id, { type: 'pull-request.saved', pullRequest })
  await currentFiles(context, workspace)
  return pullRequest
}
