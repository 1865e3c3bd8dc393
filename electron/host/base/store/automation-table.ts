import { EventEmitter } from 'node:events'
import type { DatabaseSync } from 'node:sqlite'
import type { Automation, AutomationRun } from '#shared/automation.ts'
import { CoppiceError } from '#shared/problem.ts'
import { transaction } from './database.ts'

export class AutomationTable extends EventEmitter<{ changed: [] }> {
  readonly #database: DatabaseSync

  constructor(database: DatabaseSync) {
    super()
    this.setMaxListeners(0)
    this.#database = database
  }

  list(): Automation[] {
    return this.#select('automations ORDER BY rowid')
  }

  get(idOrName: string): Automation {
    const all = this.list()
    const found =
      all.find(({ id }) => id === idOrName) ??
      all.find(({ name }) => name.toLowerCase() === idOrName.toLowerCase())
    if (found) return found
    throw new CoppiceError(
      'automation-not-found',
      `There is no automation “${idOrName}”. \`coppice automations\` lists them.`,
    )
  }

  /** With `run`, both or neither are saved, so that no crash skips or repeats a run. */
  save(automation: Automation, run?: AutomationRun): void {
    transaction(this.#database, () => {
      this.#database
        .prepare('INSERT INTO automations VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body')
        .run(automation.id, JSON.stringify(automation))
      if (run)
        this.#database
          .prepare('INSERT INTO automation_runs VALUES (?, ?, ?)')
          .run(run.id, automation.id, JSON.stringify(run))
    })
    this.emit('changed')
  }

  /** A new outcome ends the problem of the old one. */
  changeRun(id: string, change: Partial<AutomationRun>): void {
    this.#database
      .prepare('UPDATE automation_runs SET body = json_patch(body, ?) WHERE id = ?')
      .run(JSON.stringify({ ...change, ...(change.outcome && { problem: change.problem ?? null }) }), id)
    this.emit('changed')
  }

  /** The latest first. */
  runsOf(id: string, most: number): AutomationRun[] {
    return this.#select('automation_runs WHERE automation_id = ? ORDER BY rowid DESC LIMIT ?', id, most)
  }

  remove(id: string): void {
    transaction(this.#database, () => {
      this.#database.prepare('DELETE FROM automation_runs WHERE automation_id = ?').run(id)
      this.#database.prepare('DELETE FROM automations WHERE id = ?').run(id)
    })
    this.emit('changed')
  }

  #select<Row>(from: string, ...values: (string | number)[]): Row[] {
    return this.#database
      .prepare(`SELECT body FROM ${from}`)
      .all(...values)
      .map(({ body }) => JSON.parse(String(body)))
  }
}
