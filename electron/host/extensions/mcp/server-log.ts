import type { LogLine } from '#shared/mcp.ts'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'

const MOST_LINES = 300
const LONGEST_LINE = 4000

/** The latest of what a server has printed, and of the messages to and from it. */
export class ServerLog {
  readonly #output: LogLine[] = []
  readonly #traffic: LogLine[] = []

  add(kind: LogLine['kind'], text: string): void {
    const lines = kind === 'output' ? this.#output : this.#traffic
    if (lines.push({ at: Date.now(), kind, text: shorten(maskSecrets(text), LONGEST_LINE) }) > MOST_LINES)
      lines.shift()
  }

  get lines(): LogLine[] {
    return [...this.#output, ...this.#traffic]
  }
}
