import type { EventsWhere } from '#shared/event-table.ts'
import type { ApprovalOutcome, ApprovalRequest, LoggedEvent } from '#shared/events.ts'
import type { Blocked } from '#shared/permissions.ts'
import type { Session } from '#shared/session.ts'
import type { TasksRequest } from '#shared/split.ts'
import type { RanCommand } from '../../runtime/execution/blocked.ts'
import type { Caller, Effect } from '../../runtime/policy/effect.ts'
import type { Destination } from '../../runtime/policy/network.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import type { FinishedCommand } from '../../workspace/checkpoints/doubt.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Worktree } from '../../workspace/worktrees/worktree.ts'

export interface UserAnswer {
  outcome: ApprovalOutcome
  feedback?: string
  /** Changed arguments, or the answers to a form. */
  input?: Record<string, unknown>
}

export interface PermissionRequest {
  effect: Effect
  caller: Caller
  /** The diff of a write. */
  preview?(): Promise<string>
  /** Lets the user change the arguments. `check` says what is wrong with theirs, if anything. */
  editable?: { input: Record<string, unknown>; check(input: Record<string, unknown>): string | undefined }
  /** Such as ending the step, so that what the user edits while they think is their own. */
  beforeAsking?(): Promise<void>
  /** The user wrote these arguments, so only a rule that forbids them counts. */
  authored?: boolean
}

export interface Refusal {
  by: 'rule' | 'user'
  /** The reason that the user gave, if they gave one. */
  feedback?: string
  /** All of it, for the agent to read. */
  text: string
}

export interface Verdict {
  refusal?: Refusal
  /** The user's own arguments. Nothing is allowed until those have been put forward in turn. */
  input?: Record<string, unknown>
  once?: boolean
}

/** What a harness is given for one turn. Everything else about a session is handled around it. */
export interface Turn {
  /** As it was when the turn began. */
  session: Session
  latest(): Session
  workspace: Workspace
  /** Those of the session's further repositories. */
  parts: Workspace[]
  signal: AbortSignal
  /** The conversation as it now stands, with what has happened around the agent. */
  events(): LoggedEvent[]
  emit(event: EventsWhere<{ owner: 'chat' | 'task' }>): void
  rules(): Rules
  /** Judges an effect, asks the user if need be, and writes the audit entry. */
  authorize(permissionRequest: PermissionRequest): Promise<Verdict>
  /** A question that is not about a permission. Autopilot answers a `question` itself. Another is withdrawn once a change of settings makes it needless. */
  ask(request: ApprovalRequest, reason: string, isNeeded?: () => boolean): Promise<UserAnswer>
  /** Starts another turn once the session is at rest, if that is still wanted then. It may be called after this one. */
  wakeLater(isWanted: () => boolean): void
  /** Asks the user to start these as sessions. With none, says how those that it has started stand. */
  tasks(request: TasksRequest): Promise<string>
  /** Sends the queued messages that steer, and says whether there were any. */
  takeSteering(): Promise<boolean>
  /** What the sandbox has refused since the last call, and kept from the command that `ran` in it. It also ends what was allowed only once. */
  takeBlocked(ran?: RanCommand): Blocked[]
  hosts: {
    /** For a fetch that the user has allowed. */
    allowOnce(destination: Destination): void
    /** At other times, a host that needs approval is refused. */
    askOnlyWhen(isWanted: (destination: Destination) => boolean): void
  }
  /** Changes to the files from now until `endStep` are the agent's. `isTraceable` says whether, so far, it writes only in ways that a watcher sees. */
  beginStep(label: string, isTraceable?: () => Promise<boolean>): Promise<void>
  /** Checkpoints what the step has changed so far, and goes on with it. `isIdle` says that no call has run since the last cut. */
  cutStep(label: string, command?: FinishedCommand, isIdle?: boolean): Promise<void>
  /** Ends the step, if one has begun. Its checkpoint may still be under way. */
  endStep(command?: FinishedCommand, label?: string): Promise<void>
  /** Waits for that checkpoint. Call before logging more of the conversation, which a restore to it must set aside. */
  recorded(): Promise<void>
}

/** What a prompt is written from. A session has it before it has a worktree. */
export interface Outlook extends Pick<Turn, 'session' | 'latest' | 'parts' | 'signal' | 'events' | 'rules'> {
  workspace: { folder?: string; worktree: Pick<Worktree, 'path' | 'repository' | 'git'> }
}

/** Thrown to have the turn run again later. */
export class Postponement extends Error {
  readonly until: number
  readonly headline?: string

  constructor(until: number, reason: string, headline?: string) {
    super(reason)
    this.headline = headline
    this.until = until
  }
}

/** Turns a message into events. It returns when the agent has answered, and throws when it cannot go on. */
export interface Harness {
  runTurn(turn: Turn): Promise<void>
  /** May ask the model while the worktree is made, for the turn that has the same signal. */
  anticipate?(outlook: Outlook): Promise<void>
}

/** Starting git holds up the host, so a request that is ready gets this long to leave first. */
export const REQUEST_HEAD_START_MS = 20
