import pLimit from 'p-limit'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'
import type { Delivery } from '../delivery.ts'
import { takeIn } from '../merge-in.ts'
import type { ForgeContext } from '../others-commits.ts'
import type { PullRequests } from '../pull-requests.ts'
import { openWorkspace } from '../readiness.ts'
import { parentOf } from './parents.ts'
import { byRebasing, stackBaseOf } from './rebase.ts'
import { pushedBaseOf, rebasePushed } from './rebase-pushed.ts'

type Context = ForgeContext & { scheduler: Scheduler; delivery: Delivery; pullRequests: PullRequests }

const TICK_MS = 1000

/** Keeps each session of a stack on its parent's latest commit, and its pull request too. */
export class Stacks {
  readonly #context: Context
  readonly #inTurn = pLimit(1)
  /** By session: how things stood when it was last followed, and when to try again even so. */
  readonly #seen = new Map<string, { key: string; retryAt: number }>()
  #timer?: NodeJS.Timeout

  constructor(context: Context) {
    this.#context = context
  }

  start(): void {
    const { delivery } = this.#context
    // Land sends several in a row, each as it was tried.
    const tick = () => !delivery.busy && this.#inTurn.activeCount === 0 && void this.follow()
    this.#timer = setInterval(tick, TICK_MS).unref()
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer)
    await this.#inTurn(() => {})
  }

  /** Resolves once every session that can follow its parent has done so. With `some`, only if one of those is in a stack. */
  async follow(some?: Session[]): Promise<void> {
    if (some && !some.some((one) => this.#isInStack(one))) return
    await this.#inTurn(async () => {
      // One that moves makes its own children due.
      for (let due = this.#due(); due[0]; due = this.#due()) for (const { id } of due) await this.#follow(id)
    })
  }

  /** For merging its pull request, which a rebase would push to at the same moment. */
  withoutRebasing<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    return this.#isInStack(this.#context.log.get(id)) ? this.#inTurn(work) : work()
  }

  #isInStack(session: Session): boolean {
    const { unstacked, onParentsFiles } = session.workspace
    return Boolean(unstacked || onParentsFiles || parentOf(this.#context, session))
  }

  #due(): Session[] {
    const sessions = this.#context.log.list()
    const branches = new Set(sessions.map(({ workspace }) => workspace.branch))
    return sessions.filter((session) => {
      const { baseRef, unstacked, onParentsFiles } = session.workspace
      if (!(unstacked || onParentsFiles || branches.has(baseRef)) || !this.#isFree(session)) return false
      const seen = this.#seen.get(session.id)
      return seen?.key !== this.#keyOf(session) || seen.retryAt <= Date.now()
    })
  }

  #isFree(session: Session): boolean {
    const { delivery, repositories } = this.#context
    const { gitDir, checkout, displacement, repositoryId } = session.workspace
    if (!gitDir || checkout || displacement || session.scratch || session.status === 'merged') return false
    const parent = parentOf(this.#context, session)
    const isBusy = (one?: Session) => one && (isActive(one) || delivery.isDelivering(one.id))
    return !isBusy(session) && !isBusy(parent) && repositories.get(repositoryId).trusted
  }

  #keyOf(session: Session): string {
    const { files, pushedCommit, unstacked, stackProblem } = session.workspace
    const parent = parentOf(this.#context, session)?.workspace
    // A conflict may end with the session's own edits.
    const own = [files?.baseCommit, pushedCommit, stackProblem && files?.canonicalTree]
    return [
      ...own,
      unstacked?.commit,
      parent?.files?.head,
      parent?.files?.canonicalTree,
      parent?.pushedCommit,
    ].join()
  }

  async #follow(id: string): Promise<void> {
    const { log, settings } = this.#context
    const before = log.find(id)
    if (!before || !this.#isFree(before)) return
    const key = this.#keyOf(before)
    const problem = await this.#rebase(before).then(() => undefined, maskedProblem)
    const session = log.find(id)
    if (!session) return
    if (problem?.message !== session.workspace.stackProblem?.message)
      log.append(id, { type: 'stack.followed', problem })
    const mayPass = problem && problem.code !== 'update-conflict'
    const wait = mayPass ? settings.get('coppice.pullRequests.pollSeconds') * 1000 : Number.POSITIVE_INFINITY
    this.#seen.set(id, { key: problem ? this.#keyOf(log.get(id)) : key, retryAt: Date.now() + wait })
  }

  async #rebase(session: Session): Promise<void> {
    const context = this.#context
    const [pushed, local] = [await pushedBaseOf(context, session), await stackBaseOf(context, session)]
    if (!pushed && !local) return
    const rebase = async () => {
      const workspace = await openWorkspace(context, session.id)
      // The pull request goes first, so that the branch can move to the same commits. The files follow in any case.
      try {
        if (pushed) await rebasePushed(context, workspace, pushed)
      } finally {
        if (local) await takeIn(context, workspace, (transaction) => byRebasing(transaction, local), false)
      }
    }
    await context.delivery.alone([session.id], rebase, true)
  }
}
