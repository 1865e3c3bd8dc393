import type { DatabaseSync } from 'node:sqlite'
import { DRAFT_PREFIX } from './draft-table.ts'

export class PreferenceTable {
  readonly #database: DatabaseSync

  constructor(database: DatabaseSync) {
    this.#database = database
  }

  all(): Record<string, string> {
    const rows = this.#database
      .prepare('SELECT key, value FROM preferences WHERE key NOT GLOB ?')
      .all(`${DRAFT_PREFIX}*`)
    return Object.fromEntries(rows.map(({ key, value }) => [key, value]))
  }

  /** A session's drafts and picks have its id in their keys. */
  forgetSession(id: string): void {
    this.#database.prepare('DELETE FROM preferences WHERE instr(key, ?)').run(`.${id}`)
  }

  set(key: string, value: string): void {
    if (value === '') this.#database.prepare('DELETE FROM preferences WHERE key = ?').run(key)
    else this.#database.prepare('INSERT OR REPLACE INTO preferences VALUES (?, ?)').run(key, value)
  }
}
