import { isDeepStrictEqual } from 'node:util'
import type { Checkpoint } from '#shared/checkpoint.ts'
import type { SessionEvent } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { PartTotals } from '#shared/review.ts'
import { needsDelivery, partsOf, type Session, sizeOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { allCheckpoints, type Records, saveCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import { transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'

// A further repository is a session of its own with no agent, so that it has review, checks and delivery like any other.
// This keeps it in step with the session that it is part of.

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
}

/** Waits until each has its worktree. `wake` has one prepared. */
export async function prepareParts(
  context: Context,
  id: string,
  signal: AbortSignal,
  wake: (partId: string) => void,
): Promise<void> {
  const { log, execution, workspaces } = context
  const parts = partsOf(log, log.get(id))
  for (const { id: partId, status, workspace } of parts) {
    if (status === 'archived') log.append(partId, { type: 'session.unarchived' })
    if (!workspace.readiness) wake(partId)
  }
  for (const { id: partId } of parts) {
    const { workspace, problem } = await log.until(partId, (part) => !isActive(part), signal)
    const { name } = context.repositories.get(workspace.repositoryId)
    if (!workspace.readiness)
      throw new CoppiceError(
        'worktree-failed',
        `${name} could not be prepared. ${problem?.message ?? ''}`.trim(),
      )
    // Two sandboxes cannot share a dependency folder's changes, or keep one private git directory in step.
    await execution.places.unshare(await workspaces.open(partId))
    await execution.close(partId)
  }
}

export const openParts = (
  { log, workspaces }: Pick<Context, 'log' | 'workspaces'>,
  id: string,
): Promise<Workspace[]> =>
  Promise.all(
    partsOf(log, log.get(id)).flatMap((part) => (part.workspace.readiness ? workspaces.open(part.id) : [])),
  )

/** Call just before the session's own checkpoint, which then names these. */
export async function checkpointParts(
  context: Records,
  parts: Workspace[],
  about: { kind: 'message' | 'safety'; label: string },
): Promise<void> {
  for (const part of parts)
    await transact(context, part, async (transaction) => {
      const snapshot = await transaction.read()
      const { turn } = context.log.get(context.log.get(part.sessionId).partOf ?? '').workspace
      await saveCheckpoint(context.log, part, snapshot, about)
      if (about.kind === 'message')
        context.log.append(part.sessionId, { type: 'turn.counted', turn: turn + 1 })
    })
}

/** Where a part stood at one of the session's checkpoints. One that was added later goes back to its start. */
export function checkpointOfPart(
  log: SessionLog,
  { sessionId }: Workspace,
  { parts }: Checkpoint,
): Checkpoint | undefined {
  const all = allCheckpoints(log, sessionId)
  return all.find(({ id }) => id === parts?.[sessionId]) ?? all.find(({ kind }) => kind !== 'step')
}

export const inPart = <Item extends { path: string }>({ worktree }: Workspace, items: Item[]): Item[] =>
  items.map((item) => ({ ...item, path: `${worktree.repository.name}: ${item.path}` }))

/** Passes on their totals, and what the user has rejected or edited there. */
export function followParts(log: SessionLog): void {
  const read = new Map(log.list().map(({ id, seq }) => [id, seq]))
  log.on('appended', (id) => {
    const part = log.find(id)
    const whole = log.find(part?.partOf ?? '')
    if (!part || !whole) return
    const news = log.events(id, read.get(id)).flatMap((event): SessionEvent[] =>
      event.type === 'agent.noted'
        ? [
            {
              type: event.type,
              note: {
                ...event.note,
                key: `${id} ${event.note.key}`,
                text: `In ${part.workspace.worktree}: ${event.note.text}`,
              },
            },
          ]
        : [],
    )
    read.set(id, part.seq)
    const totals = totalsOf(partsOf(log, whole))
    if (!isDeepStrictEqual(totals, whole.inParts)) news.push({ type: 'parts.counted', totals })
    if (news[0]) log.append(whole.id, ...news)
  })
}

function totalsOf(parts: Session[]): PartTotals {
  const sum = (field: 'files' | 'added' | 'removed') =>
    parts.reduce((total, part) => total + sizeOf(part)[field], 0)
  const unmerged = parts.some(needsDelivery)
  return { files: sum('files'), added: sum('added'), removed: sum('removed'), unmerged }
}
