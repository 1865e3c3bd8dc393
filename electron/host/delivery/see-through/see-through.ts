import { capabilitiesOf } from '#shared/capabilities.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import { isSeeingThrough, type SeeThroughChoices } from '#shared/see-through.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import { requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { ForgeError } from '../forges/forge.ts'
import { endRound } from './end-round.ts'
import { nextRound } from './next-round.ts'
import { type SeeThroughContext, SeeThroughStep, Superseded } from './step.ts'

const TICK_MS = 1000

/** These pass by themselves, so it tries again. */
const PASSING = [
  ...['forge-unreachable', 'forge-rate-limited', 'forge-token', 'fetch-failed'],
  ...['session-working', 'delivery-under-way', 'review-outdated', 'nothing-failing'],
]

/** Takes pull requests from open to merged with nobody watching. All that it knows is in each session's state. */
export class SeeingThrough {
  readonly #context: SeeThroughContext
  readonly #steps = new Map<string, Promise<void>>()
  /** By session: its last event, and the time, when a step last ended. */
  readonly #looked = new Map<string, { seq: number; at: number }>()
  #timer?: NodeJS.Timeout

  constructor(context: SeeThroughContext) {
    this.#context = context
  }

  /** Whether the host has to stay for it. */
  get busy(): boolean {
    return this.#followed().length > 0
  }

  start(): void {
    this.#timer = setInterval(() => this.#tick(), TICK_MS).unref()
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer)
    await Promise.all(this.#steps.values())
  }

  /** Switching it on after a stop gives it all of its rounds again. */
  set(idOrPrefix: string, choices?: SeeThroughChoices): Session {
    const { log } = this.#context
    const session = log.get(idOrPrefix)
    const { pullRequest, pullRequestStatus, seeThrough: old } = session.workspace
    if (!choices) return old ? log.append(session.id, { type: 'see-through.changed' }) : session
    requireUnarchived(session)
    if (!pullRequest || (pullRequestStatus?.state ?? 'open') !== 'open')
      throw new CoppiceError('no-pull-request', 'This session has no open pull request.')
    if (capabilitiesOf(session.chat.target).remote)
      throw invalidInput(
        'A cloud target pushes by itself, with no review. Hand the session to another target first.',
      )
    const kept = old && isSeeingThrough(old) ? old : { rounds: 0, did: [], replies: old?.replies }
    return log.append(session.id, {
      type: 'see-through.changed',
      state: { ...kept, push: choices.push, merge: choices.merge },
    })
  }

  #followed(): Session[] {
    return this.#context.log
      .list()
      .filter(({ status, workspace }) => status !== 'archived' && isSeeingThrough(workspace.seeThrough))
  }

  #tick(): void {
    const { log, settings, delivery, repositories } = this.#context
    const pollMs = settings.get('coppice.pullRequests.pollSeconds') * 1000
    for (const session of this.#followed()) {
      const { id, seq, partOf = id, workspace } = session
      const looked = this.#looked.get(id)
      const isBusy = this.#steps.has(id) || isActive(log.get(partOf)) || delivery.isDelivering(id)
      const isNews = looked?.seq !== seq || Date.now() - looked.at >= pollMs
      if (isBusy || !isNews || !workspace.seeThrough || !repositories.get(workspace.repositoryId).trusted)
        continue
      const ended = () => {
        this.#steps.delete(id)
        this.#looked.set(id, { seq, at: Date.now() })
      }
      const step = new SeeThroughStep(log, id, workspace.seeThrough)
      // Only a step that has been superseded fails here.
      this.#steps.set(
        id,
        this.#take(step)
          .catch(() => {})
          .finally(ended),
      )
    }
  }

  async #take(step: SeeThroughStep): Promise<void> {
    const context = this.#context
    try {
      const { round } = step.state
      const { state = 'open' } = step.session.workspace.pullRequestStatus ?? {}
      if (state === 'closed') return step.stop('The pull request was closed.')
      if (state === 'merged') return step.change({ done: true, round: undefined, waiting: undefined })
      if (round) return await endRound(context, step, round)
      await context.stacks.follow([step.session])
      if (!step.session.workspace.pollProblem) await nextRound(context, step)
    } catch (error) {
      if (error instanceof Superseded) return
      // Someone else has merged or closed it meanwhile, which the next step records.
      if ((step.session.workspace.pullRequestStatus?.state ?? 'open') !== 'open') return
      const { code, message } = maskedProblem(error)
      if (PASSING.includes(code) || (error instanceof ForgeError && Number(error.status) >= 500))
        step.waitFor(message.replace(/\.$/, ''))
      else step.stop(message)
    }
  }
}
