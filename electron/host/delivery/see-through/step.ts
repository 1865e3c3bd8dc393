import { isDeepStrictEqual } from 'node:util'
import type { SeeThrough } from '#shared/see-through.ts'
import type { Session } from '#shared/session.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Messages } from '../../sessions/turns/messages.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'
import type { Review } from '../../workspace/review/review.ts'
import type { Delivery } from '../delivery.ts'
import type { ForgeContext } from '../others-commits.ts'
import type { PullRequests } from '../pull-requests.ts'
import type { Stacks } from '../stacks/stacks.ts'

export interface SeeThroughContext extends ForgeContext {
  scheduler: Scheduler
  messages: Messages
  review: Review
  delivery: Delivery
  pullRequests: PullRequests
  stacks: Stacks
}

/** The user has switched it off or changed its choices while a step was under way. */
export class Superseded extends Error {}

/** One step of seeing a session's pull request through. It stores what changes, unless the user has stepped in. */
export class SeeThroughStep {
  readonly id: string
  readonly #log: SessionLog
  readonly #state: SeeThrough

  constructor(log: SessionLog, id: string, state: SeeThrough) {
    this.id = id
    this.#log = log
    this.#state = state
  }

  get session(): Session {
    return this.#log.get(this.id)
  }

  /** Read it just before whatever cannot be taken back. */
  get state(): SeeThrough {
    const now = this.#log.find(this.id)?.workspace.seeThrough
    if (!now || now.push !== this.#state.push || now.merge !== this.#state.merge) throw new Superseded()
    return now
  }

  change(change: Partial<SeeThrough>, text?: string): void {
    const state = JSON.parse(JSON.stringify({ ...this.state, ...change }))
    if (!isDeepStrictEqual(state, this.state))
      this.#log.append(this.id, { type: 'see-through.changed', state, text })
  }

  did(what: string, change?: Partial<SeeThrough>): void {
    this.change({ ...change, did: [...this.state.did, what], waiting: undefined, needsUser: undefined }, what)
  }

  waitFor(waiting?: string, needsUser?: true): void {
    this.change({ waiting, needsUser })
  }

  stop(stopped: string): void {
    this.change({ stopped, round: undefined, waiting: undefined }, `Stopped seeing it through. ${stopped}`)
  }
}
