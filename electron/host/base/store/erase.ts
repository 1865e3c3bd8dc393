// Removing deleted sessions from the bytes of the database and of every copy of it.
import { createReadStream, existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { isDamage } from '#shared/database.ts'
import { damagedFolderIn, draftIn, listBackups, namesIn, removeDatabase } from './backup-files.ts'
import { transaction } from './database.ts'
import { tablesOf } from './schema.ts'

/** By table, because a backup from before an upgrade may lack some. */
const ERASURES = {
  events: 'DELETE FROM events WHERE session_id = ?',
  sessions: 'DELETE FROM sessions WHERE id = ?',
  preferences: "DELETE FROM preferences WHERE instr(key, '.' || ?)",
  grants: 'DELETE FROM grants WHERE owner = ?',
  automation_runs:
    "UPDATE automation_runs SET body = json_remove(body, '$.answer') WHERE body ->> '$.sessionId' = ?",
}

export function eraseRows(database: DatabaseSync, ids: string[]): void {
  const tables = tablesOf(database)
  transaction(database, () => {
    for (const [table, statement] of Object.entries(ERASURES))
      if (tables.includes(table)) for (const id of ids) database.prepare(statement).run(id)
  })
}

/** Deleting a row leaves its earlier versions in free space and in the write-ahead log. False if another program is reading those. */
export function compact(database: DatabaseSync): boolean {
  database.exec('VACUUM')
  return !database.prepare('PRAGMA wal_checkpoint(TRUNCATE)').get()?.busy
}

/** A damaged copy cannot be edited, so one that names any of the sessions is deleted. */
export async function eraseFromCopies(folder: string, ids: string[]): Promise<void> {
  removeDatabase(draftIn(folder))
  for (const { file } of listBackups(folder)) {
    if (!(await mentions(file, ids))) continue
    try {
      using backup = new DatabaseSync(file)
      backup.exec('PRAGMA secure_delete = ON')
      eraseRows(backup, ids)
      compact(backup)
    } catch (error) {
      if (!isDamage(error)) throw error
      removeDatabase(file)
    }
  }
  for (const name of namesIn(damagedFolderIn(folder))) {
    const copy = join(damagedFolderIn(folder), name)
    for (const part of namesIn(copy))
      if (existsSync(copy) && (await mentions(join(copy, part), ids))) rmSync(copy, { recursive: true })
  }
}

async function mentions(file: string, ids: string[]): Promise<boolean> {
  const overlap = Math.max(...ids.map(({ length }) => length))
  let text = ''
  for await (const chunk of createReadStream(file, 'latin1')) {
    text = text.slice(-overlap) + chunk
    if (ids.some((id) => text.includes(id))) return true
  }
  return false
}
