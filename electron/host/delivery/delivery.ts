import { checksOn } from '#shared/checks.ts'
import type { MergeRequest, PullRequestDraft, Submission, Wording } from '#shared/contract/delivery.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { PullRequest } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { replyText, type Session } from '#shared/session.ts'
import type { Exchanges } from '../models/exchanges.ts'
import type { Providers } from '../models/providers.ts'
import { keychain } from '../secrets/keychain.ts'
import { rememberSecret } from '../secrets/mask.ts'
import { checkSettings } from '../settings/check-settings.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import { commitAccepted, commitWorkingFiles } from './commit.ts'
import { tokenAccount } from './forges/credentials.ts'
import type { Forges } from './forges/sign-in.ts'
import { type LocalMerge, mergeLocally } from './local-merge.ts'
import { pushBranch } from './push.ts'
import { countUnpushed, requireNewWork, requirePushedBase } from './pushable.ts'
import { currentFiles, type DeliveryContext, nothingToDeliver, openDeliverable } from './readiness.ts'
import { findRemote } from './remote.ts'
import { findRoute } from './route.ts'
import { inCommitStyle, inTemplate, readHabits, withChecks, withoutChecks } from './wording.ts'
import { writeWithModel } from './write-draft.ts'

type Context = DeliveryContext & { forges: Forges; providers: Providers; exchanges: Exchanges }

/** Takes a session's work from its worktree to a pull request, or to the local base branch. */
export class Delivery {
  readonly #context: Context
  readonly #underWay = new Set<string>()

  constructor(context: Context) {
    this.#context = context
  }

  get busy(): boolean {
    return this.#underWay.size > 0
  }

  /** Without a model, and without a forge. */
  async wording(id: string, acceptedOnly?: boolean): Promise<Wording> {
    const session = this.#context.log.get(id)
    const { subjects, template } = await this.#habits(session)
    const title = inCommitStyle(session.title, subjects)
    const closes = session.issue ? `Closes #${session.issue}` : ''
    const body = inTemplate(
      [this.#lastAnswer(session, acceptedOnly), closes].filter(Boolean).join('\n\n'),
      template,
    )
    return { title, message: title, body }
  }

  async draft(id: string): Promise<PullRequestDraft> {
    const session = this.#context.log.get(id)
    const { push, target, base, choices } = await findRoute(
      this.#context.forges,
      this.#gitOf(session),
      session,
    )
    const { title, body, message, ...rest } = { ...(await this.wording(id)), base, ...session.pullRequest }
    const describe = ({ host, owner, repo }: typeof push) => `${host}/${owner}/${repo}`
    return {
      title,
      body: withoutChecks(body),
      message,
      base: rest.base,
      destination: describe(push),
      unpushed: await countUnpushed(this.#gitOf(session), session, `${target.name}/${rest.base}`),
      remote: target.name,
      remotes: choices.map((choice) => ({ name: choice.name, address: describe(choice) })),
    }
  }

  async generate(id: string, acceptedOnly?: boolean): Promise<Wording> {
    const { log, workspaces } = this.#context
    const session = log.get(id)
    const { files } = session
    if (!files) throw nothingToDeliver(acceptedOnly, 'describe')
    const { store } = await workspaces.trees(session.id)
    const trees = [files.baseTree, acceptedOnly ? files.acceptedTree : files.canonicalTree]
    const { text: patch } = await store.git([
      '-c',
      'core.bigFileThreshold=200k',
      'diff-tree',
      '-r',
      '--stat',
      '-p',
      '-M',
      '-D',
      ...trees,
    ])
    const task = log.eventsOfType(session.id, 'message.sent')[0]?.message.text ?? session.title
    const about = {
      ...(await this.#habits(session)),
      task,
      answer: this.#lastAnswer(session, acceptedOnly),
      patch,
    }
    const written = await writeWithModel(this.#context, session, about)
    const closes =
      session.issue && !written.body.includes(`#${session.issue}`) ? `\n\nCloses #${session.issue}` : ''
    return { ...written, body: written.body + closes }
  }

  async saveToken(id: string, token: string): Promise<void> {
    const session = this.#context.log.get(id)
    const { remote } = await findRemote(this.#gitOf(session), session.baseRef)
    await keychain.write(tokenAccount(remote), rememberSecret(token))
  }

  submit(submission: Submission): Promise<PullRequest> {
    return this.alone([submission.id], () => this.#deliver(submission))
  }

  merge({ id, message, method = 'merge', acceptedOnly }: MergeRequest): Promise<string> {
    return this.mergeAll([id], { method, acceptedOnly }, message)
  }

  mergeAll(ids: string[], how: Omit<LocalMerge, 'sessions'>, message?: string): Promise<string> {
    return this.alone(ids, async () => {
      const sessions = await Promise.all(
        ids.map(async (id) => ({ id, message: message ?? (await this.wording(id)).message })),
      )
      return mergeLocally(this.#context, { ...how, sessions })
    })
  }

  /** One delivery at a time for each session. */
  async alone<Result>(idsOrPrefixes: string[], work: () => Promise<Result>): Promise<Result> {
    const ids = idsOrPrefixes.map((id) => this.#context.log.get(id).id)
    if (ids.some((id) => this.#underWay.has(id)))
      throw new CoppiceError('delivery-under-way', "This session's work is already being delivered.")
    for (const id of ids) this.#underWay.add(id)
    try {
      return await work()
    } finally {
      for (const id of ids) this.#underWay.delete(id)
    }
  }

  async #deliver(submission: Submission): Promise<PullRequest> {
    const context = this.#context
    const { log, forges } = context
    const { acceptedOnly, draft = false } = submission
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
      ...(await this.wording(id, acceptedOnly)),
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
      ? commitAccepted(context, workspace, message, onto)
      : commitWorkingFiles(context, workspace, message))
    const { commit } = work
    await pushBranch({
      checkout: repository.path,
      remote: push,
      branch: head.branch,
      commit,
      previous,
      credential,
      baseCommit: files.baseCommit,
      acceptedOnly,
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

  #gitOf({ repositoryId }: Session) {
    return checkoutGit(this.#context.repositories.get(repositoryId))
  }

  #habits(session: Session) {
    return readHabits(this.#gitOf(session), session.files?.baseCommit ?? session.baseCommit)
  }

  /** What answers a slash command, such as an agent's status, says nothing of the work. */
  #lastAnswer({ id, changes }: Session, acceptedOnly?: boolean): string {
    // It would tell of work that is being left out.
    if (acceptedOnly && changes?.pendingHunks) return ''
    const types = ['message.sent', 'model.replied', 'checkpoint.created', 'checkpoint.restored'] as const
    let [answer, isCommand] = ['', false]
    for (const event of currentEvents(this.#context.log.eventsOfType(id, ...types))) {
      if (event.type === 'message.sent') isCommand = /^\/[\w:-]+(\s|$)/.test(event.message.text)
      if (
        event.type === 'model.replied' &&
        !isCommand &&
        event.parts.every(({ type }) => type !== 'tool-call')
      )
        answer = replyText(event.parts) || answer
    }
    return answer
  }
}
