import { hash } from 'node:crypto'
import { EventEmitter } from 'node:events'
import type { DatabaseSync } from 'node:sqlite'
import type { DraftSync, SyncedDraft } from '#shared/contract/drafts.ts'

/** Drafts are the rows of the preferences table whose keys start with this. */
export const DRAFT_PREFIX = 'draft.'

const versionOf = (value: string) => value && hash('sha1', value)

export class DraftTable extends EventEmitter<{ changed: [] }> {
  readonly #database: DatabaseSync
  /** So that a key press does not read and hash every attached image. */
  readonly #versions = new Map<string, string>()

  constructor(database: DatabaseSync) {
    super()
    this.setMaxListeners(0)
    this.#database = database
  }

  versions(): Record<string, string> {
    const rows = this.#database
      .prepare('SELECT key FROM preferences WHERE key GLOB ?')
      .all(`${DRAFT_PREFIX}*`)
    const keys = rows.map(({ key }) => String(key).slice(DRAFT_PREFIX.length))
    for (const key of keys) if (!this.#versions.has(key)) this.#versions.set(key, versionOf(this.#read(key)))
    return Object.fromEntries(keys.map((key) => [key, this.#versions.get(key) ?? '']))
  }

  sync({ key, version, value }: DraftSync): SyncedDraft {
    const stored = this.#read(key)
    if (versionOf(stored) !== version) return { version: versionOf(stored), newer: stored }
    if (value === undefined) return { version }
    const row = DRAFT_PREFIX + key
    if (value === '') this.#database.prepare('DELETE FROM preferences WHERE key = ?').run(row)
    else this.#database.prepare('INSERT OR REPLACE INTO preferences VALUES (?, ?)').run(row, value)
    this.#versions.delete(key)
    this.emit('changed')
    return { version: versionOf(value) }
  }

  #read(key: string): string {
    const row = this.#database.prepare('SELECT value FROM preferences WHERE key = ?').get(DRAFT_PREFIX + key)
    return String(row?.value ?? '')
  }
}
