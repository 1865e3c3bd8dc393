import { targetOf } from '#shared/chat.ts'
import { isOut } from '#shared/cloud.ts'
import type { Reply } from '#shared/contract/sessions.ts'
import type { SessionEvent } from '#shared/events.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { LOCAL } from '#shared/target.ts'
import { isActive } from '#shared/task.ts'
import type { Records } from '../../workspace/checkpoints/checkpoints.ts'
import { requireAtRest, requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { withComments } from '../../workspace/review/comments.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import type { Approvals } from '../approvals/approvals.ts'
import { readCommentedFiles } from './commented-files.ts'
import { type ComposeContext, composeMessage, splitCommand } from './compose.ts'
import type { Scheduler } from './scheduler.ts'

export interface LifecycleContext extends ComposeContext {
  scheduler: Scheduler
  approvals: Approvals
}

/** While the agent waits on a question, a message is the answer. */
export async function sendMessage(context: LifecycleContext, reply: Reply): Promise<Session> {
  const { id, text, model, effort } = reply
  const session = context.log.get(id)
  if (session.scratch) throw invalidInput('This session only runs checks for a trial, and has no agent.')
  const question = session.chat.approvals.find(({ request }) => request.kind === 'question')
  if (question && text.trim() && !splitCommand(text, session.chat.target).command)
    return answerQuestion(context, session, question.id, reply)
  const files = await readCommentedFiles(session.workspace)
  const { message, notices } = await composeMessage(context, session, reply, (typed) =>
    withComments(typed, session.workspace.comments, files),
  )
  if (session.workspace.comments.length > 0 && !message.command)
    message.commented = {
      typed: splitCommand(text, session.chat.target).rest,
      comments: session.workspace.comments,
    }
  const sent = message.command
    ? []
    : session.workspace.comments.map(({ id: commentId }) => ({ type: 'comment.removed' as const, commentId }))
  const changed =
    effort && effort !== (session.chat.effort ?? 'default')
      ? [{ type: 'effort.changed' as const, effort }]
      : []
  return resume(context, session, model, ...changed, ...notices, { type: 'message.queued', message }, ...sent)
}

/** An answer is only text, so its images and mentions follow it in a message. */
async function answerQuestion(
  context: LifecycleContext,
  session: Session,
  approvalId: string,
  { text, images }: Reply,
): Promise<Session> {
  const { id } = session
  const { message } = await composeMessage(context, session, { text, images, steer: true })
  context.approvals.answer({ id, approvalId, allow: true, feedback: text })
  return message.images || message.attachments
    ? resume(context, session, undefined, { type: 'message.queued', message })
    : context.log.get(id)
}

/** Has the worktree prepared again, with no message for the agent. */
export function prepareAgain(context: LifecycleContext, id: string): Promise<Session> {
  const session = context.log.get(id)
  requireAtRest(session)
  return resume(
    context,
    session,
    undefined,
    ...(session.workspace.readiness ? [{ type: 'worktree.prepared' as const }] : []),
  )
}

export async function retryTurn(context: LifecycleContext, id: string, model?: string): Promise<Session> {
  const session = context.log.get(id)
  if (session.chat.postponed) return resume(context, session, model, { type: 'turn.hastened' })
  const unfinished =
    session.status === 'failed' ||
    session.status === 'interrupted' ||
    session.chat.queue.length > 0 ||
    isOut(session.chat.cloud)
  if (isActive(session) || !unfinished) {
    throw new CoppiceError(
      'nothing-to-retry',
      'This session has no failed or interrupted turn. Send it a message instead.',
    )
  }
  return resume(context, session, model)
}

export function withdrawMessage({ log }: Records, id: string, messageId: string): Session {
  const session = log.get(id)
  const position = session.chat.queue.findIndex((message) => message.id === messageId)
  // A turn that is waiting to start would be left with nothing to answer.
  const isNext =
    position === 0 &&
    (!session.workspace.readiness || (session.status === 'queued' && !session.chat.postponed))
  if (position === -1 || isNext)
    throw new CoppiceError(
      'message-not-queued',
      'That message is already on its way. Stop the session to hold it back.',
    )
  return log.append(id, { type: 'message.withdrawn', messageId })
}

export function hastenMessage({ log }: Records, id: string, messageId: string): Session {
  const session = log.get(id)
  if (targetOf(session.chat) !== LOCAL)
    throw invalidInput(
      'Only the Local agent takes a message while it works. Stop this one to be heard sooner.',
    )
  if (!session.chat.queue.some((message) => message.id === messageId))
    throw new CoppiceError('message-not-queued', 'That message is already on its way.')
  return log.append(id, { type: 'message.hastened', messageId })
}

export async function resume(
  context: LifecycleContext,
  session: Session,
  model: string | undefined,
  ...events: SessionEvent[]
) {
  const { log } = context
  requireTrust(context.repositories.get(session.workspace.repositoryId))
  if (model && targetOf(session.chat) !== LOCAL)
    events.unshift({ type: 'agent.chosen', option: 'model', value: model })
  else if (model && model !== (session.chat.agentModel ?? session.chat.model))
    events.unshift({ type: 'model.changed', model: await context.providers.choose(model) })
  requireUnarchived(log.get(session.id))
  log.append(session.id, ...events)
  context.scheduler.wake(session.id)
  return log.get(session.id)
}
