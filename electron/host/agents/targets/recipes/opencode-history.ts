import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

const OF_COPIED_SESSIONS = 'session_id IN (SELECT id FROM main.session)'

/** The rows to take, by table. `session` comes before the tables that refer to it. */
const ROWS = {
  migration: 'true',
  data_migration: 'true',
  project: 'true',
  project_directory: 'true',
  session: 'directory = :checkout',
  message: OF_COPIED_SESSIONS,
  part: OF_COPIED_SESSIONS,
  session_message: OF_COPIED_SESSIONS,
}

/** opencode keeps conversations and some logins in one database. The copy has only the checkout's conversations. */
export async function copyConversations(database: string, copy: string, checkout: string): Promise<void> {
  if (!existsSync(database)) return
  await mkdir(dirname(copy), { recursive: true })
  using db = new DatabaseSync(copy, { enableForeignKeyConstraints: false, timeout: 5000 })
  const address = `file:${encodeURIComponent(database)}?mode=ro`
  db.prepare('ATTACH ? AS own').run(address)
  db.exec('BEGIN')
  const schema = db
    .prepare("SELECT name, sql FROM own.sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%'")
    .all()
  for (const { sql } of schema) db.exec(`${sql}`)
  for (const [table, rows] of Object.entries(ROWS))
    if (schema.some(({ name }) => name === table))
      db.prepare(`INSERT INTO main.${table} SELECT * FROM own.${table} WHERE ${rows}`).run(
        rows.includes(':checkout') ? { checkout } : {},
      )
  db.exec('COMMIT')
}
