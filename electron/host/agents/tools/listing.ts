import type { ToolResult } from '#shared/events.ts'

/** Collects lines for a result until the next would not fit. */
export class Listing {
  readonly lines: string[] = []
  #room: number
  #cut = false

  constructor(limitBytes: number) {
    this.#room = limitBytes
  }

  /** False once the listing is full. */
  add(line: string): boolean {
    this.#room -= Buffer.byteLength(line) + 1
    this.#cut ||= this.#room < 0
    if (!this.#cut) this.lines.push(line)
    return !this.#cut
  }

  addAll(lines: Iterable<string>): void {
    for (const line of lines) if (!this.add(line)) return
  }

  result(words: { whenEmpty: string; whenCut: string }): ToolResult {
    const output = this.lines.join('\n')
    if (this.#cut) return { ok: true, output, note: words.whenCut }
    return { ok: true, output: this.lines.length > 0 ? output : words.whenEmpty }
  }
}
