// Telling a damaged or lost database from a sound or a new one.
import { statSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { DATABASE_DAMAGED, describeMoment, isDamage } from '#shared/database.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { listBackups, namesIn } from './backup-files.ts'
import type { DataLayout } from './layout.ts'
import { tablesOf, versionOf } from './schema.ts'

export interface Damage {
  state: 'damaged' | 'empty' | 'missing'
  /** In SQLite's words. */
  detail?: string
}

type Places = Pick<DataLayout, 'database' | 'backups' | 'sessions'>

export const EMPTY: Damage = { state: 'empty' }

/** SQLite checks its own structure, and would not notice a changed byte inside a value. */
const JSON_COLUMNS: Record<string, string> = { sessions: 'state', events: 'body' }

export const hasHadData = ({ backups, sessions }: Places) =>
  namesIn(backups).length + namesIn(sessions).length > 0

export const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size

/** Asked before the file is opened, because SQLite would make a new database of it. */
export function findLoss(places: Places): Damage | undefined {
  const size = sizeOf(places.database)
  if (size || !hasHadData(places)) return undefined
  return size === 0 ? EMPTY : { state: 'missing' }
}

/** The events are nearly all of the file, and too many to read at every start. */
export function findDamageIn(database: DatabaseSync, extent: 'all' | 'all but events'): Damage | undefined {
  const tables = tablesOf(database).filter((table) => extent === 'all' || table !== 'events')
  const checks = extent === 'all' ? ['integrity_check'] : tables.map((table) => `quick_check("${table}")`)
  for (const check of checks) {
    const [detail] = Object.values(database.prepare(`PRAGMA ${check}`).get() ?? {})
    if (detail !== 'ok') return { state: 'damaged', detail: String(detail) }
  }
  const unreadable = tables.find(
    (table) =>
      JSON_COLUMNS[table] &&
      database.prepare(`SELECT 1 FROM ${table} WHERE NOT json_valid(${JSON_COLUMNS[table]})`).get(),
  )
  return unreadable ? { state: 'damaged', detail: `A row of ${unreadable} is not JSON.` } : undefined
}

/** Reads the whole of a database or a backup, and changes nothing. */
export function findDamage(file: string): Damage | undefined {
  const size = sizeOf(file)
  if (!size) return size === 0 ? EMPTY : { state: 'missing' }
  try {
    using database = new DatabaseSync(file, { readOnly: true })
    return versionOf(database) === 0 ? EMPTY : findDamageIn(database, 'all')
  } catch (error) {
    if (!isDamage(error)) throw error
    return { state: 'damaged', detail: messageOf(error) }
  }
}

export function damagedDatabase({ database, backups }: Places, { state, detail }: Damage): CoppiceError {
  const [backup] = listBackups(backups)
  const source = backup ? `the backup of ${describeMoment(backup.at)} and what` : 'what'
  return new CoppiceError(
    DATABASE_DAMAGED,
    `Coppice's database, ${database}, is ${state}. \`coppice repair\` rebuilds it from ${source} can still be read. Every worktree and branch stays as it is.`,
    detail,
  )
}

export const namingDamage = (places: Places, error: unknown) =>
  isDamage(error) ? damagedDatabase(places, { state: 'damaged', detail: messageOf(error) }) : error
