// biome-ignore-all lint/suspicious/noControlCharactersInRegex: terminals are driven by them
import { stripVTControlCharacters } from 'node:util'

const UNFINISHED = /(\r(\r|\x1b\[[\d;]*m)*)?(\x1b(\[[\d;?]*|\][^\x07\x1b]*\x1b?|[()])?)?$/
const MOVES = /\r|\x08|\x1b\[(\d*)[AF]/g

/** Room for a progress display to redraw itself in. */
const REDRAWN_CHARACTERS = 16_384

function simplify(output: string): string {
  return output
    .replace(/\x1b\[[\d;]*m|\x1b\[\?\d+[hl]/g, '')
    .replace(/\x1b\[[01]?G/g, '\r')
    .replace(/(?<!\r)\r+\n/g, '\n')
}

const backspaced = (text: string) => (text.endsWith('\n') ? text : text.slice(0, -1))

/** For a sample that is shown as it comes. A redrawn line keeps its carriage returns. */
export const withoutEscapes = (output: string) =>
  stripVTControlCharacters(simplify(output)).replace(/[^\n\x08]?\x08/g, '')

/**
 * A terminal's output as the text that is left on the screen: no colours, and only the last drawing of a line.
 * A terminal emulator would also turn tabs into spaces, and the model copies from this text.
 */
export class PlainText {
  #unfinished = ''
  /** The end of the text, which may yet be drawn over. */
  open = ''

  /** Returns what can no longer change. */
  add(output: string): string {
    const all = this.#unfinished + output
    this.#unfinished = UNFINISHED.exec(all.slice(-500))?.[0] ?? ''
    const text = simplify(all.slice(0, all.length - this.#unfinished.length))
    let from = 0
    for (const { 0: move, 1: lines, index } of text.matchAll(MOVES)) {
      this.open += stripVTControlCharacters(text.slice(from, index))
      if (move === '\b') this.open = backspaced(this.open)
      else this.#eraseLines(move === '\r' ? 0 : Number(lines) || 1)
      from = index + move.length
    }
    this.open += stripVTControlCharacters(text.slice(from))
    if (this.open.length < 2 * REDRAWN_CHARACTERS) return ''
    return this.#take(
      this.open.lastIndexOf('\n', this.open.length - REDRAWN_CHARACTERS) + 1 || this.open.length,
    )
  }

  /** Gives up the finished lines, or everything. */
  flush(all: boolean): string {
    return this.#take(all ? this.open.length : this.open.lastIndexOf('\n') + 1)
  }

  #take(length: number): string {
    const taken = this.open.slice(0, length)
    this.open = this.open.slice(length)
    return taken
  }

  /** The line that is being written, and so many above it. */
  #eraseLines(above: number): void {
    let end = this.open.length
    for (let line = 0; line <= above && end > 0; line++) end = this.open.lastIndexOf('\n', end - 1)
    this.open = end > 0 ? this.open.slice(0, end + 1) : ''
  }
}
