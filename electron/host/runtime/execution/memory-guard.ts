import { totalmem } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { megabytes } from '#shared/words.ts'
import { withDescendants } from '../../base/platform/descendants.ts'
import { platform } from '../../base/platform/index.ts'
import { kill } from '../../base/platform/kill.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from './execution.ts'

const GIGABYTE = 2 ** 30
/** A session that uses less is not why the memory has run out. */
const RUNAWAY_BYTES = GIGABYTE
/** A program can take about this much a second. */
const FASTEST_GROWTH = 2 * GIGABYTE
const [SOONEST_LOOK_MS, LATEST_LOOK_MS] = [250, 3000]

interface Context {
  log: SessionLog
  settings: Settings
  execution: Execution
}

/** Keeps the sessions' programs from taking the memory that the host and the desktop need. */
export class MemoryGuard {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  get #spare(): number {
    return (
      this.#context.settings.get('coppice.limits.spareMemoryBytes') ?? Math.min(totalmem() / 10, 2 * GIGABYTE)
    )
  }

  /** The bytes that sessions may still take. */
  async room(): Promise<number> {
    return (await platform.memory.available()) - this.#spare
  }

  /** Never ends. */
  async watch(): Promise<void> {
    for (;;) {
      const room = this.#context.execution.places.sessions[0] ? await this.room() : undefined
      if (room !== undefined && room < 0) await this.#relieve(room).catch(() => {})
      const untilFull = room === undefined ? 1000 : (1000 * room) / FASTEST_GROWTH
      await sleep(Math.min(Math.max(untilFull, SOONEST_LOOK_MS), LATEST_LOOK_MS), undefined, { ref: false })
    }
  }

  async #relieve(room: number): Promise<void> {
    const { execution } = this.#context
    if (room < -this.#spare / 2) await this.#endRunaway()
    for (const id of execution.places.sessions) execution.closeIfEmpty(id)
  }

  /** In the session that uses the most, ends the largest processes until half of that is free. */
  async #endRunaway(): Promise<void> {
    const { execution, log } = this.#context
    const all = await platform.memory.byProcess()
    const sessions = execution.places.sessions.map((id) => {
      const roots = execution.places.rootsOf(id).map(String)
      const own = withDescendants(
        all.filter(({ entry }) => roots.includes(entry)),
        all,
      )
      return { id, own, bytes: own.reduce((total, { bytes }) => total + bytes, 0) }
    })
    const [worst] = sessions.sort((a, b) => b.bytes - a.bytes)
    if (!worst || worst.bytes < RUNAWAY_BYTES) return
    let freed = 0
    for (const { entry, bytes } of worst.own.sort((a, b) => b.bytes - a.bytes)) {
      if (freed >= worst.bytes / 2) break
      kill(Number(entry))
      freed += bytes
    }
    const used = megabytes(freed - (freed % 2 ** 20))
    const text = `The computer was running out of memory, so ${worst.own[0]?.name} was ended at ${used}`
    const note = { key: 'out-of-memory', text: `${text}. Do not run it again unless it needs less.` }
    log.append(worst.id, { type: 'turn.steered', text }, { type: 'agent.noted', note })
    // Its memory takes a moment to come free.
    await sleep(1000)
  }
}
