import { DatabaseSync, type StatementSync } from 'node:sqlite'
import { LRUCache } from 'lru-cache'
import { CoppiceError } from '#shared/problem.ts'
import { upgradeState } from '#shared/stored-state.ts'
import { writeBackup } from './backup-files.ts'
import { damagedDatabase, EMPTY, findDamageIn, findLoss, hasHadData, namingDamage } from './damage.ts'
import type { DataLayout } from './layout.ts'
import { versionOf } from './schema.ts'

/** Append only: the position of each entry, from 1, is the version that users' databases record. */
const migrations = [
  `CREATE TABLE repositories (
     id TEXT PRIMARY KEY,
     path TEXT NOT NULL,
     common_dir TEXT NOT NULL,
     trusted INTEGER NOT NULL
   ) STRICT;
   CREATE TABLE sessions (id TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT;
   CREATE TABLE events (
     session_id TEXT NOT NULL REFERENCES sessions (id),
     seq INTEGER NOT NULL,
     at INTEGER NOT NULL,
     type TEXT NOT NULL,
     body TEXT NOT NULL,
     PRIMARY KEY (session_id, seq)
   ) STRICT;
   CREATE INDEX events_by_type ON events (session_id, type, seq);
   CREATE TABLE preferences (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;`,
  // Version 1 kept one kind of grant, a host for a session, in the answer that gave it.
  `CREATE TABLE grants (
     id TEXT PRIMARY KEY,
     scope TEXT NOT NULL,
     owner TEXT NOT NULL,
     permit TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     UNIQUE (scope, owner, permit)
   ) STRICT;
   INSERT OR IGNORE INTO grants
     SELECT lower(hex(randomblob(6))), 'session', session_id,
            json_set(body -> '$.approval.request', '$.kind', 'host'), at
     FROM events
     WHERE type = 'approval.answered' AND body ->> '$.outcome' = 'allowed'
       AND body ->> '$.approval.request.kind' = 'network';`,
  `CREATE TABLE spending (
     day TEXT NOT NULL,
     model TEXT NOT NULL,
     usage TEXT NOT NULL,
     PRIMARY KEY (day, model)
   ) STRICT;
   CREATE TABLE insights (
     id TEXT PRIMARY KEY,
     repository_id TEXT NOT NULL,
     fact TEXT NOT NULL,
     citations TEXT NOT NULL,
     expires_at INTEGER NOT NULL,
     UNIQUE (repository_id, fact)
   ) STRICT;`,
  'CREATE TABLE mcp_servers (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT',
  `CREATE TABLE automations (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
   CREATE TABLE automation_runs (id TEXT PRIMARY KEY, automation_id TEXT NOT NULL, body TEXT NOT NULL) STRICT;
   CREATE INDEX runs_by_automation ON automation_runs (automation_id);`,
  // A session's state is split into its task, its chat and its workspace.
  'UPDATE sessions SET state = upgrade_state(state)',
]

export const LATEST_VERSION = migrations.length

export const dataTooNew = ({ database }: DataLayout) =>
  new CoppiceError(
    'data-too-new',
    `${database} was written by a newer Coppice and has been left untouched. Update Coppice to open it.`,
  )

export function openDatabase(layout: DataLayout): DatabaseSync {
  const fault = findLoss(layout)
  if (fault) throw damagedDatabase(layout, fault)
  const database = new DatabaseSync(layout.database)
  try {
    const version = versionOf(database)
    if (version > LATEST_VERSION) throw dataTooNew(layout)
    if (version === 0 && hasHadData(layout)) throw damagedDatabase(layout, EMPTY)
    const damage = findDamageIn(database, 'all but events')
    if (damage) throw damagedDatabase(layout, damage)
    if (version > 0 && version < LATEST_VERSION) writeBackup(database, layout.backups, 'before-upgrade')
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON')
    migrate(database)
    return reusingStatements(database)
  } catch (error) {
    database.close()
    throw namingDamage(layout, error)
  }
}

/** Compiling a query takes longer than running it. */
function reusingStatements(database: DatabaseSync): DatabaseSync {
  const statements = new LRUCache<string, StatementSync>({ max: 200, memoMethod: (sql) => prepare(sql) })
  const prepare = database.prepare.bind(database)
  return Object.assign(database, { prepare: (sql: string) => statements.memo(sql) })
}

export function migrate(database: DatabaseSync, upTo = LATEST_VERSION): void {
  const version = versionOf(database)
  database.function('upgrade_state', (state) => JSON.stringify(upgradeState(JSON.parse(String(state)))))
  migrations.slice(version, upTo).forEach((migration, index) => {
    transaction(database, () => database.exec(`${migration}; PRAGMA user_version = ${version + index + 1}`))
  })
}

export function transaction(database: DatabaseSync, work: () => void): void {
  database.exec('BEGIN IMMEDIATE')
  try {
    work()
    database.exec('COMMIT')
  } catch (error) {
    if (database.isTransaction) database.exec('ROLLBACK')
    throw error
  }
}
