import { type Chat, openChat, reduceChat } from './chat.ts'
import type { EventOf, LoggedEvent } from './events.ts'
import type { Problem } from './problem.ts'
import { upgradeState } from './stored-state.ts'
import { openTask, reduceTask, type Task } from './task.ts'
import { openWorkspaceState, reduceWorkspace, type WorkspaceState } from './workspace.ts'

/** A task with its chat and its workspace. It is what a session's events add up to, less the conversation itself. */
export interface Session extends Task {
  chat: Chat
  workspace: WorkspaceState
}

export function openSession(id: string, created: LoggedEvent<EventOf<'session.created'>>): Session {
  return { ...openTask(id, created), chat: openChat(created), workspace: openWorkspaceState(created) }
}

export function reduceSession(session: Session, event: LoggedEvent): Session {
  if (event.type === 'session.recovered')
    return recovered(session, upgradeState(event.state as Session), event.seq)
  const chat = reduceChat(session.chat, event)
  const workspace = reduceWorkspace(session.workspace, event)
  return { ...reduceTask(session, event, chat, workspace), chat, workspace }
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
