// The messages that a restore takes back.
import type { TakenBack } from '#shared/contract/checkpoints.ts'
import { currentEvents } from '#shared/current-events.ts'
import type { Message } from '#shared/events.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { findCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'

const isTyped = ({ automatic, purpose, command }: Message) => !automatic && !purpose && !command

export function takenBack(log: SessionLog, idOrPrefix: string, checkpointPrefix: string): TakenBack {
  const {
    id,
    chat: { queue },
  } = log.get(idOrPrefix)
  const { id: checkpointId } = findCheckpoint(log, id, checkpointPrefix)
  const all = log.eventsOfType(id, 'message.sent', 'checkpoint.created', 'checkpoint.restored')
  const current = currentEvents(all)
  const start = current.findIndex(
    (event) => event.type === 'checkpoint.created' && event.checkpoint.id === checkpointId,
  )
  // A checkpoint that is set aside is followed by nothing but the message that it was taken for.
  const later =
    start === -1
      ? all.filter((event) => event.type === 'message.sent' && event.checkpointId === checkpointId)
      : current.slice(start)
  const sent = later.flatMap((event) => (event.type === 'message.sent' ? event.message : [])).find(isTyped)
  return { sent, queued: queue.filter(isTyped) }
}

/** They were written for a turn that is now abandoned. The window puts them back in the composer. */
export function withdrawQueued(log: SessionLog, id: string, abandoned: Message[]): void {
  const left = log.get(id).chat.queue.filter((message) => abandoned.some((one) => one.id === message.id))
  for (const { id: messageId } of left) log.append(id, { type: 'message.withdrawn', messageId })
}
