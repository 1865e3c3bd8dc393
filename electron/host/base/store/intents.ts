import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SessionFolders } from './layout.ts'

/** A note of work that is under way outside the database, for the next host to finish or take back. */
export function intentFile<Intent>(name: string) {
  const fileOf = ({ state }: SessionFolders) => join(state, `${name}.json`)
  return {
    save(folders: SessionFolders, intent: Intent): void {
      const file = fileOf(folders)
      writeFileSync(`${file}.draft`, JSON.stringify(intent))
      renameSync(`${file}.draft`, file)
    },
    read: (folders: SessionFolders): Intent | undefined =>
      existsSync(fileOf(folders)) ? JSON.parse(readFileSync(fileOf(folders), 'utf8')) : undefined,
    exists: (folders: SessionFolders) => existsSync(fileOf(folders)),
    clear: (folders: SessionFolders) => rmSync(fileOf(folders), { force: true }),
  }
}
