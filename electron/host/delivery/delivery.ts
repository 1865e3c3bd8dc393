import type { PullRequestDraft, Submission } from '#shared/contract/delivery.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { PullRequest } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { isActive, replyText, type Session } from '#shared/session.ts'
import { requireUninterrupted } from '../checkpoints/interruption.ts'
import { settle } from '../checkpoints/record.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import { treeOf } from '../git/refs.ts'
import { readReview } from '../review/state.ts'
import { keychain } from '../secrets/keychain.ts'
import { rememberSecret } from '../secrets/mask.ts'
import type { RepositoryTable } from '../store/repository-table.ts'
import { checkoutGit, requireTrust } from '../worktrees/repositories.ts'
import { type CommitContext, commitWorkingFiles } from './commit.ts'
import { tokenAccount } from './forges/credentials.ts'
import { detectForge } from './forges/detect.ts'
import { signIn } from './forges/sign-in.ts'
import { pushBranch } from './push.ts'
import { findRemote } from './remote.ts'

export interface DeliveryContext extends CommitContext {
  repositories: RepositoryTable
  workspaces: Workspaces
}

/** Takes a session's work from its worktree to a pull request. */
export class Delivery {
  readonly #context: DeliveryContext
  readonly #underWay = new Set<string>()

  constructor(context: DeliveryContext) {
    this.#context = context
  }

  get busy(): boolean {
    return this.#underWay.size > 0
  }

  async draft(id: string): Promise<PullRequestDraft> {
    const session = this.#context.log.get(id)
    const { remote, base } = await this.#remoteOf(session)
    const proposed = { title: session.title, body: this.#lastAnswer(session), base, ...session.pullRequest }
    return {
      title: proposed.title,
      body: proposed.body,
      base: proposed.base,
      destination: `${remote.host}/${remote.owner}/${remote.repo}`,
    }
  }

  async saveToken(id: string, token: string): Promise<void> {
    const { remote } = await this.#remoteOf(this.#context.log.get(id))
    await keychain.write(tokenAccount(remote), rememberSecret(token))
  }

  async submit(submission: Submission): Promise<PullRequest> {
    const session = this.#context.log.get(submission.id)
    if (isActive(session))
      throw new CoppiceError(
        'session-working',
        'The agent is still working. Wait for it or stop it, then try again.',
      )
    if (this.#underWay.has(session.id))
      throw new CoppiceError('delivery-under-way', 'This pull request is already being sent.')
    this.#underWay.add(session.id)
    try {
      return await this.#deliver(session, submission)
    } finally {
      this.#underWay.delete(session.id)
    }
  }

  async #deliver(session: Session, submission: Submission): Promise<PullRequest> {
    const { log, settings, workspaces } = this.#context
    const { id, branch } = session
    const { repository, git, remote } = await this.#remoteOf(session)
    requireTrust(repository)
    const workspace = await workspaces.open(id)
    await requireUninterrupted(workspace)
    const review = () =>
      workspace.exclusive(async () =>
        readReview(this.#context, workspace, await settle(this.#context, workspace)),
      )
    const { files } = await review()
    if (files.canonicalTree === files.baseTree && !session.pushedCommit) {
      throw new CoppiceError(
        'no-changes',
        'This session has no changes, so there is nothing to put in a pull request.',
      )
    }
    // Signing in comes first, so that a missing token stops this before anything is committed or pushed.
    const { forge, credential, defaultBranch } = await signIn(await detectForge(remote, settings), git)
    const proposed = await this.draft(id)
    const { title = proposed.title, body = proposed.body, draft = false } = submission
    const base = submission.base ?? (proposed.base || defaultBranch)

    const commit = await commitWorkingFiles(this.#context, workspace, title)
    await pushBranch({
      checkout: repository.path,
      remote,
      branch,
      commit,
      previous: session.pushedCommit,
      credential,
    })
    log.append(id, { type: 'branch.pushed', commit, tree: await treeOf(git, commit) })
    const fields = { head: branch, base, title, body, draft }
    const open = await forge.findOpenPullRequest(branch)
    const { url, number } = await (open
      ? forge.updatePullRequest(open.number, { ...fields, draft: open.draft })
      : forge.createPullRequest(fields))
    const pullRequest = { url, number, title, body, base }
    log.append(id, { type: 'pull-request.saved', pullRequest })
    await review()
    return pullRequest
  }

  async #remoteOf({ repositoryId, baseRef }: Session) {
    const repository = this.#context.repositories.get(repositoryId)
    const git = checkoutGit(repository)
    return { repository, git, ...(await findRemote(git, baseRef)) }
  }

  #lastAnswer({ id }: Session): string {
    const events = currentEvents(
      this.#context.log.eventsOfType(id, 'model.replied', 'checkpoint.created', 'checkpoint.restored'),
    )
    const answer = events.findLast(
      (event) => event.type === 'model.replied' && event.parts.every(({ type }) => type !== 'tool-call'),
    )
    return answer?.type === 'model.replied' ? replyText(answer.parts) : ''
  }
}
