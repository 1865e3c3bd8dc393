import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import { seedFromSession } from '../../workspace/checkpoints/seed.ts'
import { transactOnTrees } from '../../workspace/checkpoints/transaction.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { resolveBase } from '../../workspace/worktrees/repositories.ts'
import { newestBase } from '../../workspace/worktrees/upstream.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
}

const hasEnded = (session?: Session) =>
  !session ||
  ['merged', 'archived'].includes(session.status) ||
  (session.status === 'review' && !session.chat.gaveUp)

/** For a session that starts from another's result. One that has failed or been stopped may yet be retried, so the wait goes on. */
export async function awaitStart(context: Context, id: string, signal: AbortSignal): Promise<void> {
  const { log, workspaces } = context
  const { startsFrom } = log.get(id)
  if (!startsFrom) return
  await log.until(id, () => startsFrom.now || hasEnded(log.find(startsFrom.id)), signal)
  const earlier = log.find(startsFrom.id)
  if (!earlier?.workspace.gitDir || earlier.status === 'merged') {
    const { repositoryId, baseRef } = log.get(id).workspace
    const { merged, files } = earlier?.workspace ?? {}
    log.append(
      id,
      { type: 'wait.ended' },
      {
        type: 'base.fetched',
        ...(await newestOf(context.repositories.get(repositoryId), baseRef, context.settings)),
      },
    )
    if (merged && merged.tree === files?.canonicalTree) return
    throw new CoppiceError(
      'start-gone',
      'The task that this one was to start from has been archived or deleted. Retry to start without it.',
    )
  }
  const source = await workspaces.open(earlier.id)
  await transactOnTrees(context, await workspaces.trees(id), async () => {
    const seed = await seedFromSession(context, source, 'base')
    const { baseCommit, canonicalTree: tree } = filesOf(log, source)
    log.append(id, {
      type: 'wait.ended',
      start: { baseRef: earlier.workspace.baseRef, baseCommit, seed, builtOn: { id: earlier.id, tree } },
    })
  })
}

async function newestOf(repository: KnownRepository, baseRef: string, settings: Settings) {
  const base = await resolveBase(repository, baseRef)
  return settings.layers(repository).get('coppice.fetchBase') ? newestBase(repository, base) : base
}
