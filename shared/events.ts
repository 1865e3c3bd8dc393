// These shapes are stored in users' databases. Add to them; a change to an existing one needs a migration.

import type { Attachment, Reference } from './attachments.ts'
import type { Checkpoint, CheckpointChange, Files, RestorePart } from './checkpoint.ts'
import type { CheckResult } from './checks.ts'
import type { CloudJob, CloudState } from './cloud.ts'
import type { HookEnding, HookRun } from './customization.ts'
import type { Form } from './form.ts'
import type { Merged, Unstacked } from './landing.ts'
import type { ContextUse, Effort, Exchange } from './local-agent.ts'
import type { AuditEntry, Blocked, Level, Opening, Permit, Scope } from './permissions.ts'
import type { Problem } from './problem.ts'
import type { PullRequestStatus, PushedBranch } from './pull-request.ts'
import type { ChangeTotals, Decision, PartTotals, ReviewComment } from './review.ts'
import type { SeeThrough } from './see-through.ts'
import type { Usage } from './spending.ts'
import type { ApprovedSplit, SplitTask } from './split.ts'
import type { AgentOffer, Containment, PastMessage, Plan } from './target.ts'
import type { BuiltOn, Progress, Readiness, Seed, TryOut } from './worktree.ts'

export interface Message {
  id: string
  text: string
  /** Names of the session's saved images. */
  images?: string[]
  /** While it is queued, the parts of its text, so that the comments' lines can be found again when it goes. */
  commented?: { typed: string; comments: ReviewComment[] }
  /** Coppice wrote it, to hand back a check's failure. */
  automatic?: true
  /** What one that Coppice wrote asks for, as a commit's subject would say it. */
  purpose?: string
  attachments?: Attachment[]
  /** The Local agent takes it at its next step, and not when the turn ends. */
  steer?: true
  /** The Local agent that answers it, and the model that settings name for that, if it takes over here. */
  agent?: string
  agentModel?: string
  /** A prompt file's, for this message only. */
  tools?: string[]
  model?: string
  /** The tools that the user has turned off, from here on. */
  without?: string[]
  /** It is for Coppice, and never reaches the model as a message. */
  command?: 'compact'
}

export type ApprovalRequest =
  | { kind: 'command'; command: string; explanation?: string; sandboxed?: true }
  | { kind: 'network'; host: string; port?: number }
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; diff: string; inWorktree?: true }
  | { kind: 'continue'; steps: number; cause?: string }
  | { kind: 'url'; url: string }
  | { kind: 'opening'; opening: Opening; explanation?: string }
  | { kind: 'tool'; tool: string; subject: string }
  /** `subject` is the address or the call that `content` came from. */
  | { kind: 'result'; subject: string; content: string }
  /** With `yesOrNo`, declining it is a no, and leaves nothing to the agent. */
  | { kind: 'question'; question: string; options: string[]; yesOrNo?: true }
  /** Whether to trust an MCP server. */
  | { kind: 'server'; server: string; definition: string }
  /** Whether a cloud agent may be given work that is only on this machine. */
  | { kind: 'push'; branch: string; destination: string }
  /** Whether to start these as sessions of their own. */
  | { kind: 'split'; title: string; tasks: SplitTask[] }
  | Form

export interface Approval {
  id: string
  request: ApprovalRequest
  /** Why Coppice asks, in its own words and never the model's. */
  reason: string
  /** The ways to allow this for longer than once, narrowest first. */
  offers?: Permit[][]
  /** The call's arguments, if they may be edited before it is allowed. */
  input?: Record<string, unknown>
}

export type ApprovalOutcome = 'allowed' | 'denied' | 'withdrawn'

export type ToolKind =
  | 'read'
  | 'list'
  | 'search'
  | 'create'
  | 'edit'
  | 'delete'
  | 'command'
  | 'fetch'
  | 'terminal'
  | 'kill'
  | 'ask'
  | 'question'
  | 'complete'
  | 'todo'
  | 'memory'
  | 'recall'
  | 'insight'
  | 'subagent'
  | 'split'
  | 'web'
  | 'skill'
  | 'diagnose'
  | 'usages'
  | 'browser'
  | 'other'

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
  blocked?: Blocked[]
  edit?: { added: number; removed: number; diff: string }
  command?: { sandboxed: boolean; durationMs: number; ending: CommandEnding }
  /** Names of the session's saved images. */
  images?: string[]
  /** Hashes of files as the model now knows them, by their paths from the worktree. An empty one forgets the file. */
  seen?: Record<string, string>
  /** The same, for files that it has written and never read. */
  wrote?: Record<string, string>
  /** Instructions that apply to the files of the call, and that the model had not been given. */
  guidance?: Reference[]
}

/** An agent program may say only that its command is `done` or has `failed`. */
export type CommandEnding = number | 'background' | 'timeout' | 'stopped' | 'done' | 'failed'

/** `providerData` holds what a provider needs back verbatim, such as reasoning signatures. */
export type ReplyPart = { providerData?: unknown } & (
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool-call'; callId: string; name: string; input: unknown }
)

export type TurnOutcome = 'completed' | 'stopped' | 'interrupted' | 'failed'

export interface PullRequest {
  url: string
  number: number
  title: string
  body: string
  base: string
  /** The remote that it was opened on, and the one and the branch that are pushed to, where they are not the usual. */
  remote?: string
  pushRemote?: string
  head?: string
}

export interface SessionOrigin {
  title: string
  repositoryId: string
  branch: string
  worktree: string
  baseRef: string
  baseCommit: string
  /** The Local target's. Empty until a session has had that target. */
  model: string
  agent?: string
  agentModel?: string
  effort?: Effort
  /** Given to commands as `PORT`. */
  port: number
  seed?: Seed
  /** The user's own folder, if it works there. `branch` and `worktree` are then only names that are kept for it. */
  checkout?: string
  /** It only reads that folder, and gets its worktree when something is to be changed. */
  onlyReads?: boolean
  /** The subfolder where the agent's commands start. */
  folder?: string
  /** Its base is fetched before the worktree is made. */
  fetchesBase?: boolean
  /** It is stacked on all of the files of the session that owns `baseRef`, and not only on that one's commits. */
  onParentsFiles?: true
  /** `default` when left out. */
  permissions?: Level
  target?: string
  choices?: Record<string, string>
  /** Commands run in the repository's Dev Container. */
  container?: boolean
  /** It is a further repository of that session, and has a workspace but no agent. */
  partOf?: string
  /** The tasks that were split from one piece of work. */
  group?: { id: string; title: string; position: number }
  /** The session whose agent started it, and whose permissions and spending cap bound it. */
  parentId?: string
  /** It starts from that session's files: once that has finished, unless it is to do so `now`. */
  startsFrom?: { id: string; now?: boolean }
  /** Shared by the attempts at one task. */
  attempts?: string
  /** It exists only to run checks on other sessions' combined work. */
  scratch?: boolean
  /** The run of an automation that it is. */
  automation?: { id: string; runId: string }
  /** Its own spending cap. The lower of this and the setting holds. */
  capDollars?: number
  /** The issue that it was started from. */
  issue?: number
}

/** The files as first checked out, in both forms. A file that still has those bytes is never converted again. */
export interface WorktreeOrigin {
  rawTree: string
  baseTree: string
}

export interface Redo {
  checkpointId: string
  part: RestorePart
}

/** Something that happened around the agent, for it to be told with its next message or tool result. */
export interface Note {
  /** A later note with the same key replaces one that has not been told yet. */
  key: string
  text: string
  /** If the earlier one has not been told yet, neither is. */
  retracts?: boolean
}

export type SessionEvent =
  | ({ type: 'session.created' } & SessionOrigin)
  | { type: 'session.forked'; title: string; origin: WorktreeOrigin; files: Files; turn: number }
  | { type: 'session.archived'; kept: string[]; vacating: boolean }
  | { type: 'worktree.removed' }
  | { type: 'session.unarchived' }
  /** The events that led to `state`, a whole session, were lost with the database. */
  | { type: 'session.recovered'; state: object }
  /** The checkpoint store has lost the earlier checkpoints. */
  | { type: 'checkpoints.restarted'; origin: WorktreeOrigin; files: Files }
  | { type: 'base.checked'; missing: boolean }
  | { type: 'session.renamed'; title: string }
  | { type: 'branch.renamed'; branch: string }
  | { type: 'session.pinned'; pinned: boolean }
  | { type: 'worktree.progressed'; progress: Progress }
  | { type: 'worktree.created'; gitDir: string; origin: WorktreeOrigin; files: Files }
  | { type: 'worktree.seeded' }
  | { type: 'worktree.prepared'; readiness?: Readiness }
  | { type: 'worktree.checked'; displacement?: Problem }
  | { type: 'worktree.placed'; worktree: string; gitDir?: string; files?: Files; checkout?: string }
  | { type: 'agent.noted'; note: Note }
  | { type: 'model.changed'; model: string }
  | { type: 'target.changed'; target: string; name: string }
  /** An agent program has been started, on a `fresh` conversation or the one that it had. */
  | { type: 'agent.attached'; conversationId: string; containment: Containment; fresh: boolean }
  /** The agent program knows of the events as far as `upTo`. */
  | { type: 'agent.told'; upTo: number }
  | { type: 'agent.offered'; offer: AgentOffer }
  | { type: 'agent.chosen'; option: string; value: string }
  | {
      type: 'agent.metered'
      /** What `usage` is put down to, as TARGET:ID. */
      model?: string
      usage?: Usage
      context?: ContextUse
      cost?: { amount: number; currency: string }
    }
  | { type: 'cloud.sent'; job: CloudJob }
  | { type: 'cloud.progressed'; progress: string }
  | { type: 'cloud.changed'; state: CloudState }
  /** No agent is told of anything before this. */
  | { type: 'conversation.cleared' }
  | { type: 'plan.updated'; plan: Plan }
  | { type: 'image.shown'; image: string }
  | { type: 'history.imported'; from: string; messages: PastMessage[] }
  /** `reason` is a sentence. With no `headline`, it is a usage limit. */
  | { type: 'turn.postponed'; until: number; reason: string; headline?: string }
  | { type: 'turn.hastened' }
  | { type: 'message.queued'; message: Message; first?: boolean }
  | { type: 'message.withdrawn'; messageId: string }
  | { type: 'message.sent'; message: Message; checkpointId: string }
  | { type: 'turn.queued'; forMemory?: true }
  | { type: 'turn.started' }
  | { type: 'turn.ended'; outcome: TurnOutcome; problem?: Problem }
  | { type: 'text.streamed'; text: string }
  | { type: 'reasoning.streamed'; text: string }
  /** `prefix` is a hash of what came before the conversation in the request. With `revised`, `parts` replace the text that streamed. */
  | {
      type: 'model.replied'
      model: string
      parts: ReplyPart[]
      usage: Usage
      prefix?: string
      revised?: true
    }
  | { type: 'model.exchanged'; exchange: Exchange }
  | { type: 'model.picked'; model: string; reason: string }
  | { type: 'effort.changed'; effort: Effort }
  | { type: 'message.hastened'; messageId: string }
  /** With no message, these are in the system prompt. */
  | { type: 'context.attached'; messageId?: string; references: Reference[]; seen?: ToolResult['seen'] }
  /** `summary` stands for the conversation before the event `keptFrom`. The results and attachments so far are shortened to `cutTo` characters. */
  | {
      type: 'conversation.compacted'
      summary: string
      keptFrom: number
      cutTo?: number
      tokensBefore: number
      tokensAfter: number
    }
  | { type: 'plan.saved'; text: string }
  | { type: 'hook.started'; hook: HookRun }
  | { type: 'hook.finished'; hookId: string; ending: HookEnding }
  /** The hooks have seen this message. One that they `blocked` never reaches a model. */
  | { type: 'message.screened'; messageId: string; blocked?: true }
  | { type: 'subagent.stepped'; callId: string; event: SessionEvent }
  /** The user let the session go on past a spending cap, as far as `upTo` dollars. */
  | { type: 'cap.passed'; cap: string; upTo: number }
  | { type: 'tool.started'; callId: string; name: string; summary: ToolSummary }
  | { type: 'tool.output'; callId: string; text: string }
  | { type: 'tool.finished'; callId: string; result: ToolResult }
  | { type: 'approval.requested'; approval: Approval }
  | {
      type: 'approval.answered'
      approval: Approval
      outcome: ApprovalOutcome
      feedback?: string
      scope?: Scope
    }
  | { type: 'access.decided'; entry: AuditEntry }
  | { type: 'permissions.changed'; level: Level }
  | { type: 'sandbox.waived'; waived: boolean }
  /** `from` names what ran, outside any tool call: a setup command, an install or a git hook. */
  | { type: 'sandbox.blocked'; from: string; blocked: Blocked[] }
  /** What Coppice did by itself to keep the turn going, or why it did not. `prompt` goes to the model. */
  | { type: 'turn.steered'; text: string; prompt?: string; gaveUp?: true }
  | { type: 'tool.edited'; callId: string; summary: ToolSummary }
  | { type: 'terminal.opened'; callId: string; terminalId: string; command: string; sandboxed: boolean }
  /** The files that are never delivered have changed. Each checkpoint has those that were last saved before it. */
  | { type: 'local-files.saved'; tree: string; by: CheckpointChange['by'] }
  | { type: 'checkpoint.created'; checkpoint: Checkpoint }
  | {
      type: 'checkpoint.restored'
      checkpointId: string
      part: RestorePart
      files: Files
      turn: number
      redoId?: string
      /** The gist of the last reply before the checkpoint. */
      answer?: string
    }
  /** `checks` are the earlier results for the tree that the files have come back to. */
  | { type: 'changes.counted'; totals: ChangeTotals; checks?: CheckResult[] }
  | { type: 'checks.requested' }
  | { type: 'check.started'; callId: string; command: string }
  | { type: 'check.ran'; callId: string; result: CheckResult; shown: ToolResult }
  | { type: 'session.merged'; merged: Merged }
  | { type: 'base.changed'; baseRef: string; unstacked?: Unstacked }
  /** A trial of several sessions left this one out. */
  | { type: 'trial.failed'; tree: string; reason: string }
  | { type: 'trial.passed' }
  | { type: 'base.merged'; from: string; conflicts: string[] }
  /** Why it could not be rebased on its parent. With no problem, it has been. */
  | { type: 'stack.followed'; problem?: Problem }
  /** With no state, it is switched off. `text` is for the transcript. */
  | { type: 'see-through.changed'; state?: SeeThrough; text?: string }
  | { type: 'branch.shared'; pushed: PushedBranch }
  | { type: 'pull-request.polled'; status?: PullRequestStatus; problem?: Problem }
  | { type: 'pull-request.commented'; commentIds: string[] }
  | { type: 'review.decided'; decision: Decision }
  | { type: 'review.undone'; decisionId: string; acceptedTree: string }
  | { type: 'comment.saved'; comment: ReviewComment }
  | { type: 'comment.removed'; commentId: string }
  /** Before the worktree is made. `text` tells of a base that was behind. */
  | { type: 'base.fetched'; baseRef: string; baseCommit: string; text?: string }
  /** A session that has only read the checkout is to change something. */
  | { type: 'worktree.wanted'; baseRef: string; baseCommit: string }
  | { type: 'secrets.found'; paths: string[] }
  | { type: 'checkout.applied'; tree: string }
  | { type: 'checkout.tried'; trying?: TryOut }
  | {
      type: 'chat.opened'
      chatId: string
      name: string
      picks: Pick<SessionOrigin, 'target' | 'model' | 'choices'>
    }
  /** It is that chat's turn. What follows is its own, unless it names another. */
  | { type: 'chat.switched'; chatId: string; name: string }
  | { type: 'chat.closed'; chatId: string }
  | { type: 'repository.added'; partId: string }
  | { type: 'split.approved'; split: ApprovedSplit }
  | { type: 'split.started'; problem?: Problem }
  /** What it was to start from has finished, or has gone. */
  | {
      type: 'wait.ended'
      start?: Pick<SessionOrigin, 'baseRef' | 'baseCommit' | 'seed'> & { builtOn?: BuiltOn }
    }
  /** The session that it is part of has sent that many messages. */
  | { type: 'turn.counted'; turn: number }
  | { type: 'parts.counted'; totals: PartTotals }
  /** `onto` is the commit of its base on the forge that it was pushed for. */
  | { type: 'branch.pushed'; commit: string; tree: string; acceptedOnly?: boolean; onto?: string }
  | { type: 'pull-request.saved'; pullRequest: PullRequest }

export type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>

/** `chat` is left out for a session's first. */
export type Addressed<Event = SessionEvent> = Event & { chat?: string }

export type LoggedEvent<Event = SessionEvent> = Addressed<Event> & { seq: number; at: number }
