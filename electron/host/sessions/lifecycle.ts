import type { NewSession } from '#shared/contract/sessions.ts'
import type { SessionEvent } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { isActive, type Session } from '#shared/session.ts'
import { megabytes } from '#shared/words.ts'
import type { Records } from '../checkpoints/checkpoints.ts'
import { listRefs } from '../git/refs.ts'
import type { Providers } from '../models/providers.ts'
import { newId } from '../store/ids.ts'
import type { DataLayout } from '../store/layout.ts'
import type { RepositoryTable } from '../store/repository-table.ts'
import { BRANCH_PREFIX, nameFor, titleFor } from '../worktrees/naming.ts'
import { checkoutGit, requireTrust, resolveBase } from '../worktrees/repositories.ts'
import type { Scheduler } from './scheduler.ts'

export interface LifecycleContext extends Records {
  layout: DataLayout
  repositories: RepositoryTable
  providers: Providers
  scheduler: Scheduler
}

export async function startSession(context: LifecycleContext, request: NewSession): Promise<Session> {
  const { log, layout } = context
  const queued = queueMessage(context, request.task)
  const repository = context.repositories.get(request.repositoryId)
  requireTrust(repository)
  const model = await context.providers.choose(request.model)
  const base = await resolveBase(repository, request.base)
  const refs = await listRefs(
    checkoutGit(repository),
    `refs/heads/${BRANCH_PREFIX}`,
    `refs/remotes/*/${BRANCH_PREFIX}*`,
  )
  // Nothing is awaited from here on, so two sessions started together cannot take the same name.
  const taken = [
    ...[...refs.keys()].map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '')),
    ...log.list().flatMap(({ repositoryId, branch }) => (repositoryId === repository.id ? branch : [])),
  ]
  const id = newId()
  const title = titleFor(request.task)
  const name = nameFor(title, taken)
  const worktree = layout.worktree(repository.name, `${name}-${id.slice(0, 6)}`)
  log.create(
    id,
    { title, repositoryId: repository.id, branch: BRANCH_PREFIX + name, worktree, model, ...base },
    queued,
  )
  context.scheduler.wake(id)
  return log.get(id)
}

export function sendMessage(
  context: LifecycleContext,
  id: string,
  text: string,
  model?: string,
): Promise<Session> {
  return resume(context, context.log.get(id), model, queueMessage(context, text))
}

export async function retryTurn(context: LifecycleContext, id: string, model?: string): Promise<Session> {
  const session = context.log.get(id)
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
  const isNext = position === 0 && (!session.origin || session.status === 'queued')
  if (position === -1 || isNext)
    throw new CoppiceError(
      'message-not-queued',
      'That message is already on its way. Stop the session to hold it back.',
    )
  return log.append(id, { type: 'message.withdrawn', messageId })
}

async function resume(
  context: LifecycleContext,
  session: Session,
  model: string | undefined,
  ...events: SessionEvent[]
) {
  const { log } = context
  requireTrust(context.repositories.get(session.repositoryId))
  if (model && model !== session.model)
    events.unshift({ type: 'model.changed', model: await context.providers.choose(model) })
  log.append(session.id, ...events)
  context.scheduler.wake(session.id)
  return log.get(session.id)
}

function queueMessage({ settings }: Records, text: string): SessionEvent {
  const limit = settings.get('coppice.limits.messageBytes')
  if (Buffer.byteLength(text) > limit) {
    throw new CoppiceError(
      'message-too-long',
      `The message is past the ${megabytes(limit)} limit in coppice.limits.messageBytes. Shorten it, or put the text in a file for the agent to read.`,
    )
  }
  return { type: 'message.queued', message: { id: newId(), text } }
}
