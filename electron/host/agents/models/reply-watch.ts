import { CoppiceError } from '#shared/problem.ts'
import { count, megabytes } from '#shared/words.ts'
import { withNoTimeouts } from '../../base/network/dispatcher.ts'

/** Twice what the models with the longest replies can write. */
const MOST_CHARACTERS = 2 ** 20
/** A stream wraps each token in a few hundred bytes. */
const MOST_BYTES = 64 * 2 ** 20

/** Ends a reply that has stalled or has no end. Keep-alives are no progress. */
export class ReplyWatch {
  readonly #stop = new AbortController()
  readonly #name: string
  readonly #timer: NodeJS.Timeout
  #characters = 0
  /** Some servers end with this mark alone, and give no finish reason. */
  sawDone = false

  constructor(name: string, silenceSeconds: number) {
    this.#name = name
    const stalled = `${name} wrote nothing for ${count(silenceSeconds, 'second')}. Retry, or raise coppice.limits.modelSilenceSeconds for a slow model.`
    this.#timer = setTimeout(
      () => this.#stop.abort(new CoppiceError('model-stalled', stalled)),
      1000 * silenceSeconds,
    )
  }

  get signal(): AbortSignal {
    return this.#stop.signal
  }

  heard(text: string): void {
    if (!text) return
    this.#timer.refresh()
    this.#characters += text.length
    if (this.#characters > MOST_CHARACTERS) this.#endAt(MOST_CHARACTERS)
  }

  around(through: typeof fetch): typeof fetch {
    return async (url, init) => {
      const response = await through(url, { ...init, ...withNoTimeouts() })
      let [bytes, tail] = [0, '']
      const counting = new TransformStream<Uint8Array, Uint8Array>({
        transform: (chunk, onward) => {
          bytes += chunk.length
          if (bytes > MOST_BYTES) this.#endAt(MOST_BYTES)
          this.signal.throwIfAborted()
          tail = (tail + Buffer.from(chunk.subarray(-20))).slice(-20)
          this.sawDone = /^data: ?\[DONE\]\s*$/m.test(tail)
          onward.enqueue(chunk)
        },
      })
      return new Response(response.body?.pipeThrough(counting), response)
    }
  }

  #endAt(bytes: number): void {
    const message = `The reply from ${this.#name} was ended at ${megabytes(bytes)}, as it seemed to have no end. Retry, or choose another model.`
    this.#stop.abort(new CoppiceError('model-reply-endless', message))
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer)
  }
}
