import { capabilitiesOf } from './capabilities.ts'
import { openChat } from './chat.ts'
import { type Chats, chatIdOf, chatNameOf, chatsOf, FIRST_CHAT, reduceChats } from './chats.ts'
import type { EventOf, LoggedEvent } from './events.ts'
import type { Problem } from './problem.ts'
import { CoppiceError } from './problem.ts'
import { upgradeState } from './stored-state.ts'
import { isActive, openTask, reduceTask, type Task } from './task.ts'
import { listed } from './words.ts'
import { openWorkspaceState, reduceWorkspace, type WorkspaceState } from './workspace.ts'

/** A task with its chats and its workspace. It is what a session's events add up to, less the conversation itself. */
export interface Session extends Task, Chats {
  workspace: WorkspaceState
}

export function openSession(id: string, created: LoggedEvent<EventOf<'session.created'>>): Session {
  return { ...openTask(id, created), chat: openChat(created), workspace: openWorkspaceState(created) }
}

export function reduceSession(session: Session, event: LoggedEvent): Session {
  if (event.type === 'session.recovered')
    return recovered(session, upgradeState(event.state as Session), event.seq)
  const chats = reduceChats(session, event)
  const queue = [chats.chat, ...(chats.otherChats ?? [])].flatMap((one) => one.queue)
  const workspace = reduceWorkspace(session.workspace, event)
  return { ...reduceTask(session, event, { ...chats.chat, queue }, workspace), ...chats, workspace }
}

/** Whatever names an event that was lost is left out. */
function recovered({ workspace: known }: Session, state: Session, seq: number): Session {
  const hasRestarted = state.workspace.checkpointsFrom !== known.checkpointsFrom
  const checkpointsFrom = hasRestarted ? seq : known.checkpointsFrom
  return {
    ...state,
    seq,
    workspace: { ...state.workspace, checkpointsFrom, redo: [], latestCheckpointId: undefined },
  }
}

export function missingBaseOf({ id, status, workspace }: Session): Problem | undefined {
  if (!workspace.baseMissing || status === 'merged' || status === 'archived') return undefined
  return {
    code: 'base-missing',
    message: `The base branch ${workspace.baseRef} was renamed or deleted. Choose the branch that this work is for, in the session or with \`coppice recover ${id} --base BRANCH\`.`,
  }
}

type Sessions = { find(id: string): Session | undefined }

export const partsOf = (sessions: Sessions, { parts = [] }: Session): Session[] =>
  parts.flatMap((id) => sessions.find(id) ?? [])

/** The session that has the agent, and then its further repositories. */
export function withParts(sessions: Sessions, session: Session): Session[] {
  const whole = sessions.find(session.partOf ?? '') ?? session
  return [whole, ...partsOf(sessions, whole)]
}

/** Over all of its repositories. */
export function sizeOf({ workspace: { changes }, inParts }: Session) {
  const sum = (field: 'files' | 'added' | 'removed') => (changes?.[field] ?? 0) + (inParts?.[field] ?? 0)
  return { files: sum('files'), added: sum('added'), removed: sum('removed') }
}

export const needsDelivery = ({ workspace: { changes, merged, checkout } }: Session) =>
  !checkout && Boolean(changes?.files) && merged?.tree !== changes?.workingTree

/** A request for sessions that work as this one does. */
export const likeSession = ({ permissions = 'default', chat, workspace }: Session) => ({
  repositoryId: workspace.repositoryId,
  base: workspace.baseRef,
  folder: workspace.folder,
  container: workspace.container,
  permissions,
  target: chat.target,
  choices: chat.choices,
  model: (capabilitiesOf(chat.target).chatModel && chat.model) || undefined,
  effort: chat.effort,
  without: chat.without,
})

/** The session as one of its chats sees it, given by id or name. One that waits for its turn is queued or at rest. */
export function viewOf(session: Session, wanted = FIRST_CHAT): Session {
  const open = chatsOf(session).filter(({ closed }) => !closed)
  const chat =
    chatsOf(session).find((one) => chatIdOf(one) === wanted) ??
    open.find((one) => chatNameOf(one).toLowerCase() === wanted.toLowerCase())
  if (!chat)
    throw new CoppiceError(
      'chat-not-found',
      `This session has no chat "${wanted}". It has ${listed(open.map(chatNameOf))}.`,
    )
  if (chat === session.chat) return session
  const status =
    session.status === 'archived' ? session.status : chat.queue[0] && isActive(session) ? 'queued' : 'review'
  return {
    ...session,
    chat,
    otherChats: chatsOf(session).filter((one) => one !== chat),
    status,
    outcome: undefined,
    problem: undefined,
  }
}
