import { type Chat, reduceChat } from './chat.ts'
import { eventTable } from './event-table.ts'
import type { Addressed, LoggedEvent, SessionEvent } from './events.ts'
// A session's chats share its files and take turns. `session.chat` is the one whose turn it is, or last was.

export interface Chats {
  chat: Chat
  otherChats?: Chat[]
}

export const FIRST_CHAT = 'first'

export const chatIdOf = ({ id = FIRST_CHAT }: Pick<Chat, 'id'>) => id
export const chatNameOf = ({ name = 'Chat 1' }: Pick<Chat, 'name'>) => name

export const chatsOf = ({ chat, otherChats = [] }: Chats): Chat[] =>
  [chat, ...otherChats].sort((a, b) => (a.openedAt ?? 0) - (b.openedAt ?? 0))

/** Marks those that are a chat's own as that of `session.chat`. */
export const addressTo = ({ chat, otherChats }: Chats, events: SessionEvent[]): Addressed[] =>
  events.map((event) =>
    otherChats && eventTable[event.type].owner === 'chat' ? { ...event, chat: chatIdOf(chat) } : event,
  )

/** One chat's events. What has happened to the files since it was opened is news to every chat. */
export const eventsOfChat = <Event extends LoggedEvent>(
  events: Event[],
  chat: Pick<Chat, 'id' | 'openedAt'>,
): Event[] =>
  events.filter(
    (event) =>
      event.type !== 'chat.switched' &&
      ((event.chat ?? FIRST_CHAT) === chatIdOf(chat) ||
        (event.type === 'agent.noted' && event.note.key !== OTHER_CHAT && event.seq > (chat.openedAt ?? 0))),
  )

export const OTHER_CHAT = 'other-chat'

const FOR_EVERY_CHAT: SessionEvent['type'][] = [
  'checkpoint.restored',
  'session.archived',
  'worktree.placed',
  'worktree.wanted',
]

export function reduceChats(session: Chats, event: LoggedEvent): Chats {
  const { chat, otherChats } = session
  if (event.type === 'chat.opened') {
    const opened = {
      ...event.picks,
      id: event.chatId,
      name: event.name,
      openedAt: event.seq,
      queue: [],
      approvals: [],
    }
    return { chat, otherChats: [...(otherChats ?? []), opened] }
  }
  if (!otherChats) return { chat: reduceChat(chat, event) }
  if (event.type === 'chat.switched') {
    const next = otherChats.find((one) => chatIdOf(one) === event.chatId) ?? chat
    return { chat: next, otherChats: chatsOf(session).filter((one) => one !== next) }
  }
  const reduce = (one: Chat): Chat =>
    event.type === 'chat.closed' && event.chatId === one.id
      ? { ...one, closed: true, queue: [] }
      : (event.chat ?? FIRST_CHAT) === chatIdOf(one) || FOR_EVERY_CHAT.includes(event.type)
        ? reduceChat(one, event)
        : one
  return { chat: reduce(chat), otherChats: otherChats.map(reduce) }
}
