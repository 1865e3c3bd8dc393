import { EventEmitter } from 'node:events'
import type { DatabaseSync } from 'node:sqlite'
import { addSpent, type Spent, type Usage } from '#shared/spending.ts'
import { today } from '#shared/words.ts'

const DAYS_LISTED = 31

/** Tokens by day and model. It stands apart from the sessions, so deleting one does not undo a day's spending. */
export class SpendingTable extends EventEmitter<{ changed: [] }> {
  /** Tells of a model's first use on a day. */
  readonly modelList = new EventEmitter<{ changed: [] }>().setMaxListeners(0)
  readonly #database: DatabaseSync

  constructor(database: DatabaseSync) {
    super()
    this.setMaxListeners(0)
    this.#database = database
  }

  add(model: string, usage: Usage): void {
    const day = today()
    const before = this.ofDay(day)
    this.#database
      .prepare('INSERT OR REPLACE INTO spending VALUES (?, ?, ?)')
      .run(day, model, JSON.stringify(addSpent(before, model, usage)[model]))
    if (!before[model]) this.modelList.emit('changed')
    this.emit('changed')
  }

  models(): string[] {
    return this.#database
      .prepare('SELECT DISTINCT model FROM spending')
      .all()
      .map(({ model }) => String(model))
  }

  ofDay(day: string): Spent {
    const rows = this.#database.prepare('SELECT model, usage FROM spending WHERE day = ?').all(day)
    return Object.fromEntries(rows.map(({ model, usage }) => [model, JSON.parse(String(usage))]))
  }

  days(): { day: string; spent: Spent }[] {
    const rows = this.#database
      .prepare('SELECT DISTINCT day FROM spending ORDER BY day DESC LIMIT ?')
      .all(DAYS_LISTED)
    return rows.map(({ day }) => ({ day: String(day), spent: this.ofDay(String(day)) }))
  }
}
