import { capabilitiesOf } from '#shared/capabilities.ts'
import { addressTo, chatsOf } from '#shared/chats.ts'
import { isOut } from '#shared/cloud.ts'
import type { Reply } from '#shared/contract/sessions.ts'
import type { SessionEvent } from '#shared/events.ts'
import { CoppiceError, invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { partsOf, viewOf } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { rootOf } from '#shared/workspace.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { requireAtRest, requireUnarchived } from '../../workspace/checkpoints/preconditions.ts'
import { withComments } from '../../workspace/review/comments.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import type { Approvals } from '../approvals/approvals.ts'
import { readCommentedFiles } from './commented-files.ts'
import type { Composer } from './compose.ts'
import { splitCommand } from './compose.ts'
import type { Scheduler } from './scheduler.ts'

interface Context {
  log: SessionLog
  repositories: RepositoryTable
  providers: Providers
  approvals: Approvals
  scheduler: Scheduler
  composer: Composer
}

/** Puts messages in a session's queue, and sets it going. */
export class Messages {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  /** While the agent waits on a question, a message is the answer. */
  async send(reply: Reply): Promise<Session> {
    const { id, text, model, effort } = reply
    const session = viewOf(this.#context.log.get(id), reply.chat)
    if (session.scratch) throw invalidInput('This session only runs checks for a trial, and has no agent.')
    const question = session.chat.approvals.find(({ request }) => request.kind === 'question')
    if (question && text.trim() && !splitCommand(text, session.chat.target).command)
      return this.#answerQuestion(session, question.id, reply)
    const files = await readCommentedFiles(session.workspace.comments, rootOf(session.workspace))
    const parts = partsOf(this.#context.log, session).filter(({ workspace }) => workspace.comments[0])
    const elsewhere = await Promise.all(
      parts.map(
        async ({ workspace: { comments, worktree } }) =>
          `\n\nIn ${worktree}:\n${withComments('', comments, await readCommentedFiles(comments, worktree))}`,
      ),
    )
    const { message, notices } = await this.#context.composer.compose(session, reply, (typed) =>
      withComments(typed + elsewhere.join(''), session.workspace.comments, files),
    )
    if (session.workspace.comments.length > 0 && !message.command)
      message.commented = {
        typed: splitCommand(text, session.chat.target).rest + elsewhere.join(''),
        comments: session.workspace.comments,
      }
    const sent = message.command
      ? []
      : session.workspace.comments.map(({ id: commentId }) => ({
          type: 'comment.removed' as const,
          commentId,
        }))
    const changed =
      effort && effort !== (session.chat.effort ?? 'default')
        ? [{ type: 'effort.changed' as const, effort }]
        : []
    const resumed = await this.resume(
      session,
      model,
      ...changed,
      ...notices,
      { type: 'message.queued', message },
      ...sent,
    )
    for (const part of message.command ? [] : parts)
      this.#context.log.append(
        part.id,
        ...part.workspace.comments.map(({ id: commentId }) => ({
          type: 'comment.removed' as const,
          commentId,
        })),
      )
    return resumed
  }

  /** Has the worktree prepared again, with no message for the agent. */
  prepareAgain(id: string): Promise<Session> {
    const session = this.#context.log.get(id)
    requireAtRest(session)
    return this.resume(
      session,
      undefined,
      ...(session.workspace.readiness ? [{ type: 'worktree.prepared' as const }] : []),
    )
  }

  async retry(id: string, model?: string): Promise<Session> {
    const session = this.#context.log.get(id)
    if (session.chat.postponed) return this.resume(session, model, { type: 'turn.hastened' })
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
    return this.resume(session, model)
  }

  withdraw(id: string, messageId: string): Session {
    const { log } = this.#context
    const holder = chatsOf(log.get(id)).find(({ queue }) => queue.some((message) => message.id === messageId))
    const session = viewOf(log.get(id), holder?.id)
    const position = session.chat.queue.findIndex((message) => message.id === messageId)
    // A turn that is waiting to start would be left with nothing to answer.
    const isNext =
      position === 0 &&
      (!session.workspace.readiness || (log.get(id).status === 'queued' && !session.chat.postponed))
    if (position === -1 || isNext)
      throw new CoppiceError(
        'message-not-queued',
        'That message is already on its way. Stop the session to hold it back.',
      )
    return log.append(id, ...addressTo(session, [{ type: 'message.withdrawn', messageId }]))
  }

  hasten(id: string, messageId: string): Session {
    const { log } = this.#context
    const session = log.get(id)
    if (!capabilitiesOf(session.chat.target).steering)
      throw invalidInput(
        'Only the Local agent takes a message while it works. Stop this one to be heard sooner.',
      )
    if (!session.chat.queue.some((message) => message.id === messageId))
      throw new CoppiceError('message-not-queued', 'That message is already on its way.')
    return log.append(id, { type: 'message.hastened', messageId })
  }

  async resume(session: Session, model: string | undefined, ...events: SessionEvent[]): Promise<Session> {
    const { log } = this.#context
    // Such as a failing check or a conflict. The agent is the whole session's.
    if (session.partOf && events.some(({ type }) => type === 'message.queued')) {
      const { queued = [], own = [] } = Object.groupBy(events, ({ type }) =>
        type === 'message.queued' ? 'queued' : 'own',
      )
      const placed = queued.flatMap((event) =>
        event.type === 'message.queued'
          ? {
              ...event,
              message: {
                ...event.message,
                commented: undefined,
                text: `In ${session.workspace.worktree}:\n${event.message.text}`,
              },
            }
          : [],
      )
      await this.resume(viewOf(log.get(session.partOf)), undefined, ...placed)
      return log.append(session.id, ...own)
    }
    requireTrust(this.#context.repositories.get(session.workspace.repositoryId))
    if (model && !capabilitiesOf(session.chat.target).chatModel)
      events.unshift({ type: 'agent.chosen', option: 'model', value: model })
    else if (model && model !== (session.chat.agentModel ?? session.chat.model))
      events.unshift({ type: 'model.changed', model: await this.#context.providers.choose(model) })
    requireUnarchived(log.get(session.id))
    log.append(session.id, ...addressTo(session, events))
    this.#context.scheduler.wake(session.id)
    return log.get(session.id)
  }

  /** An answer is only text, so its images and mentions follow it in a message. */
  async #answerQuestion(session: Session, approvalId: string, { text, images }: Reply): Promise<Session> {
    const { id } = session
    const { message } = await this.#context.composer.compose(session, { text, images, steer: true })
    this.#context.approvals.answer({ id, approvalId, allow: true, feedback: text })
    return message.images || message.attachments
      ? this.resume(session, undefined, { type: 'message.queued', message })
      : this.#context.log.get(id)
  }
}
