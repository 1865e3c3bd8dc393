import type { ApprovalOutcome, ApprovalRequest, LoggedEvent, SessionEvent } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import type { FinishedCommand } from '../checkpoints/doubt.ts'
import type { Workspace } from '../checkpoints/workspace.ts'

export interface UserAnswer {
  outcome: ApprovalOutcome
  feedback?: string
}

/** What a harness is given for one turn. Everything else about a session is handled around it. */
export interface Turn {
  session: Session
  workspace: Workspace
  signal: AbortSignal
  /** The conversation as it now stands, with what has happened around the agent. */
  events(): LoggedEvent[]
  emit(event: SessionEvent): void
  ask(request: ApprovalRequest, reason: string): Promise<UserAnswer>
  /** Hosts that the sandbox has refused since the last call. */
  takeBlockedHosts(): string[]
  /** Changes to the files from now until `endStep` are the agent's. */
  beginStep(label: string): Promise<void>
  /** Checkpoints the step, if one has begun and it changed anything. */
  endStep(command?: FinishedCommand): Promise<void>
}

/** Turns a message into events. It returns when the agent has answered, and throws when it cannot go on. */
export interface Harness {
  runTurn(turn: Turn): Promise<void>
}
