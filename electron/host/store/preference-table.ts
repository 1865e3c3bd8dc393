import type { DatabaseSync } from 'node:sqlite'

export class PreferenceTable {
  readonly #database: DatabaseSync

  constructor(database: DatabaseSync) {
    this.#database = database
  }

  all(): Record<string, string> {
    const rows = this.#database.prepare('SELECT key, value FROM preferences').all()
    return Object.fromEntries(rows.map(({ key, value }) => [key, value]))
  }

  set(key: string, value: string): void {
    if (value === '') this.#database.prepare('DELETE FROM preferences WHERE key = ?').run(key)
    else this.#database.prepare('INSERT OR REPLACE INTO preferences VALUES (?, ?)').run(key, value)
  }
}
