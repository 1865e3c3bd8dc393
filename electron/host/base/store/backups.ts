import { EventEmitter, once } from 'node:events'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import { isDamage } from '#shared/database.ts'
import { isDiskFull } from '#shared/disk-full.ts'
import { type CoppiceError, messageOf } from '#shared/problem.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import { listBackups, namesIn } from './backup-files.ts'
import { type Damage, damagedDatabase } from './damage.ts'
import { compact, eraseRows } from './erase.ts'
import type { DataLayout } from './layout.ts'

export type BackupJob = { name: 'check' | 'back-up' } | { name: 'erase'; ids: string[] }

const HOUR_MS = 60 * 60_000
const DAY_MS = 24 * HOUR_MS

/** Holds an empty file for each deleted session until it has been erased, so that the next host can finish. */
const deletedFolderOf = ({ backups }: DataLayout) => join(backups, 'deleted')

export const awaitingErasure = (layout: DataLayout) => namesIn(deletedFolderOf(layout))

/** Checks the database, backs it up daily, and keeps deleted sessions out of it and of its backups. */
export class Backups extends EventEmitter<{ changed: [] }> {
  readonly #layout: DataLayout
  readonly #database: DatabaseSync
  readonly #oneAtATime = pLimit(1)
  #timer?: NodeJS.Timeout

  /** Set once the database is known to be damaged. */
  problem?: CoppiceError

  constructor(layout: DataLayout, database: DatabaseSync) {
    super()
    this.setMaxListeners(0)
    this.#layout = layout
    this.#database = database
  }

  start(onFailure: (error: unknown) => void): void {
    const attend = () => this.catchUp().catch(onFailure)
    void attend()
    this.#timer = setInterval(attend, HOUR_MS).unref()
  }

  /** A host often leaves within the hour, so this is a chance for a backup too. */
  close(): Promise<void> {
    clearInterval(this.#timer)
    return this.catchUp()
  }

  /** Does whatever is due. */
  catchUp(): Promise<void> {
    return this.#oneAtATime(async () => {
      await this.#erase()
      const isRecent = listBackups(this.#layout.backups).some(({ at }) => Math.abs(Date.now() - at) < DAY_MS)
      const isInUse = this.#database.prepare('SELECT 1 FROM repositories').get()
      if (isInUse && !isRecent) await this.#run({ name: 'back-up' })
    })
  }

  async check(): Promise<CoppiceError | undefined> {
    await this.#oneAtATime(() => this.#run({ name: 'check' }))
    return this.problem
  }

  /** Call before the session leaves the log, and `erase` after. */
  noteDeleted(id: string): void {
    mkdirSync(deletedFolderOf(this.#layout), { recursive: true })
    writeFileSync(join(deletedFolderOf(this.#layout), id), '')
  }

  /** Deleting is how a user makes room, so it does not fail for want of any. `catchUp` tries again. */
  erase(): Promise<void> {
    return this.#oneAtATime(() => this.#erase()).catch((error) => {
      if (!isDiskFull(error)) throw error
    })
  }

  /** The problem to report in place of `error`, if it shows damage. */
  explain(error: unknown): CoppiceError | undefined {
    return isDamage(error) ? this.#report({ state: 'damaged', detail: messageOf(error) }) : undefined
  }

  async #erase(): Promise<void> {
    const isStored = this.#database.prepare('SELECT 1 FROM sessions WHERE id = ?')
    const ids = awaitingErasure(this.#layout).filter((id) => !isStored.get(id))
    if (ids.length === 0) return
    eraseRows(this.#database, ids)
    await this.#run({ name: 'erase', ids })
    if (compact(this.#database)) for (const id of ids) rmSync(join(deletedFolderOf(this.#layout), id))
  }

  async #run(job: BackupJob): Promise<void> {
    const workerData = { home: this.#layout.home, job }
    const [damage] = await once(new Worker(join(programsFolder, 'backups.js'), { workerData }), 'message')
    if (damage) this.#report(damage)
  }

  #report(damage: Damage): CoppiceError {
    const isNews = !this.problem
    this.problem = damagedDatabase(this.#layout, damage)
    if (isNews) this.emit('changed')
    return this.problem
  }
}
