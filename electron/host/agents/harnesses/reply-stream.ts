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
