import type { Turn } from './harness.ts'
import { TextBatcher } from './text-batcher.ts'

/** Logs a reply's text and reasoning in batches, in the order that they arrive. */
export class ReplyStream {
  readonly #text: TextBatcher
  readonly #reasoning: TextBatcher

  constructor(turn: Turn) {
    this.#text = new TextBatcher((text) => turn.emit({ type: 'text.streamed', text }))
    this.#reasoning = new TextBatcher((text) => turn.emit({ type: 'reasoning.streamed', text }))
  }

  add(kind: 'text' | 'reasoning', delta: string): void {
    const [current, other] = kind === 'text' ? [this.#text, this.#reasoning] : [this.#reasoning, this.#text]
    other.flush()
    current.add(delta)
  }

  flush(): void {
    this.#reasoning.flush()
    this.#text.flush()
  }
}

/** For a reply that may begin before the last step's checkpoint is done. It is logged after that. */
export class HeldStream {
  readonly #turn: Turn
  readonly #stream: ReplyStream
  #added?: Promise<void>

  constructor(turn: Turn) {
    this.#turn = turn
    this.#stream = new ReplyStream(turn)
  }

  add(kind: 'text' | 'reasoning', delta: string): void {
    this.#added = (this.#added ?? this.#turn.recorded()).then(() => this.#stream.add(kind, delta))
    // A failure is met at the end.
    this.#added.catch(() => {})
  }

  async end(): Promise<void> {
    await (this.#added ?? this.#turn.recorded())
    this.#stream.flush()
  }
}
