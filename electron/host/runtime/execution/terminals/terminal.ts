import { EventEmitter } from 'node:events'
import type { TerminalInfo } from '#shared/terminal.ts'
import type { RunningTerminal } from '../supervisor.ts'

const KEPT_CHARACTERS = 256 * 1024

/** A running or finished program's terminal, with enough recent output to fill a screen that is opened late. */
export class Terminal extends EventEmitter<{ output: []; changed: [] }> {
  info: TerminalInfo
  /** Someone has opened it, so it stays when its program ends. */
  revealed = false
  endedByUser = false
  readonly process?: RunningTerminal
  #recent = ''
  #dropped = 0

  constructor(info: TerminalInfo, start?: (print: (text: string) => void) => RunningTerminal) {
    super()
    this.setMaxListeners(0)
    this.info = info
    this.process = start?.((text) => this.print(text))
    void this.process?.exited.then((exitCode) => this.update({ exitCode, running: false, foreground: false }))
  }

  get running(): boolean {
    return this.info.running
  }

  update(change: Partial<TerminalInfo>): void {
    this.info = { ...this.info, ...change }
    this.emit('changed')
  }

  print(text: string): void {
    this.#recent += text
    if (this.#recent.length > 2 * KEPT_CHARACTERS) {
      this.#dropped += this.#recent.length - KEPT_CHARACTERS
      this.#recent = this.#recent.slice(-KEPT_CHARACTERS)
    }
    this.emit('output')
  }

  /** A reader that has fallen behind skips ahead. */
  readFrom(position: number): { text: string; position: number } {
    return {
      text: this.#recent.slice(Math.max(0, position - this.#dropped)),
      position: this.#dropped + this.#recent.length,
    }
  }
}
