import { maskSecrets } from '../../base/secrets/mask.ts'

const BATCH_MS = 50

/** Gathers streamed text, so that the log takes a few events a second and not one for each token. */
export class TextBatcher {
  readonly #deliver: (text: string) => void
  readonly #batchMs: number
  #text = ''
  #timer?: NodeJS.Timeout

  constructor(deliver: (text: string) => void, batchMs = BATCH_MS) {
    this.#batchMs = batchMs
    this.#deliver = deliver
  }

  add(text: string): void {
    this.#text += text
    this.#timer ??= setTimeout(() => this.flush(), this.#batchMs)
  }

  flush(): void {
    clearTimeout(this.#timer)
    const text = this.#text
    this.#timer = undefined
    this.#text = ''
    if (text) this.#deliver(maskSecrets(text))
  }
}
