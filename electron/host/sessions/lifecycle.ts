import type { Reply } from '#shared/contract/sessions.ts'
import type { EventOf, SessionEvent } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { isActive, type Session } from '#shared/session.ts'
import { targetOf } from '#shared/session-agent.ts'
import { type Image, LOCAL } from '#shared/target.ts'
import { megabytes } from '#shared/words.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import { requireUnarchived } from '../checkpoints/workspaces.ts'
import type { Providers } from '../models/providers.ts'
import { withComments } from '../review/comments.ts'
import { newId } from '../store/ids.ts'
import { saveImage } from '../store/images.ts'
import type { DataLayout } from '../store/layout.ts'
import type { RepositoryTable } from '../store/repository-table.ts'
import { requireTrust } from '../worktrees/repositories.ts'
import type { Approvals } from './approvals.ts'
import type { Scheduler } from './scheduler.ts'

export interface LifecycleContext extends Records {
  repositories: RepositoryTable
  providers: Providers
  scheduler: Scheduler
  approvals: Approvals
  layout: DataLayout
}

/** While the agent waits on a question, a message is the answer. */
export async function sendMessage(context: LifecycleContext, reply: Reply): Promise<Session> {
  const { id, text, model, images } = reply
  const session = context.log.get(id)
  if (session.scratch)
    throw new CoppiceError('invalid-input', 'This session only runs checks for a trial, and has no agent.')
  const question = session.approvals.find(({ request }) => request.kind === 'question')
  if (question && text.trim())
    return context.approvals.answer({
      id,
      approvalId: question.id,
      allow: true,
      feedback: queueMessage(context, text).message.text,
    })
  const sent = session.comments.map(({ id: commentId }) => ({ type: 'comment.removed' as const, commentId }))
  const queued = queueMessage(context, withComments(text, session.comments))
  return resume(context, session, model, withImages(context, session.id, queued, images), ...sent)
}

/** Has the worktree prepared again, with no message for the agent. */
export function prepareAgain(context: LifecycleContext, id: string): Promise<Session> {
  const session = context.log.get(id)
  if (isActive(session))
    throw new CoppiceError(
      'session-working',
      'The agent is still working. Wait for it or stop it, then try again.',
    )
  return resume(
    context,
    session,
    undefined,
    ...(session.readiness ? [{ type: 'worktree.prepared' as const }] : []),
  )
}

export async function retryTurn(context: LifecycleContext, id: string, model?: string): Promise<Session> {
  const session = context.log.get(id)
  if (session.postponed) return resume(context, session, model, { type: 'turn.hastened' })
  const unfinished =
    session.status === 'failed' || session.status === 'interrupted' || session.queue.length > 0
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
  const position = session.queue.findIndex((message) => message.id === messageId)
  // A turn that is waiting to start would be left with nothing to answer.
  const isNext = position === 0 && (!session.readiness || (session.status === 'queued' && !session.postponed))
  if (position === -1 || isNext)
    throw new CoppiceError(
      'message-not-queued',
      'That message is already on its way. Stop the session to hold it back.',
    )
  return log.append(id, { type: 'message.withdrawn', messageId })
}

export async function resume(
  context: LifecycleContext,
  session: Session,
  model: string | undefined,
  ...events: SessionEvent[]
) {
  const { log } = context
  requireTrust(context.repositories.get(session.repositoryId))
  if (model && targetOf(session) !== LOCAL)
    events.unshift({ type: 'agent.chosen', option: 'model', value: model })
  else if (model && model !== session.model)
    events.unshift({ type: 'model.changed', model: await context.providers.choose(model) })
  requireUnarchived(log.get(session.id))
  log.append(session.id, ...events)
  context.scheduler.wake(session.id)
  return log.get(session.id)
}

export function queueMessage({ settings }: Records, text: string): EventOf<'message.queued'> {
  if (!text.trim()) throw new CoppiceError('invalid-input', 'The message is empty.')
  const limit = settings.get('coppice.limits.messageBytes')
  if (Buffer.byteLength(text) > limit) {
    throw new CoppiceError(
      'message-too-long',
      `The message is past the ${megabytes(limit)} limit in coppice.limits.messageBytes. Shorten it, or put the text in a file for the agent to read.`,
    )
  }
  return { type: 'message.queued', message: { id: newId(), text } }
}

export function withImages(
  { settings, layout }: LifecycleContext,
  id: string,
  queued: EventOf<'message.queued'>,
  images: Image[] = [],
): EventOf<'message.queued'> {
  if (images.length === 0) return queued
  const limit = settings.get('coppice.limits.imageBytes')
  if (images.reduce((total, { data }) => total + Buffer.byteLength(data, 'base64'), 0) > limit) {
    throw new CoppiceError(
      'images-too-large',
      `The images are past the ${megabytes(limit)} limit in coppice.limits.imageBytes. Send fewer, or smaller ones.`,
    )
  }
  const names = images.map((image) => saveImage(layout.session(id), image))
  return { ...queued, message: { ...queued.message, images: names } }
}
