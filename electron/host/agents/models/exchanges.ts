import type { Exchange, Trace } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Usage } from '#shared/spending.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { SpendingTable } from '../../base/store/spending-table.ts'
import { type RequestChain, readTrace, saveTrace } from '../../base/store/traces.ts'

const SECRET_HEADER = /^(.*authorization|.*api-key|.*cookie|.*security-token)$/
const MOST_TRACED_BYTES = 8 * 2 ** 20

export interface ExchangeOrigin extends Pick<Exchange, 'model' | 'purpose' | 'within'> {
  sessionId: string
  chain?: RequestChain
}

function shownHeaders(headers: Headers): Record<string, string> {
  return Object.fromEntries(
    [...headers].map(([name, value]) => [name, SECRET_HEADER.test(name) ? '[secret]' : maskSecrets(value)]),
  )
}

/** A `fetch` that keeps what passes through it, as far as it got. */
function tap(): { fetch: typeof fetch; trace(): Trace | undefined } {
  let request: Trace['request'] | undefined
  let response: Response | undefined
  const received: Uint8Array[] = []
  let room = MOST_TRACED_BYTES
  return {
    async fetch(url, init = {}) {
      const headers = shownHeaders(new Headers(init.headers))
      request = {
        method: init.method ?? 'GET',
        url: maskSecrets(`${url}`),
        headers,
        body: maskSecrets(`${init.body ?? ''}`),
      }
      response = await fetch(url, init)
      const copying = new TransformStream<Uint8Array, Uint8Array>({
        transform(chunk, onward) {
          room -= chunk.length
          if (room > 0) received.push(chunk)
          onward.enqueue(chunk)
        },
      })
      return new Response(response.body?.pipeThrough(copying), response)
    },
    trace: () =>
      request && {
        request,
        response: response && {
          status: response.status,
          headers: shownHeaders(response.headers),
          body: maskSecrets(`${Buffer.concat(received)}`),
        },
      },
  }
}

/** Every request to a model is made through this, which records it and what it used. */
export class Exchanges {
  readonly #log: SessionLog
  readonly #layout: DataLayout
  readonly #spending: SpendingTable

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
      const trace = tapped.trace()
      if (trace) {
        const [id, durationMs] = [newId(), Math.round(performance.now() - start)]
        await saveTrace(this.#layout.session(sessionId), id, trace, chain)
        const outcome = { status: trace.response?.status, failed: usage ? undefined : (true as const), usage }
        this.#log.append(sessionId, {
          type: 'model.exchanged',
          exchange: { id, ...about, durationMs, ...outcome },
        })
      }
    }
  }

  list(id: string, after = 0): (Exchange & { seq: number; at: number })[] {
    return this.#log
      .eventsOfType(this.#log.get(id).id, 'model.exchanged')
      .flatMap(({ exchange, seq, at }) => (seq > after ? { ...exchange, seq, at } : []))
  }

  trace(id: string, exchangeId: string): Promise<Trace> {
    if (!this.list(id).some((exchange) => exchange.id === exchangeId))
      throw new CoppiceError('request-not-found', `This session made no request "${exchangeId}".`)
    return readTrace(this.#layout.session(this.#log.get(id).id), exchangeId)
  }
}
