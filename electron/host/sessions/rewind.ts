import type { RestorePart, RestorePlan, RestoreStep } from '#shared/checkpoint.ts'
import type { Redo } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { findCheckpoint } from '../checkpoints/checkpoints.ts'
import { requireUninterrupted } from '../checkpoints/interruption.ts'
import { look } from '../checkpoints/record.ts'
import { previewRestore, restoreCheckpoint } from '../checkpoints/restore.ts'
import type { Workspaces } from '../checkpoints/workspaces.ts'
import type { Execution } from '../execution/execution.ts'
import { readReview } from '../review/state.ts'
import { requireTrust } from '../worktrees/repositories.ts'
import { type LifecycleContext, queueMessage, resume } from './lifecycle.ts'

export interface RewindContext extends LifecycleContext {
  workspaces: Workspaces
  execution: Execution
}

export async function preview(
  context: RewindContext,
  id: string,
  checkpointId: string,
): Promise<RestorePlan> {
  const workspace = await context.workspaces.open(id)
  await requireUninterrupted(workspace, 'sandbox')
  return previewRestore(context, workspace, findCheckpoint(context.log, workspace.sessionId, checkpointId))
}

export function restore(context: RewindContext, id: string, target: Redo): Promise<RestoreStep[]> {
  return rewind(context, id, 'restore', () => target)
}

export function redo(context: RewindContext, id: string): Promise<RestoreStep[]> {
  return rewind(context, id, 'redo', () => {
    const target = context.log.get(id).redo.at(-1)
    if (target) return target
    throw new CoppiceError(
      'nothing-to-redo',
      'There is no restore to redo. Earlier states are still in the list of checkpoints.',
    )
  })
}

export async function resend(
  context: RewindContext,
  request: { id: string; checkpointId: string; text: string; part: RestorePart },
): Promise<Session> {
  const { id, checkpointId, part, text } = request
  // Whatever would refuse the message comes first, so that it does not leave a restore behind.
  const queued = queueMessage(context, text)
  requireTrust(context.repositories.get(context.log.get(id).repositoryId))
  const edited = context.log
    .eventsOfType(context.log.get(id).id, 'message.sent')
    .find((sent) => sent.checkpointId === checkpointId)
  const message = { ...queued.message, images: edited?.message.images }
  await restore(context, id, { checkpointId, part })
  return resume(context, context.log.get(id), undefined, { ...queued, message, first: true })
}

async function rewind(context: RewindContext, id: string, purpose: 'restore' | 'redo', target: () => Redo) {
  const workspace = await context.workspaces.open(id)
  const checkpoint = () => findCheckpoint(context.log, workspace.sessionId, target().checkpointId)
  // A wrong id must not stop the agent.
  checkpoint()
  await requireUninterrupted(workspace, 'sandbox')
  return context.scheduler.whileStopped(workspace.sessionId, () =>
    workspace.exclusive(async () => {
      const { part } = target()
      const steps = await restoreCheckpoint(context, workspace, checkpoint(), { purpose, part })
      if (part !== 'conversation') await context.execution.resetGit(workspace)
      await readReview(context, workspace, await look(context, workspace))
      return steps
    }),
  )
}
