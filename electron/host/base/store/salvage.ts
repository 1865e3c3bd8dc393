// Takes from a damaged database whatever can still be read, which is usually nearly all of it.
import { DatabaseSync } from 'node:sqlite'
import { isDamage } from '#shared/database.ts'
import type { LoggedEvent } from '#shared/events.ts'
import { sizeOf } from './damage.ts'
import { transaction } from './database.ts'
import { tablesOf, versionOf } from './schema.ts'

function ifReadable<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch (error) {
    if (isDamage(error) || error instanceof SyntaxError) return undefined
    throw error
  }
}

export class Salvage {
  readonly #damaged: DatabaseSync
  readonly #tables: string[]
  readonly version: number

  private constructor(damaged: DatabaseSync) {
    this.#damaged = damaged
    // SQLite otherwise refuses the whole of a file that was cut short.
    damaged.exec('PRAGMA writable_schema = ON')
    this.#tables = tablesOf(damaged)
    this.version = versionOf(damaged)
  }

  /** Undefined if not even its tables can be found. */
  static open(file: string): Salvage | undefined {
    if (!sizeOf(file)) return undefined
    const damaged = new DatabaseSync(file, { readOnly: true, defensive: false })
    const salvage = ifReadable(() => new Salvage(damaged))
    if (salvage?.version) return salvage
    damaged.close()
    return undefined
  }

  /** A table is taken whole or not at all, so that a grant which was revoked since the backup stays so. */
  copySmallTables(into: DatabaseSync): void {
    for (const table of tablesOf(into)) {
      if (table === 'sessions' || table === 'events') continue
      const rows = this.#rowsOf(table)
      if (!rows) continue
      transaction(into, () => {
        into.exec(`DELETE FROM ${table}`)
        for (const values of rows.map(Object.values))
          into.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?')})`).run(...values)
      })
    }
  }

  sessionIds(): string[] {
    return (this.#rowsOf('sessions') ?? []).map(({ id }) => String(id))
  }

  /** As far as the first that cannot be read. */
  eventsAfter(id: string, after: number): LoggedEvent[] {
    const events: LoggedEvent[] = []
    if (!this.#tables.includes('events')) return events
    ifReadable(() => {
      const query = 'SELECT seq, at, type, body FROM events WHERE session_id = ? AND seq > ? ORDER BY seq'
      for (const { body, ...columns } of this.#damaged.prepare(query).iterate(id, after)) {
        if (columns.seq !== after + events.length + 1) return
        events.push({ ...columns, ...JSON.parse(String(body)) })
      }
    })
    return events
  }

  #rowsOf(table: string) {
    return this.#tables.includes(table)
      ? ifReadable(() => this.#damaged.prepare(`SELECT * FROM ${table} ORDER BY rowid`).all())
      : undefined
  }

  [Symbol.dispose](): void {
    this.#damaged.close()
  }
}
