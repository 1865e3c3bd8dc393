import { setTimeout as sleep } from 'node:timers/promises'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { MemoryGuard } from '../../runtime/execution/memory-guard.ts'
import { Slots } from '../../runtime/execution/slots.ts'

/** About what a turn takes: a sandbox, and for an agent program that program too. */
const NEEDED_BYTES = { local: 100 * 2 ** 20, acp: 400 * 2 ** 20, cloud: 0 }
/** Until then, the system's figure may not show it. */
const STARTING_MS = 10_000
const LOOK_MS = 500

/** Holds a turn back while memory is short, unless no other is at work that could free some. */
export class Admission {
  readonly #log: SessionLog
  readonly #memory: MemoryGuard
  readonly #door = new Slots(() => 1)
  readonly #admitted = new Map<string, { at: number; bytes: number }>()
  #isShort = false

  constructor(log: SessionLog, memory: MemoryGuard) {
    this.#log = log
    this.#memory = memory
  }

  async use(id: string, signal: AbortSignal, turn: () => Promise<void>): Promise<void> {
    const bytes = NEEDED_BYTES[capabilitiesOf(this.#log.get(id).chat.target).harness]
    const saying = setInterval(() => {
      if (this.#isShort && !this.#log.find(id)?.waitsForMemory)
        this.#log.append(id, { type: 'turn.queued', forMemory: true })
    }, LOOK_MS)
    await this.#door
      .use(signal, async () => {
        for (
          this.#isShort = false;
          !(await this.#hasRoom(bytes));
          await sleep(LOOK_MS, undefined, { signal })
        )
          this.#isShort = true
        this.#admitted.set(id, { at: Date.now(), bytes })
      })
      .finally(() => clearInterval(saying))
    await turn().finally(() => this.#admitted.delete(id))
  }

  async #hasRoom(bytes: number): Promise<boolean> {
    if ([...this.#admitted.keys()].every((id) => this.#log.find(id)?.status === 'needs-input')) return true
    const starting = [...this.#admitted.values()].filter(({ at }) => Date.now() - at < STARTING_MS)
    return (await this.#memory.room()) >= starting.reduce((total, one) => total + one.bytes, bytes)
  }
}
