import { checksOn } from '#shared/checks.ts'
import type { Submission } from '#shared/contract/delivery.ts'
import type { PullRequest } from '#shared/events.ts'
import { checkSettings } from '../settings/check-settings.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import { commitAccepted, commitWorkingFiles } from './commit.ts'
import { type DraftContext, pushWording } from './drafts.ts'
import { pushBranch } from './push.ts'
import { requireNewWork, requirePushedBase } from './pushable.ts'
import { currentFiles, nothingToDeliver, openDeliverable } from './readiness.ts'
import { findRoute } from './route.ts'
import { withChecks } from './wording.ts'

/** Commits, pushes, and opens or updates the pull request. */
export async function submit(context: DraftContext, submission: Submission): Promise<PullRequest> {
  const { log, forges } = context
  const { acceptedOnly, skipHooks, draft = false } = submission
  const { workspace, files, tree } = await openDeliverable(context, submission.id, acceptedOnly)
  const session = log.get(submission.id)
  const { id, pushedCommit: previous } = session
  if (tree === files.baseTree && (!previous || previous === files.baseCommit))
    throw nothingToDeliver(acceptedOnly, 'put in a pull request')
  const { repository } = workspace.worktree
  const git = checkoutGit(repository)
  // Signing in comes first, so that a missing token stops this before anything is committed or pushed.
  const { push, target, ...route } = await findRoute(forges, git, session, submission.remote)
  const { forge, credential, defaultBranch } = await forges.signIn(target, git)
  const head = { owner: push.owner, branch: session.pullRequest?.head ?? session.branch }
  const open = await forge.findOpenPullRequest(head)
  if (!open) await requireNewWork(forge, git, session, tree)
  // What has been edited on the forge since stays, unless it is replaced on purpose.
  const proposed = {
    ...(await pushWording(context, id, acceptedOnly)),
    base: route.base || defaultBranch,
    ...(open && (await forge.pullRequest(open.number))),
  }
  const {
    title = proposed.title,
    base = proposed.base,
    message = submission.title ?? proposed.message,
  } = submission

  if (acceptedOnly) await requirePushedBase(git, session, `${target.name}/${base}`)
  const onto = session.pushedAccepted ? previous : undefined
  const work = await (acceptedOnly
    ? commitAccepted(context, workspace, { message, skipHooks }, onto)
    : commitWorkingFiles(context, workspace, { message, skipHooks }))
  const { commit } = work
  await pushBranch(context, workspace, {
    checkout: repository.path,
    remote: push,
    branch: head.branch,
    commit,
    previous,
    credential,
    baseCommit: files.baseCommit,
    acceptedOnly,
    skipHooks,
  })
  log.append(id, { type: 'branch.pushed', ...work, acceptedOnly })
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
