import { hash } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { LRUCache } from 'lru-cache'
import type { MergeMethod } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { PullRequestStatus, Thread } from '#shared/pull-request.ts'
import { referenceOf } from '#shared/pull-request.ts'
import { isSeeingThrough } from '#shared/see-through.ts'
import type { Session } from '#shared/session.ts'
import { count, listed } from '#shared/words.ts'
import { keyedQueue } from '../base/keyed-queue.ts'
import { maskedProblem } from '../base/secrets/mask.ts'
import type { Settings } from '../base/settings/settings.ts'
import type { RepositoryTable } from '../base/store/repository-table.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import type { Execution } from '../runtime/execution/execution.ts'
import type { BlockedReports } from '../sessions/approvals/blocked.ts'
import type { Workspaces } from '../workspace/checkpoints/workspaces.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { requireAllowed } from './concerns.ts'
import type { Forge, Inspection, PullRequestState } from './forges/forge.ts'
import { isRefusal } from './forges/forge.ts'
import type { Forges } from './forges/sign-in.ts'
import { hasReached } from './merged.ts'
import { findOthers } from './others-commits.ts'
import { findRoute } from './route.ts'
import { baseOnRemote, parentOf, unstack } from './stacks/parents.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  blocked: BlockedReports
  forges: Forges
}

/** Follows each session's pull request on its forge, while someone is looking at the board or it is being seen through. */
export class PullRequests {
  readonly #context: Context
  #watchers = 0
  #timer?: NodeJS.Timeout
  #polling?: Promise<void>
  #polledAt = 0
  /** By session, as of its last refresh. */
  readonly #threads = new LRUCache<string, Thread[]>({ max: 200 })
  readonly #inTurn = keyedQueue()

  constructor(context: Context) {
    this.#context = context
  }

  start(): void {
    const tick = () => {
      this.#polling ??= this.#pollIfDue().finally(() => {
        this.#polling = undefined
      })
    }
    this.#timer = setInterval(tick, 1000).unref()
  }

  stop(): void {
    clearInterval(this.#timer)
  }

  /** Returns the way to stop. */
  watch(): () => void {
    this.#watchers++
    return () => void this.#watchers--
  }

  /** One at a time for a session, so that a slow answer cannot replace a newer one. */
  async refresh(idOrPrefix: string): Promise<Session> {
    const { id } = this.#context.log.get(idOrPrefix)
    return this.#inTurn(id, () => this.#refresh(id))
  }

  async #refresh(id: string): Promise<Session> {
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
      const { checks, threads, waitsFor, ...standing }: Inspection = isOpen
        ? await forge.inspect(pull)
        : { checks: [], threads: [], waitsFor: [] }
      this.#threads.set(before.id, threads)
      const others = isOpen ? await findOthers(this.#context, before, pull.head.commit) : []
      const below = parentOf(this.#context, log.get(id))?.workspace.pullRequest
      const stacked = isOpen && below?.head === pull.base
      if (stacked) waitsFor.unshift(`${referenceOf(below)}, which it is stacked on`)
      const found: PullRequestStatus = {
        ...{ state, draft, head: pull.head.commit, conflicts: isOpen && conflicts, ...standing },
        checks: checks.map((check) => ({ name: check.name, state: check.state })),
        newComments: this.unsent(id, threads).flatMap(({ comments }) => comments).length,
        stacked: stacked || undefined,
        others: others[0] ? others : undefined,
        waitsFor: waitsFor[0] ? waitsFor : undefined,
        threadsStamp: threads[0] && hash('sha1', JSON.stringify(threads)).slice(0, 12),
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
    if (pull.state !== 'open' || !pullRequest) return pull
    const isLeftBehind = pull.base === unstacked?.branch
    const base = isLeftBehind ? await this.#baseOnForge(session) : pull.base
    if (isLeftBehind) await forge.updatePullRequest(pull.number, { ...pull, base })
    // The forge may also have moved it by itself.
    if (base !== pullRequest.base)
      this.#context.log.append(session.id, {
        type: 'pull-request.saved',
        pullRequest: { ...pullRequest, base },
      })
    return isLeftBehind ? forge.pullRequest(pull.number) : pull
  }

  async #baseOnForge(session: Session): Promise<string> {
    const { forges, repositories } = this.#context
    const git = checkoutGit(repositories.get(session.workspace.repositoryId))
    return baseOnRemote(this.#context, session, await findRoute(forges, git, session.workspace))
  }

  /** Merges `head`, or else the commit that the card has shown, and is refused if the branch has moved on from it. */
  async merge(
    id: string,
    method: MergeMethod,
    { allow, whenAllowed, head }: { allow?: string[]; whenAllowed?: boolean; head?: string } = {},
  ): Promise<Session> {
    const session = this.#context.log.get(id)
    const { pullRequestStatus, pushedCommit = '' } = session.workspace
    const seen = head ?? pullRequestStatus?.head ?? pushedCommit
    const others = await findOthers(this.#context, session, seen)
    const text = `Others have pushed ${count(others.length, 'commit')} that you have not reviewed: ${listed(others, 5)}.`
    if (others[0]) requireAllowed([{ kind: 'others', key: seen, text }], allow)
    if (session.workspace.unstacked || parentOf(this.#context, session)) await this.refresh(id)
    await this.on(id, async (forge, number) => {
      const { state } = await forge.pullRequest(number)
      if (state !== 'open') {
        await this.refresh(id)
        throw new CoppiceError('forge-refused', `#${number} is already ${state}.`)
      }
      await forge.merge(number, method, seen, whenAllowed).catch((error) => {
        const waits = pullRequestStatus?.waitsFor
        if (/head (out of date|branch was modified)|SHA does not match/i.test(error.message))
          error.message += ' It has new commits. Look at those, refresh, and try again.'
        else if (isRefusal(error, 405, 422) && waits) error.message += ` It waits for ${listed(waits)}.`
        throw error
      })
    })
    return this.refresh(id)
  }

  /** Changes the pull request, and then asks how it stands. */
  async change(id: string, work: (forge: Forge, number: number) => Promise<unknown>): Promise<Session> {
    await this.on(id, work)
    return this.refresh(id)
  }

  async threads(id: string): Promise<Thread[]> {
    const session = this.#context.log.get(id)
    if (!this.#threads.has(session.id)) await this.refresh(id)
    return (this.#threads.get(session.id) ?? []).filter(({ comments }) =>
      comments.some(({ body }) => body.trim()),
    )
  }

  /** The open threads, each with only the comments that the agent has not had. */
  unsent(id: string, threads: Thread[]): Thread[] {
    const { log } = this.#context
    const sent = new Set(
      log.eventsOfType(log.get(id).id, 'pull-request.commented').flatMap(({ commentIds }) => commentIds),
    )
    return threads.flatMap((thread) => {
      const comments = thread.comments.filter((one) => one.body.trim() && !sent.has(one.id))
      return comments[0] && !thread.resolved && !thread.outdated ? { ...thread, comments } : []
    })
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
    const isDue = Date.now() - this.#polledAt >= settings.get('coppice.pullRequests.pollSeconds') * 1000
    const followed = log
      .list()
      .filter(
        ({
          status,
          workspace: { pullRequest, pullRequestStatus: known, pollProblem, repositoryId, seeThrough },
        }) => {
          const isNew = !known && !pollProblem
          return (
            pullRequest &&
            status !== 'archived' &&
            (this.#watchers > 0 || isSeeingThrough(seeThrough)) &&
            // A forge may report a merge before its git server has it.
            (known?.state !== 'merged' || known.missingFrom) &&
            (isDue || isNew) &&
            repositories.get(repositoryId).trusted
          )
        },
      )
    if (isDue && followed[0]) this.#polledAt = Date.now()
    // One at a time, as forges ask.
    for (const { id } of followed) await this.refresh(id).catch((error) => this.#noteProblem(id, error))
  }

  #noteProblem(id: string, error: unknown): void {
    const { log } = this.#context
    const problem = maskedProblem(error)
    const session = log.list().find((one) => one.id === id)
    if (session && session.workspace.pollProblem?.message !== problem.message)
      log.append(id, { type: 'pull-request.polled', problem })
  }
}
