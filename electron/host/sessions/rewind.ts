import type { RestoreStep } from '#shared/checkpoint.ts'
import { CoppiceError } from '#shared/problem.ts'
import { isActive } from '#shared/session.ts'
import { findCheckpoint, type Records } from '../checkpoints/checkpoints.ts'
import { previewRestore, restoreCheckpoint } from '../checkpoints/restore.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import type { Execution } from '../execution/execution.ts'
import { readReview } from '../review/changes.ts'
import type { Scheduler } from './scheduler.ts'

export interface RewindContext extends Records {
  workspaces: Workspaces
  scheduler: Scheduler
  execution: Execution
}

export async function preview(
  context: RewindContext,
  id: string,
  checkpointId: string,
): Promise<RestoreStep[]> {
  const workspace = await context.workspaces.open(id)
  return previewRestore(context, workspace, findCheckpoint(context.log, workspace.sessionId, checkpointId))
}

export function restore(context: RewindContext, id: string, checkpointId: string): Promise<RestoreStep[]> {
  return rewind(context, id, 'restore', () => checkpointId)
}

export function redo(context: RewindContext, id: string): Promise<RestoreStep[]> {
  return rewind(context, id, 'redo', () => {
    const checkpointId = context.log.get(id).redo.at(-1)
    if (checkpointId) return checkpointId
    throw new CoppiceError(
      'nothing-to-redo',
      'There is no restore to redo. Earlier states are still in the list of checkpoints.',
    )
  })
}

async function rewind(
  context: RewindContext,
  id: string,
  purpose: 'restore' | 'redo',
  checkpointId: () => string,
) {
  const workspace = await context.workspaces.open(id)
  const target = () => findCheckpoint(context.log, workspace.sessionId, checkpointId())
  // A wrong id must not stop the agent.
  target()
  await context.scheduler.stop(workspace.sessionId)
  return workspace.exclusive(async () => {
    if (isActive(context.log.get(id)))
      throw new CoppiceError('session-working', 'A new message has just started the agent. Try again.')
    const steps = await restoreCheckpoint(context, workspace, target(), purpose)
    await context.execution.resetGit(workspace)
    await readReview(context, workspace)
    return steps
  })
}
