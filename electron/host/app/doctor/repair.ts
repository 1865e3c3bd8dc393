// The way back from a damaged database. It runs before the host opens that, and touches no worktree or branch.
import { copyFileSync, existsSync, globSync, mkdirSync, renameSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import type { Repair } from '#shared/database.ts'
import type { Session } from '#shared/session.ts'
import { damagedFolderIn, listBackups, removeDatabase, timeForName } from '../../base/store/backup-files.ts'
import { awaitingErasure } from '../../base/store/backups.ts'
import { findDamage, hasHadData, sizeOf } from '../../base/store/damage.ts'
import { dataTooNew, LATEST_VERSION, migrate, openDatabase } from '../../base/store/database.ts'
import { eraseRows } from '../../base/store/erase.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { RepositoryTable } from '../../base/store/repository-table.ts'
import { Reserve } from '../../base/store/reserve.ts'
import { Salvage } from '../../base/store/salvage.ts'
import { versionOf } from '../../base/store/schema.ts'
import { readCopies } from '../../base/store/session-copies.ts'
import { SessionLog } from '../../base/store/session-log.ts'
import { doubtUnrecorded } from '../../workspace/checkpoints/lost.ts'

export function repairDatabase(layout: DataLayout): Repair {
  const isNew = !sizeOf(layout.database) && !hasHadData(layout)
  if (isNew || !findDamage(layout.database)) {
    using database = openDatabase(layout)
    return { rebuilt: false, ...takeUpSessions(layout, database, false) }
  }
  // Built beside the damaged one, so that a repair which is cut short can be run again.
  const draft = `${layout.database}.repair`
  removeDatabase(draft)
  const backup = listBackups(layout.backups).find(({ file }) => !findDamage(file))
  if (backup) copyFileSync(backup.file, draft)
  const outcome = rebuild(layout, draft)
  const setAside = setDamagedAside(layout)
  renameSync(draft, layout.database)
  return { rebuilt: true, backupAt: backup?.at, setAside, ...outcome }
}

function rebuild(layout: DataLayout, draft: string) {
  using database = new DatabaseSync(draft)
  using salvage = Salvage.open(layout.database)
  if (Math.max(versionOf(database), salvage?.version ?? 0) > LATEST_VERSION) throw dataTooNew(layout)
  if (salvage) migrate(database, salvage.version)
  if (salvage?.version === versionOf(database)) salvage.copySmallTables(database)
  migrate(database)
  const outcome = takeUpSessions(layout, database, true, salvage)
  eraseRows(database, awaitingErasure(layout))
  return outcome
}

function takeUpSessions(layout: DataLayout, database: DatabaseSync, isRebuilt: boolean, salvage?: Salvage) {
  const log = new SessionLog(database, new Reserve(layout.reserve))
  const repositories = new RepositoryTable(database)
  const isKnown = (repositoryId: string) => repositories.list().some(({ id }) => id === repositoryId)
  const copies = readCopies(layout).sort((a, b) => a.session.createdAt - b.session.createdAt)
  const untrusted: string[] = []
  for (const { id, path, commonDir } of copies.map(({ repository }) => repository))
    if (!isKnown(id)) untrusted.push(repositories.insert(id, path, commonDir, false).path)

  if (salvage)
    for (const id of new Set([...salvage.sessionIds(), ...copies.map(({ session }) => session.id)]))
      log.import(id, salvage.eventsAfter(id, log.find(id)?.seq ?? 0))
  for (const {
    id,
    workspace: { repositoryId },
  } of log.list())
    if (!isKnown(repositoryId)) log.remove(id)

  const ahead = copies.map(({ session }) => session).filter(({ id, seq }) => seq > (log.find(id)?.seq ?? 0))
  for (const session of ahead) catchUp(log, session)
  // The record may end before the agent's last step, whose work must not pass for the user's.
  for (const { id } of isRebuilt ? log.list() : ahead) doubtUnrecorded(layout.session(id))
  const claimed = new Set(log.list().map(({ workspace: { worktree } }) => worktree))
  return {
    incomplete: ahead.map(({ id, title }) => ({ id, title })),
    untrusted,
    unclaimed: globSync('*/*/.git', { cwd: layout.worktrees })
      .map((link) => join(layout.worktrees, dirname(link)))
      .filter((worktree) => !claimed.has(worktree)),
  }
}

function catchUp(log: SessionLog, session: Session): void {
  const { id, title } = session
  const { model } = session.chat
  const { repositoryId, branch, worktree, baseRef, baseCommit, port } = session.workspace
  if (!log.find(id))
    log.create(id, { title, repositoryId, branch, worktree, baseRef, baseCommit, model, port }, [])
  const { localTree: tree } = session.workspace
  if (tree && tree !== log.get(id).workspace.localTree)
    log.append(id, { type: 'local-files.saved', tree, by: 'unknown' })
  const text = `Part of this conversation was lost, and the files are newer than what is left of it. The task is “${title}”. Read a file again before you change it.`
  log.append(
    id,
    { type: 'session.recovered', state: session },
    { type: 'agent.noted', note: { key: 'recovered', text } },
  )
}

function setDamagedAside({ database, backups }: DataLayout): string | undefined {
  const folder = join(damagedFolderIn(backups), timeForName())
  const parts = [database, `${database}-wal`].filter(sizeOf)
  if (parts[0]) mkdirSync(folder, { recursive: true })
  for (const part of parts) renameSync(part, join(folder, basename(part)))
  removeDatabase(database)
  return existsSync(folder) ? folder : undefined
}
