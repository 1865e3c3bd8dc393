import { EventEmitter } from 'node:events'
import type { DatabaseSync } from 'node:sqlite'
import type { Grant, Permit, Scope } from '#shared/permissions.ts'
import { CoppiceError } from '#shared/problem.ts'
import { transaction } from './database.ts'
import { newId } from './ids.ts'

/** What the user has allowed for longer than once. */
export class GrantTable extends EventEmitter<{ changed: [] }> {
  readonly #database: DatabaseSync
  /** Asked for many times in each step. */
  readonly #byOwners = new Map<string, Grant[]>()

  constructor(database: DatabaseSync) {
    super()
    this.setMaxListeners(0)
    this.#database = database
    this.on('changed', () => this.#byOwners.clear())
  }

  list(): Grant[] {
    return this.#select('')
  }

  /** Those given always, and those of the named sessions and repositories. */
  of(...owners: string[]): Grant[] {
    const key = JSON.stringify(owners)
    const grants =
      this.#byOwners.get(key) ??
      this.#select("WHERE scope = 'always' OR owner IN (SELECT value FROM json_each(?))", key)
    this.#byOwners.set(key, grants)
    return [...grants]
  }

  add(scope: Scope, owner: string, permits: Permit[]): void {
    const insert = this.#database.prepare('INSERT OR IGNORE INTO grants VALUES (?, ?, ?, ?, ?)')
    transaction(this.#database, () => {
      for (const permit of permits) insert.run(newId(), scope, owner, JSON.stringify(permit), Date.now())
    })
    this.emit('changed')
  }

  revoke(id: string): void {
    if (this.#database.prepare('DELETE FROM grants WHERE id = ?').run(id).changes === 0)
      throw new CoppiceError(
        'grant-not-found',
        `There is no grant "${id}". \`coppice grants\` shows their ids.`,
      )
    this.emit('changed')
  }

  /** When a session is deleted or a repository is removed. */
  forget(owner: string): void {
    this.#database.prepare('DELETE FROM grants WHERE owner = ?').run(owner)
    this.emit('changed')
  }

  #select(where: string, ...values: string[]): Grant[] {
    const query = `SELECT id, scope, owner, permit, created_at AS createdAt FROM grants ${where} ORDER BY rowid`
    const rows = this.#database.prepare(query).all(...values)
    return rows.map((row) => ({ ...row, permit: JSON.parse(String(row.permit)) }) as Grant)
  }
}
