import { setTimeout as sleep } from 'node:timers/promises'
import type { Exchange, Trace } from '#shared/local-agent.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Usage } from '#shared/spending.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { SpendingTable } from '../../base/store/spending-table.ts'
import { type RequestChain, readTrace, saveTrace } from '../../base/store/traces.ts'
import { tap } from './tap.ts'

const SAVE_AFTER_MS = 60

export interface ExchangeOrigin extends Pick<Exchange, 'model' | 'purpose' | 'within'> {
  sessionId: string
  chain?: RequestChain
}

/** Every request to a model is made through this, which records it and what it used. */
export class Exchanges {
  readonly #log: SessionLog
  readonly #layout: DataLayout
  readonly #spending: SpendingTable
  /** One at a time, because each may be stored as its difference from the last. */
  #saved = Promise.resolve()

  constructor(log: SessionLog, layout: DataLayout, spending: SpendingTable) {
    this.#log = log
    this.#layout = layout
    this.#spending = spending
  }

  /** `send` makes one request, with the `fetch` that it is given. */
  async record<Result extends { usage: Usage }>(
    { sessionId, chain = {}, ...about }: ExchangeOrigin,
    send: (through: typeof fetch) => Promise<Result>,
  ): Promise<Result> {
    const [tapped, start] = [tap(), performance.now()]
    let usage: Usage | undefined
    try {
      const result = await send(tapped.fetch)
      usage = result.usage
      this.#spending.add(about.model, usage)
      return result
    } finally {
      const sent = tapped.outcome()
      if (sent) {
        const [id, durationMs] = [newId(), Math.round(performance.now() - start)]
        this.#saveSoon(sessionId, id, tapped.trace, chain)
        const outcome = { ...sent, failed: usage ? undefined : (true as const), usage }
        this.#log.append(sessionId, {
          type: 'model.exchanged',
          exchange: { id, ...about, durationMs, ...outcome },
        })
      }
    }
  }

  /** Once the next request has left. It is only for debugging, so a failure costs nothing else. */
  #saveSoon(sessionId: string, id: string, trace: () => Trace | undefined, chain: RequestChain): void {
    this.#saved = Promise.all([this.#saved, sleep(SAVE_AFTER_MS)])
      .then(async () => {
        const whole = this.#log.find(sessionId) && trace()
        if (whole) await saveTrace(this.#layout.session(sessionId), id, whole, chain)
      })
      .catch(() => {})
  }

  /** Resolves once every request so far is on the disk. */
  saved(): Promise<void> {
    return this.#saved
  }

  list(id: string, after = 0): (Exchange & { seq: number; at: number })[] {
    return this.#log
      .eventsOfType(this.#log.get(id).id, 'model.exchanged')
      .flatMap(({ exchange, seq, at }) => (seq > after ? { ...exchange, seq, at } : []))
  }

  async trace(id: string, exchangeId: string): Promise<Trace> {
    await this.#saved
    if (!this.list(id).some((exchange) => exchange.id === exchangeId))
      throw new CoppiceError('request-not-found', `This session made no request "${exchangeId}".`)
    return readTrace(this.#layout.session(this.#log.get(id).id), exchangeId).catch((error) => {
      throw new CoppiceError('request-not-found', 'This request was not saved.', messageOf(error))
    })
  }
}
