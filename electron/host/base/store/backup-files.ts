import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { join } from 'node:path'
import type { DatabaseSync } from 'node:sqlite'

const KEPT = { daily: 3, 'before-upgrade': 1 }
const NAME = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3}Z)\.(daily|before-upgrade)\.db$/

export interface Backup {
  file: string
  at: number
  kind: keyof typeof KEPT
}

export const timeForName = () => new Date().toISOString().replaceAll(':', '-')

export const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : [])

/** Where a repair puts the database that it replaces. */
export const damagedFolderIn = (backups: string) => join(backups, 'damaged')

/** The newest first. */
export function listBackups(folder: string): Backup[] {
  return namesIn(folder)
    .flatMap((name) => {
      const [, hour, minute, second, kind] = NAME.exec(name) ?? []
      const at = Date.parse(`${hour}:${minute}:${second}`)
      return kind ? { file: join(folder, name), at, kind: kind as Backup['kind'] } : []
    })
    .sort((a, b) => b.at - a.at)
}

export const draftIn = (folder: string) => join(folder, 'draft')

export function removeDatabase(file: string): void {
  for (const suffix of ['', '-journal', '-wal', '-shm']) rmSync(file + suffix, { force: true })
}

export function writeBackup(database: DatabaseSync, folder: string, kind: Backup['kind']): void {
  mkdirSync(folder, { recursive: true })
  const draft = draftIn(folder)
  const file = join(folder, `${timeForName()}.${kind}.db`)
  try {
    removeDatabase(draft)
    database.prepare('VACUUM INTO ?').run(draft)
    // It must be on the disk before an older one goes.
    const handle = openSync(draft, 'r+')
    fsyncSync(handle)
    closeSync(handle)
    renameSync(draft, file)
  } finally {
    removeDatabase(draft)
  }
  const others = listBackups(folder).filter((backup) => backup.kind === kind && backup.file !== file)
  for (const old of others.slice(KEPT[kind] - 1)) removeDatabase(old.file)
}
