import { messageOf, type Problem } from './problem.ts'
import { count, listed } from './words.ts'

export const DATABASE_DAMAGED = 'database-damaged'

/** The argument that has a host repair its database before it starts. */
export const REPAIR_SWITCH = '--repair'

const SQLITE_CORRUPT = 11
const SQLITE_NOTADB = 26

export const isDamage = (error: unknown) =>
  [SQLITE_CORRUPT, SQLITE_NOTADB].includes(Object(error).errcode & 0xff)

/** For code that does not know where the database and its backups are. */
export const damageMet = (error: unknown): Problem => ({
  code: DATABASE_DAMAGED,
  message:
    "Coppice's database is damaged. `coppice repair` rebuilds it. Every worktree and branch stays as it is.",
  detail: messageOf(error),
})

export interface Repair {
  /** False if the database was sound, and stayed. */
  rebuilt: boolean
  /** When the backup that it was rebuilt from was taken. */
  backupAt?: number
  /** Where the damaged file now is. */
  setAside?: string
  /** Sessions that have their files, and lack the end of their conversation or all of it. */
  incomplete: { id: string; title: string }[]
  /** Repositories that had to be added again, and are not trusted until the user says so. */
  untrusted: string[]
  /** Worktrees whose sessions nothing tells of. They are left as they are. */
  unclaimed: string[]
}

export const describeMoment = (at: number) => new Date(at).toLocaleString('sv').slice(0, 16)

/** One sentence or two for each thing that the user should know. */
export function describeRepair({
  rebuilt,
  backupAt,
  setAside,
  incomplete,
  untrusted,
  unclaimed,
}: Repair): string[] {
  const source = backupAt ? `the backup of ${describeMoment(backupAt)} and what` : 'what'
  const titles = listed(incomplete.map(({ title }) => `“${title}”`))
  return [
    rebuilt ? `The database was rebuilt from ${source} could still be read.` : 'The database is sound.',
    incomplete[0] &&
      `${count(incomplete.length, 'session')} came back with every file, but without the latest messages and checkpoints: ${titles}.`,
    untrusted[0] && `Trust these again, in Settings or with \`coppice trust\`: ${listed(untrusted, 20)}.`,
    unclaimed[0] &&
      `These worktrees belong to no session, and were left as they are: ${listed(unclaimed, 20)}.`,
    setAside && `The damaged file is kept at ${setAside}.`,
  ].flatMap((sentence) => sentence || [])
}
