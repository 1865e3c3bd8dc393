import type { DatabaseSync } from 'node:sqlite'
import type { Offer } from '#shared/mcp.ts'

export interface ServerRecord {
  /** The fingerprint of the definition that the user trusted. `offer` is that definition's. */
  trusted?: string
  offer?: Offer
  disabled?: boolean
  /** Those that are not passwords. */
  inputs?: Record<string, string>
}

export class ServerTable {
  readonly #database: DatabaseSync
  /** Tools are looked up at every step, and are told apart by identity. */
  readonly #read = new Map<string, ServerRecord>()

  constructor(database: DatabaseSync) {
    this.#database = database
  }

  get(id: string): ServerRecord {
    const stored = () => this.#database.prepare('SELECT record FROM mcp_servers WHERE id = ?').get(id)?.record
    const record = this.#read.get(id) ?? JSON.parse(String(stored() ?? '{}'))
    this.#read.set(id, record)
    return record
  }

  change(id: string, change: ServerRecord): void {
    const record = { ...this.get(id), ...change }
    this.#database.prepare('INSERT OR REPLACE INTO mcp_servers VALUES (?, ?)').run(id, JSON.stringify(record))
    this.#read.set(id, record)
  }
}
