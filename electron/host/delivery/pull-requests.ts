import { isDeepStrictEqual } from 'node:util'
import type { MergeMethod, PullRequestStatus } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { count, listed } from '#shared/words.ts'
import { maskedProblem } from '../base/secrets/mask.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import type { BlockedReports } from '../sessions/approvals/blocked.ts'
import type { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { requireAllowed } from './concerns.ts'
import type { Forge, PullRequestState, Remark, Reviews } from './forges/forge.ts'
import type { Forges } from './forges/sign-in.ts'
import { hasReached } from './merged.ts'
import { findOthers } from './others-commits.ts'
import { findRoute } from './route.ts'
import { parentOf, unstack } from './stacks.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  blocked: BlockedReports
  forges: Forges
}

/** Follows each session's pull request on its forge, while someone is looking at the board. */
export class PullRequests {
  readonly #context: Context
  #watchers = 0
  #timer?: NodeJS.Timeout
  #polling = false
  #polledAt = 0

  constructor(context: Context) {
    this.#context = context
  }

  /** Returns the way to stop. */
  watch(): () => void {
    this.#watchers++
    this.#timer ??= setInterval(() => this.#pollIfDue(), 1000).unref()
    return () => {
      if (--this.#watchers > 0) return
      clearInterval(this.#timer)
      this.#timer = undefined
    }
  }

  async refresh(id: string): Promise<Session> {
    const { log } = this.#context
    // Were its parent's merge not known yet, a merge into that branch would pass for one that counts.
    const parent = parentOf(this.#context, log.get(id))
    if (parent?.workspace.pullRequest && !parent.workspace.merged)
      await this.refresh(parent.id).catch(() => {})
    unstack(this.#context)
    const before = log.get(id)
    const { status, mergeCommit, base } = await this.on(id, async (forge, number) => {
      const pull = await this.#retargeted(before, forge, await forge.pullRequest(number))
      const { state, draft, conflicts } = pull
      const isOpen = state === 'open'
      const checks = isOpen
        ? (await forge.checks(pull.head.commit)).map((check) => ({ name: check.name, state: check.state }))
        : []
      const reviews = isOpen ? await forge.reviews(number) : { verdicts: [], remarks: [] }
      const newComments = this.unsent(id, reviews).length
      const others = isOpen ? await findOthers(this.#context, before, pull.head.commit) : []
      const found: PullRequestStatus = {
        state,
        draft,
        head: pull.head.commit,
        conflicts: isOpen && conflicts,
        checks,
        review: verdictOf(reviews),
        newComments,
        others: others[0] ? others : undefined,
      }
      return { ...pull, status: found }
    })
    const commit = mergeCommit ?? status.head
    const isNewlyMerged = status.state === 'merged' && before.workspace.merged?.commit !== commit
    const into = base === before.workspace.unstacked?.branch ? await this.#baseOnForge(before) : base
    if (isNewlyMerged && !(await hasReached(this.#context, before, into, commit))) status.missingFrom = into
    const session = log.get(id)
    // What was asked before a push says nothing of it.
    if (session.workspace.pushedCommit !== before.workspace.pushedCommit) return session
    const saved = (value: unknown) => JSON.parse(JSON.stringify(value ?? null))
    if (
      session.workspace.pollProblem ||
      !isDeepStrictEqual(saved(status), saved(session.workspace.pullRequestStatus))
    )
      log.append(session.id, { type: 'pull-request.polled', status })
    const { pushedTree: tree, files, merged } = session.workspace
    if (isNewlyMerged && !status.missingFrom && tree && files && merged?.commit !== commit) {
      log.append(session.id, {
        type: 'session.merged',
        merged: { into, commit, tree, baseTree: files.baseTree },
      })
      unstack(this.#context)
    }
    return log.get(id)
  }

  /** An open pull request follows its session off a branch that has been merged. */
  async #retargeted(session: Session, forge: Forge, pull: PullRequestState): Promise<PullRequestState> {
    const { pullRequest, unstacked } = session.workspace
    if (pull.state !== 'open' || pull.base !== unstacked?.branch || !pullRequest) return pull
    const base = await this.#baseOnForge(session)
    await forge.updatePullRequest(pull.number, { ...pull, base })
    this.#context.log.append(session.id, {
      type: 'pull-request.saved',
      pullRequest: { ...pullRequest, base },
    })
    return forge.pullRequest(pull.number)
  }

  async #baseOnForge(session: Session): Promise<string> {
    const { forges, repositories } = this.#context
    return (
      await findRoute(
        forges,
        checkoutGit(repositories.get(session.workspace.repositoryId)),
        session.workspace,
      )
    ).base
  }

  /** Merges the commit that the card has shown, and is refused if the branch has moved on from it. */
  async merge(id: string, method: MergeMethod, allow?: string[]): Promise<Session> {
    const session = this.#context.log.get(id)
    const { pullRequestStatus, pushedCommit = '' } = session.workspace
    const seen = pullRequestStatus?.head ?? pushedCommit
    const others = await findOthers(this.#context, session, seen)
    const text = `Others have pushed ${count(others.length, 'commit')} that you have not reviewed: ${listed(others, 5)}.`
    if (others[0]) requireAllowed([{ kind: 'others', key: seen, text }], allow)
    if (session.workspace.unstacked || parentOf(this.#context, session)) await this.refresh(id)
    await this.on(id, async (forge, number) => {
      const { state } = await forge.pullRequest(number)
      if (state !== 'open') throw new CoppiceError('forge-refused', `#${number} is already ${state}.`)
      await forge.merge(number, method, seen).catch((error) => {
        if (!/head (out of date|branch was modified)/i.test(error.message)) throw error
        throw new CoppiceError(
          error.code,
          `${error.message} It has new commits. Look at those, refresh, and try again.`,
        )
      })
    })
    return this.refresh(id)
  }

  unsent(id: string, { remarks }: Reviews): Remark[] {
    const { log } = this.#context
    const sent = new Set(
      log.eventsOfType(log.get(id).id, 'pull-request.commented').flatMap(({ commentIds }) => commentIds),
    )
    return remarks.filter((remark) => remark.body.trim() && !sent.has(remark.id))
  }

  async on<Result>(id: string, work: (forge: Forge, number: number) => Promise<Result>): Promise<Result> {
    const { log, repositories, forges } = this.#context
    const session = log.get(id)
    const number = session.workspace.pullRequest?.number
    if (!number) throw new CoppiceError('no-pull-request', 'This session has no pull request yet.')
    const git = checkoutGit(repositories.get(session.workspace.repositoryId))
    return forges.use((await findRoute(forges, git, session.workspace)).target, git, (forge) =>
      work(forge, number),
    )
  }

  async #pollIfDue(): Promise<void> {
    const { log, settings, repositories } = this.#context
    if (this.#polling) return
    const isDue = Date.now() - this.#polledAt >= settings.get('coppice.pullRequests.pollSeconds') * 1000
    if (isDue) this.#polledAt = Date.now()
    const followed = log
      .list()
      .filter(
        ({ status, workspace: { pullRequest, pullRequestStatus: known, pollProblem, repositoryId } }) => {
          const isNew = !known && !pollProblem
          return (
            pullRequest &&
            status !== 'archived' &&
            // A forge may report a merge before its git server has it.
            (known?.state !== 'merged' || known.missingFrom) &&
            (isDue || isNew) &&
            repositories.get(repositoryId).trusted
          )
        },
      )
    this.#polling = true
    // One at a time, as forges ask.
    for (const { id } of followed) await this.refresh(id).catch((error) => this.#noteProblem(id, error))
    this.#polling = false
  }

  #noteProblem(id: string, error: unknown): void {
    const { log } = this.#context
    const problem = maskedProblem(error)
    const session = log.list().find((one) => one.id === id)
    if (session && session.workspace.pollProblem?.message !== problem.message)
      log.append(id, { type: 'pull-request.polled', problem })
  }
}

/** Each reviewer's last word counts. */
function verdictOf({ verdicts }: Reviews): PullRequestStatus['review'] {
  const latest = [...new Map(verdicts.map(({ author, approves }) => [author, approves])).values()]
  return latest.includes(false) ? 'changes-requested' : latest.length > 0 ? 'approved' : undefined
}
