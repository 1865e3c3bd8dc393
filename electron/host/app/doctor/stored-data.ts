// The checks of what Coppice itself keeps. Each returns what it found, or throws with the fix.

import { DATABASE_DAMAGED, describeMoment } from '#shared/database.ts'
import { CoppiceError } from '#shared/problem.ts'
import { missingBaseOf } from '#shared/session.ts'
import { count, listed } from '#shared/words.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import { listBackups } from '../../base/store/backup-files.ts'
import type { Backups } from '../../base/store/backups.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import { readCopies } from '../../base/store/session-copies.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { BaseNames } from '../../delivery/landing/base-names.ts'
import { findLostCheckpoints } from '../../sessions/lifecycle/lost-checkpoints.ts'
import { CHECKPOINTS_MISSING } from '../../workspace/checkpoints/lost.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'

export interface StoredDataContext {
  log: SessionLog
  layout: DataLayout
  repositories: RepositoryTable
  backups: Backups
  workspaces: Workspaces
  baseNames: BaseNames
}

export async function checkDatabase({ layout, log, backups }: StoredDataContext): Promise<string> {
  const damage = await backups.check()
  if (damage) throw damage
  const unknown = readCopies(layout).filter(({ session }) => !log.find(session.id))
  if (unknown[0])
    throw new CoppiceError(
      DATABASE_DAMAGED,
      `The database lacks ${count(unknown.length, 'session')} that the data folder has. \`coppice repair\` takes them up again.`,
    )
  await backups.catchUp().catch((error) => {
    throw new CoppiceError(
      'backup-failed',
      `The database is sound, but ${layout.backups} could not be brought up to date. ${maskedProblem(error).message}`,
    )
  })
  const [backup] = listBackups(layout.backups)
  return backup
    ? `Sound, and last backed up ${describeMoment(backup.at)}.`
    : 'Sound, with nothing to back up yet.'
}

export async function checkCheckpoints(context: StoredDataContext): Promise<string> {
  const { log, layout } = context
  const sessions = log.list().filter(({ workspace: { files } }) => files)
  const lost = []
  for (const session of sessions)
    if (log.find(session.id) && (await findLostCheckpoints(context, session.id))) lost.push(session)
  if (lost.length === 0) return `Whole, for ${count(sessions.length, 'session')}.`
  const stores = [
    ...new Set(lost.map(({ workspace: { repositoryId } }) => layout.checkpointStore(repositoryId))),
  ]
  throw new CoppiceError(
    CHECKPOINTS_MISSING,
    `Checkpoints are missing from ${listed(stores)}, or damaged. Put that back if you have a copy. Either way, press Recover or run \`coppice recover ID\` for ${listed(
      lost.map(({ id, title }) => `${id} “${title}”`),
      20,
    )}. Their worktrees stay as they are.`,
  )
}

export async function checkSessions({ log, workspaces, baseNames }: StoredDataContext): Promise<string> {
  workspaces.checkAll()
  await baseNames.check()
  const problems = log.list().flatMap((session) => {
    const problem = session.workspace.displacement ?? missingBaseOf(session)
    const isReported = !problem || problem.code === CHECKPOINTS_MISSING || session.status === 'archived'
    return isReported ? [] : { code: problem.code, message: `“${session.title}”: ${problem.message}` }
  })
  if (problems[0]) throw new CoppiceError(problems[0].code, problems.map(({ message }) => message).join(' '))
  return 'Each has its worktree, repository and base branch.'
}
