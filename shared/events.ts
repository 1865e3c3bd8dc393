// These shapes are stored in users' databases. Add to them; a change to an existing one needs a migration.
import type { Checkpoint } from './checkpoint.ts'
import type { Problem } from './problem.ts'
import type { ChangeTotals, Decision } from './review.ts'

export interface Message {
  id: string
  text: string
}

export type ApprovalRequest =
  | { kind: 'command'; command: string; explanation?: string }
  | { kind: 'network'; host: string; port?: number }
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; diff: string }
  | { kind: 'continue'; steps: number }

export interface Approval {
  id: string
  request: ApprovalRequest
  /** Why Coppice asks, in its own words and never the model's. */
  reason: string
}

export type ApprovalOutcome = 'allowed' | 'denied' | 'withdrawn'

export type ToolKind = 'read' | 'list' | 'search' | 'create' | 'edit' | 'delete' | 'command' | 'other'

/** What a tool call is about: a path, a pattern or a command line. */
export interface ToolSummary {
  kind: ToolKind
  subject: string
}

export interface ToolResult {
  ok: boolean
  output: string
  /** Given to the model after the output, such as an exit status or what the sandbox blocked. */
  note?: string
  edit?: { added: number; removed: number; diff: string }
  command?: { sandboxed: boolean; durationMs: number; ending: CommandEnding }
}

export type CommandEnding = number | 'background' | 'timeout' | 'stopped'

/** `providerData` holds what a provider needs back verbatim, such as reasoning signatures. */
export type ReplyPart = { providerData?: unknown } & (
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool-call'; callId: string; name: string; input: unknown }
)

export interface Usage {
  inputTokens: number
  outputTokens: number
}

export type TurnOutcome = 'completed' | 'stopped' | 'interrupted' | 'failed'

export interface PullRequest {
  url: string
  number: number
  title: string
  body: string
  base: string
}

export interface SessionOrigin {
  title: string
  repositoryId: string
  branch: string
  worktree: string
  baseRef: string
  baseCommit: string
  model: string
}

/** Known once the worktree exists. */
export interface WorktreeOrigin {
  gitDir: string
  /** The files as first checked out, before git's conversions. */
  rawTree: string
  baseTree: string
}

export type SessionEvent =
  | ({ type: 'session.created' } & SessionOrigin)
  | { type: 'worktree.ready'; origin: WorktreeOrigin }
  | { type: 'model.changed'; model: string }
  | { type: 'message.queued'; message: Message }
  | { type: 'message.withdrawn'; messageId: string }
  | { type: 'message.sent'; message: Message; checkpointId: string }
  | { type: 'turn.queued' }
  | { type: 'turn.started' }
  | { type: 'turn.ended'; outcome: TurnOutcome; problem?: Problem }
  | { type: 'text.streamed'; text: string }
  | { type: 'reasoning.streamed'; text: string }
  | { type: 'model.replied'; model: string; parts: ReplyPart[]; usage: Usage }
  | { type: 'tool.started'; callId: string; name: string; summary: ToolSummary }
  | { type: 'tool.output'; callId: string; text: string }
  | { type: 'tool.finished'; callId: string; result: ToolResult }
  | { type: 'approval.requested'; approval: Approval }
  | { type: 'approval.answered'; approval: Approval; outcome: ApprovalOutcome; feedback?: string }
  | { type: 'checkpoint.created'; checkpoint: Checkpoint }
  | { type: 'checkpoint.restored'; checkpointId: string; acceptedTree: string; redoId?: string }
  | { type: 'changes.counted'; totals: ChangeTotals }
  | { type: 'review.decided'; decision: Decision }
  | { type: 'review.undone'; decisionId: string; acceptedTree: string }
  | { type: 'branch.pushed'; commit: string; tree: string }
  | { type: 'pull-request.saved'; pullRequest: PullRequest }

export type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>

export type LoggedEvent<Event = SessionEvent> = Event & { seq: number; at: number }
