import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { CoppiceError } from '#shared/problem.ts'

const SQLITE_BUSY = 5

/** One host per data folder. SQLite's file lock is used because the system frees it however we die. */
export function lockFolder(home: string): () => void {
  const lock = new DatabaseSync(join(home, 'host.lock'))
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error
    throw new CoppiceError(
      'host-running',
      `Another Coppice host is using ${home}. Stop it with \`coppice shutdown\`.`,
    )
  }
  return () => lock.close()
}
