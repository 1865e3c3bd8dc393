import { gunzipSync, gzipSync } from 'node:zlib'
import type { Trace } from '#shared/local-agent.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'

const SECRET_HEADER = /^(.*authorization|.*api-key|.*cookie|.*security-token)$/
const MOST_TRACED_BYTES = 8 * 2 ** 20
const PIECE_BYTES = 16 * 1024

/** A stream wraps each token in the same few hundred bytes, so it is kept compressed while it runs. */
class Received {
  #packed = ''
  #recent = ''
  #room = MOST_TRACED_BYTES

  add(chunk: Uint8Array): void {
    this.#room -= chunk.length
    if (this.#room > 0) this.#recent += Buffer.from(chunk).toString('latin1')
    if (this.#recent.length < PIECE_BYTES) return
    this.#packed += gzipSync(Buffer.from(this.#recent, 'latin1'), { level: 1 }).toString('latin1')
    this.#recent = ''
  }

  text(): string {
    const earlier = this.#packed ? [gunzipSync(Buffer.from(this.#packed, 'latin1'))] : []
    return `${Buffer.concat([...earlier, Buffer.from(this.#recent, 'latin1')])}`
  }
}

function shownHeaders(headers: Headers): Record<string, string> {
  return Object.fromEntries(
    [...headers].map(([name, value]) => [name, SECRET_HEADER.test(name) ? '[secret]' : maskSecrets(value)]),
  )
}

/** A `fetch` that keeps what passes through it, as far as it got. */
export function tap() {
  let request: Trace['request'] | undefined
  let response: Response | undefined
  const received = new Received()
  return {
    async fetch(url: Parameters<typeof fetch>[0], init: RequestInit = {}) {
      const headers = shownHeaders(new Headers(init.headers))
      request = {
        method: init.method ?? 'GET',
        url: maskSecrets(`${url}`),
        headers,
        body: `${init.body ?? ''}`,
      }
      response = await fetch(url, init)
      const copying = new TransformStream<Uint8Array, Uint8Array>({
        transform(chunk, onward) {
          received.add(chunk)
          onward.enqueue(chunk)
        },
      })
      return new Response(response.body?.pipeThrough(copying), response)
    },
    outcome: () => request && { status: response?.status },
    trace: (): Trace | undefined =>
      request && {
        request: { ...request, body: maskSecrets(request.body) },
        response: response && {
          status: response.status,
          headers: shownHeaders(response.headers),
          body: maskSecrets(received.text()),
        },
      },
  }
}
