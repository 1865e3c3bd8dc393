import { EventEmitter } from 'node:events'
import type { TerminalInfo } from '#shared/terminal.ts'
import type { Terminal } from './terminal.ts'

const MOST_FINISHED = 10

/** The terminals that each session lists. A finished one that nobody has opened leaves the list by itself. */
export class Terminals extends EventEmitter<{ changed: [group: string] }> {
  readonly #groups = new Map<string, Map<string, Terminal>>()

  constructor() {
    super()
    this.setMaxListeners(0)
  }

  list(group: string): TerminalInfo[] {
    return this.#all(group).map(({ info }) => info)
  }

  find(group: string, id: string): Terminal | undefined {
    return this.#groups.get(group)?.get(id)
  }

  add(group: string, terminal: Terminal): Terminal {
    this.#groups.set(group, (this.#groups.get(group) ?? new Map()).set(terminal.info.id, terminal))
    terminal.on('changed', () => this.#tidy(group))
    this.#tidy(group)
    return terminal
  }

  close(group: string, id: string): void {
    const terminal = this.find(group, id)
    if (!terminal) return
    terminal.endedByUser = true
    terminal.process?.kill()
    this.#groups.get(group)?.delete(id)
    this.emit('changed', group)
  }

  forget(group: string): void {
    this.#groups.delete(group)
    this.emit('changed', group)
  }

  #all(group: string): Terminal[] {
    return [...(this.#groups.get(group)?.values() ?? [])]
  }

  #tidy(group: string): void {
    const finished = this.#all(group).filter(({ running }) => !running)
    const kept = finished.filter(({ revealed }) => revealed).slice(-MOST_FINISHED)
    for (const terminal of finished)
      if (!kept.includes(terminal)) this.#groups.get(group)?.delete(terminal.info.id)
    this.emit('changed', group)
  }
}
