import { setTimeout as sleep } from 'node:timers/promises'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { diskFull, isDiskFull } from '#shared/disk-full.ts'
import type { SessionEvent } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { Postponement } from '../../agents/harnesses/harness.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { MemoryGuard } from '../../runtime/execution/memory-guard.ts'
import { Slots } from '../../runtime/execution/slots.ts'
import { Admission } from './admission.ts'
import { awaitStart } from './await-start.ts'
import { prepareParts } from './parts.ts'
import { passTurn } from './take-turns.ts'
import { runTurn, type TurnContext } from './turn.ts'

type StopReason = 'stopped' | 'interrupted'

const DISK_FULL = 'disk-full'

/** Timers stand still while the computer sleeps, so a long wait looks at the clock this often. */
const CLOCK_CHECK_MS = 1000

/** It waits for a usage limit, another session or the cloud, and loses nothing by a restart. */
const onlyWaits = ({ startsFrom, chat: { postponed, cloud } }: Session) =>
  startsFrom !== undefined || postponed !== undefined || cloud?.state === 'waiting'

/** Runs each session's turns one after another, and no more sessions at once than the limit. */
export class Scheduler {
  readonly #context: TurnContext
  readonly #execution: Execution
  readonly #slots: Slots
  readonly #admission: Admission
  readonly #running = new Map<string, { controller: AbortController; done: Promise<void> }>()

  /** The last piece of work that needs each session stopped. */
  readonly #holds = new Map<string, Promise<unknown>>()
  readonly #woken = new Set<string>()
  readonly #paused = new Map<string, { isWoken: boolean }>()
  readonly #checkouts = new Map<string, Slots>()
  #isClosing = false

  constructor(context: TurnContext, memory: MemoryGuard) {
    this.#admission = new Admission(context.log, memory)
    this.#context = context
    this.#execution = context.execution
    this.#slots = new Slots(() => context.settings.get('coppice.limits.workingSessions'))
    context.log.reserve.on('spent', () => {
      for (const { controller } of this.#running.values()) controller.abort(DISK_FULL)
    })
  }

  get busy(): boolean {
    return this.#running.size + this.#holds.size > 0
  }

  /** Marks the turns that a killed host left open. Those that only waited go on waiting, and a question is asked again. */
  recover(): void {
    const { log, repositories } = this.#context
    for (const session of log.list().filter(isActive)) {
      if (onlyWaits(session)) this.wake(session.id)
      else log.append(session.id, { type: 'turn.ended', outcome: 'interrupted' })
    }
    for (const {
      id,
      chat: { unanswered },
      workspace: { repositoryId },
    } of log.list())
      if (unanswered && repositories.get(repositoryId).trusted) this.wake(id)
  }

  /** Does nothing if the session is already working; it takes its queue in order by itself. */
  wake(id: string): void {
    if (this.#holds.has(id)) return void this.#woken.add(id)
    if (this.#running.has(id)) return
    this.#context.log.append(id, { type: 'turn.queued' })
    const pause = this.#paused.get(id)
    if (pause) return void Object.assign(pause, { isWoken: true })
    const controller = new AbortController()
    this.#running.set(id, {
      controller,
      done: this.#execution.keepOpen(id, () => this.#work(id, controller.signal)),
    })
  }

  async wakeAtRest(id: string, isWanted: () => boolean): Promise<void> {
    while (this.#running.has(id)) await this.#running.get(id)?.done
    if (!this.#holds.has(id) && isWanted()) this.wake(id)
  }

  /** Resolves once the turn has ended and every process of the session is gone. */
  async stop(id: string, reason: StopReason = 'stopped'): Promise<void> {
    const pause = this.#paused.get(id)
    if (pause?.isWoken) {
      pause.isWoken = false
      this.#context.log.append(id, { type: 'turn.ended', outcome: reason })
    }
    const running = this.#running.get(id)
    running?.controller.abort(reason)
    await running?.done
    await this.#execution.close(id)
    for (const partId of this.#context.log.find(id)?.parts ?? []) await this.stop(partId, reason)
  }

  isPaused(id: string): boolean {
    return this.#paused.has(id)
  }

  /** For sessions at rest. No turn starts during `work`, and their servers go on running. */
  async whilePaused<Result>(ids: string[], work: () => Promise<Result>): Promise<Result> {
    for (const id of ids) this.#paused.set(id, { isWoken: false })
    try {
      return await work()
    } finally {
      for (const id of ids) {
        const { isWoken } = this.#paused.get(id) ?? {}
        this.#paused.delete(id)
        if (isWoken) this.wake(id)
      }
    }
  }

  /** Stops the session and does `work`. A message that arrives meanwhile waits in the queue. */
  whileStopped<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    const done = Promise.allSettled([this.#holds.get(id)])
      .then(() => this.stop(id))
      .then(work)
    const hold = Promise.allSettled([done]).then(() => {
      if (this.#holds.get(id) !== hold) return
      this.#holds.delete(id)
      if (
        this.#woken.delete(id) &&
        this.#context.log.list().some((session) => session.id === id && session.status !== 'archived')
      )
        this.wake(id)
    })
    this.#holds.set(id, hold)
    return hold.then(() => done)
  }

  async interruptAll(): Promise<void> {
    this.#isClosing = true
    await Promise.all(this.#holds.values())
    await Promise.all([...this.#running.keys()].map((id) => this.stop(id, 'interrupted')))
    await this.#execution.closeAll()
  }

  /** A turn that waits for a usage limit holds no slot meanwhile, and neither does one in the cloud. */
  async #runWhenAllowed(id: string, signal: AbortSignal): Promise<void> {
    const { log } = this.#context
    await awaitStart(this.#context, id, signal)
    await passTurn(this.#context, id)
    await prepareParts(this.#context, id, signal, (partId) => this.wake(partId))
    for (;;) {
      while ((log.get(id).chat.postponed?.until ?? 0) > Date.now())
        await sleep(CLOCK_CHECK_MS, undefined, { signal })
      try {
        const turn = () =>
          runTurn(this.#context, id, signal, (isWanted) => void this.wakeAtRest(id, isWanted))
        return await (capabilitiesOf(log.get(id).chat.target).remote || log.get(id).partOf
          ? turn()
          : this.#asOnlyWriter(id, signal, () =>
              this.#slots.use(signal, () => this.#admission.use(id, signal, turn)),
            ))
      } catch (error) {
        if (!(error instanceof Postponement)) throw error
        log.append(id, {
          type: 'turn.postponed',
          until: error.until,
          reason: error.message,
          headline: error.headline,
        })
      }
    }
  }

  /** One agent writes in a checkout at a time, so what the others have left running there is ended. */
  #asOnlyWriter(id: string, signal: AbortSignal, turn: () => Promise<void>): Promise<void> {
    const { log } = this.#context
    const writesIn = ({ workspace: { checkout, onlyReads } }: Session) => !onlyReads && checkout
    const checkout = writesIn(log.get(id))
    if (!checkout) return turn()
    const slot = this.#checkouts.get(checkout) ?? new Slots(() => 1)
    this.#checkouts.set(checkout, slot)
    return slot.use(signal, async () => {
      for (const other of log.list())
        if (other.id !== id && writesIn(other) === checkout) await this.#execution.close(other.id)
      return turn()
    })
  }

  async #work(id: string, signal: AbortSignal): Promise<void> {
    const { log } = this.#context
    try {
      // The check of the queue and the end of `#running` share a tick, so no message can slip between them.
      do {
        await this.#runWhenAllowed(id, signal)
        signal.throwIfAborted()
      } while (isActive(log.append(id, { type: 'turn.ended', outcome: 'completed' })))
    } catch (error) {
      if (signal.reason === 'interrupted' && onlyWaits(log.get(id))) return
      const cause = signal.reason === DISK_FULL ? diskFull() : error
      const ending: SessionEvent =
        signal.aborted && signal.reason !== DISK_FULL
          ? { type: 'turn.ended', outcome: signal.reason as StopReason }
          : { type: 'turn.ended', outcome: 'failed', problem: maskedProblem(cause) }
      while (!this.#canLog(id, ending) && !this.#isClosing) await sleep(CLOCK_CHECK_MS)
    } finally {
      this.#running.delete(id)
    }
  }

  /** Other programs may have taken the reserve as well. */
  #canLog(id: string, event: SessionEvent): boolean {
    try {
      this.#context.log.append(id, event)
      return true
    } catch (error) {
      if (isDiskFull(error)) return false
      throw error
    }
  }
}
