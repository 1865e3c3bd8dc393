import { labelOf } from '#shared/attachments.ts'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { eventsOfChat } from '#shared/chats.ts'
import type { Checkpoint, RestorePart, RestorePlan, RestoreStep } from '#shared/checkpoint.ts'
import type { Redo } from '#shared/events.ts'
import { AGENT } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { viewOf } from '#shared/session.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import { findCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import { requireUninterrupted } from '../../workspace/checkpoints/interruption.ts'
import { previewRestore, restoreCheckpoint } from '../../workspace/checkpoints/restore.ts'
import { orNothing } from '../../workspace/checkpoints/rollback.ts'
import { transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { readRecordedReview } from '../../workspace/review/state.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import type { Composer } from './compose.ts'
import type { Messages } from './messages.ts'
import { checkpointOfPart, checkpointParts, inPart, openParts } from './parts.ts'
import type { Scheduler } from './scheduler.ts'
import { withdrawQueued } from './taken-back.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  customizations: Customizations
  scheduler: Scheduler
  composer: Composer
  messages: Messages
}

export async function preview(context: Context, id: string, checkpointId: string): Promise<RestorePlan> {
  const workspace = await context.workspaces.open(id)
  await requireUninterrupted(workspace, 'sandbox')
  const target = findCheckpoint(context.log, workspace.sessionId, checkpointId)
  const plan = await previewRestore(context, workspace, target)
  for (const part of await openParts(context, workspace.sessionId)) {
    const own = checkpointOfPart(context.log, part, target)
    const { steps = [], uncovered = [], commits = [] } = own ? await previewRestore(context, part, own) : {}
    plan.steps.push(...inPart(part, steps))
    plan.uncovered.push(...inPart(part, uncovered))
    plan.commits.push(...commits)
  }
  return plan
}

export function restore(context: Context, id: string, target: Redo): Promise<RestoreStep[]> {
  return rewind(context, id, 'restore', () => target)
}

export function redo(context: Context, id: string): Promise<RestoreStep[]> {
  return rewind(context, id, 'redo', () => {
    const target = context.log.get(id).workspace.redo.at(-1)
    if (target) return target
    throw new CoppiceError(
      'nothing-to-redo',
      'There is no restore to redo. Earlier states are still in the list of checkpoints.',
    )
  })
}

export async function resend(
  context: Context,
  request: { id: string; checkpointId: string; text: string; part: RestorePart },
): Promise<Session> {
  const { id, checkpointId, part, text } = request
  // Whatever would refuse the message comes first, so that it does not leave a restore behind.
  const all = context.log.eventsOfType(context.log.get(id).id, 'message.sent')
  const session = viewOf(context.log.get(id), all.find((one) => one.checkpointId === checkpointId)?.chat)
  const sent = eventsOfChat(all, session.chat)
  const index = sent.findIndex((one) => one.checkpointId === checkpointId)
  const edited = sent[index]?.message
  // It goes to the agent that had the original, with whatever the original had besides its own mentions.
  const agent = capabilitiesOf(session.chat.target).agentPerMessage
    ? (sent.slice(0, index + 1).findLast(({ message }) => message.agent)?.message.agent ?? AGENT)
    : undefined
  const mentioned = context.composer
    .attachmentsOf(
      context.customizations.of(context.repositories.get(session.workspace.repositoryId)),
      edited?.text ?? '',
    )
    ?.map(labelOf)
  const attachments = edited?.attachments?.filter(
    (one) => one.kind !== 'command' && !mentioned?.includes(labelOf(one)),
  )
  const composed = await context.composer.compose(
    { ...session, chat: { ...session.chat, queue: [] } },
    { text, agent, attachments },
  )
  requireTrust(context.repositories.get(session.workspace.repositoryId))
  const message = { ...composed.message, images: edited?.images }
  await restore(context, id, { checkpointId, part })
  return context.messages.resume(viewOf(context.log.get(id), session.chat.id), undefined, {
    type: 'message.queued',
    message,
    first: true,
  })
}

async function rewind(context: Context, id: string, purpose: 'restore' | 'redo', target: () => Redo) {
  const workspace = await context.workspaces.open(id)
  const checkpoint = () => findCheckpoint(context.log, workspace.sessionId, target().checkpointId)
  // A wrong id must not stop the agent.
  checkpoint()
  const parts = await openParts(context, workspace.sessionId)
  for (const one of [workspace, ...parts]) await requireUninterrupted(one, 'sandbox')
  // A message that arrives during the restore is meant for what comes after it.
  const abandoned = purpose === 'restore' ? context.log.get(id).chat.queue : []
  const goBack = (one: Workspace, to: Checkpoint, how: Parameters<typeof restoreCheckpoint>[2]) =>
    transact(context, one, async (transaction) => {
      const steps = await orNothing(transaction, () => restoreCheckpoint(transaction, to, how))
      if (how.part !== 'conversation') await context.execution.resetGit(transaction)
      await readRecordedReview(transaction)
      return steps
    })
  return context.scheduler.whileStopped(workspace.sessionId, async () => {
    const [{ part }, to] = [target(), checkpoint()]
    await checkpointParts(context, parts, { kind: 'safety', label: `Before ${purpose}` })
    const steps = await goBack(workspace, to, { purpose, part })
    withdrawQueued(context.log, workspace.sessionId, abandoned)
    for (const other of part === 'conversation' ? [] : parts) {
      const own = checkpointOfPart(context.log, other, to)
      // The session's own redo covers it, so it keeps none.
      if (own) steps.push(...inPart(other, await goBack(other, own, { purpose: 'redo', part: 'both' })))
    }
    return steps
  })
}
