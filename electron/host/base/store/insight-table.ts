import type { DatabaseSync } from 'node:sqlite'
import type { Citation, Insight } from '#shared/memory.ts'
import { newId } from './ids.ts'

const LIFETIME_MS = 28 * 24 * 60 * 60_000

export class InsightTable {
  readonly #database: DatabaseSync

  constructor(database: DatabaseSync) {
    this.#database = database
  }

  /** Recording a fact again gives it a new life. */
  add(repositoryId: string, fact: string, citations: Citation[]): void {
    this.#database
      .prepare('INSERT OR REPLACE INTO insights VALUES (?, ?, ?, ?, ?)')
      .run(newId(), repositoryId, fact, JSON.stringify(citations), Date.now() + LIFETIME_MS)
  }

  /** Newest first. */
  list(): Insight[] {
    this.#database.prepare('DELETE FROM insights WHERE expires_at <= ?').run(Date.now())
    return this.#database
      .prepare(
        'SELECT id, repository_id AS repositoryId, fact, citations, expires_at AS expiresAt FROM insights ORDER BY rowid DESC',
      )
      .all()
      .map((row) => ({ ...row, citations: JSON.parse(String(row.citations)) }) as Insight)
  }

  remove(id: string): void {
    this.#database.prepare('DELETE FROM insights WHERE id = ?').run(id)
  }

  clear(): void {
    this.#database.exec('DELETE FROM insights')
  }
}
