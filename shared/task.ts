import type { Chat } from './chat.ts'
import type { EventOf, LoggedEvent, SessionOrigin, TurnOutcome } from './events.ts'
import { hostAndPort } from './permissions.ts'
import type { Problem } from './problem.ts'
import type { PartTotals } from './review.ts'
import { addSpent, addUsage, type Spent, type Usage } from './spending.ts'
import type { ApprovedSplit } from './split.ts'
import type { WorkspaceState } from './workspace.ts'

export type SessionStatus =
  | 'queued'
  | 'starting'
  | 'working'
  | 'needs-input'
  | 'review'
  | 'interrupted'
  | 'failed'
  | 'merged'
  | 'archived'

type Given =
  | 'title'
  | 'permissions'
  | 'attempts'
  | 'scratch'
  | 'automation'
  | 'capDollars'
  | 'issue'
  | 'partOf'
  | 'group'
  | 'parentId'
  | 'startsFrom'

/** What holds for a session as a whole: its status, its permissions, its spending and its place on the board. */
export interface Task extends Pick<SessionOrigin, Given> {
  id: string
  /** The last event folded in. */
  seq: number
  createdAt: number
  pinned?: boolean
  /** The sessions that hold its further repositories. */
  parts?: string[]
  inParts?: PartTotals
  /** Set until its sessions have been started. */
  approvedSplit?: ApprovedSplit
  /** The remote machine that has it. No event says this: the host that passes the session on adds it. */
  machine?: string

  status: SessionStatus
  statusSince: number
  /** It is queued because the computer is short of memory. */
  waitsForMemory?: true
  outcome?: TurnOutcome
  problem?: Problem
  /** How it had failed or been stopped when it was archived. It is so again once its worktree is back. */
  unfinished?: Pick<Task, 'status' | 'outcome' | 'problem'>

  /** Hosts that the user has let it reach at some time. The grants decide what it can reach now. */
  allowedHosts: string[]
  /** The user chose to go on without the sandbox. */
  unsandboxed?: boolean

  usage: Usage
  spent?: Spent
  /** The dollars that each cap has been stretched to. */
  allowances?: Record<string, number>
  turnStartedAt?: number
  /** The time that its turns have taken. */
  workedMs?: number
}

const NO_USAGE = { inputTokens: 0, outputTokens: 0 }
const AT_REST = { status: 'review', outcome: undefined, problem: undefined } as const

export function isActive({ status }: Task): boolean {
  return status === 'queued' || status === 'starting' || status === 'working' || status === 'needs-input'
}

export function openTask(id: string, created: LoggedEvent<EventOf<'session.created'>>): Task {
  const { seq, at, title, permissions, attempts, scratch, automation, capDollars, issue } = created
  const { partOf, group, parentId, startsFrom } = created
  return {
    ...{ id, seq, title, permissions, attempts, scratch, automation, capDollars, issue },
    ...{ partOf, group, parentId, startsFrom },
    status: 'queued',
    createdAt: at,
    statusSince: at,
    allowedHosts: [],
    usage: NO_USAGE,
  }
}

/** The status follows from the `chat` and the `workspace`, which are given as they are after the event. */
export function reduceTask(task: Task, event: LoggedEvent, chat: Chat, workspace: WorkspaceState): Task {
  const next = {
    ...task,
    ...statusChanges(task, event, chat, workspace),
    ...otherChanges(task, event),
    seq: event.seq,
  }
  // Merged is where a session rests while the base branch has all of its files.
  const { merged, files } = workspace
  if (next.status === 'review' || next.status === 'merged')
    next.status =
      merged && merged.tree === files?.canonicalTree && !next.inParts?.unmerged ? 'merged' : 'review'
  if (next.waitsForMemory && next.status !== 'queued') next.waitsForMemory = undefined
  return next.status === task.status ? next : { ...next, statusSince: event.at }
}

function statusChanges(task: Task, event: LoggedEvent, chat: Chat, workspace: WorkspaceState): Partial<Task> {
  const working = workspace.readiness ? 'working' : 'starting'
  switch (event.type) {
    case 'session.archived':
      return { ...AT_REST, status: 'archived', unfinished: unfinishedOf(task) }
    case 'session.unarchived':
      return { status: 'review' }
    case 'worktree.prepared':
      return task.status === 'starting' ? { status: 'working' } : {}
    case 'message.sent':
    case 'cloud.changed':
      return { unfinished: undefined }
    case 'turn.postponed':
      return { status: 'queued' }
    case 'turn.queued':
      return { ...AT_REST, status: 'queued', waitsForMemory: event.forMemory }
    case 'turn.started':
      return { status: working, outcome: undefined }
    case 'turn.ended': {
      const { outcome, problem } = event
      const ended = { outcome, problem, unfinished: undefined }
      if (outcome !== 'completed') return { ...ended, status: outcome === 'failed' ? outcome : 'interrupted' }
      return chat.queue[0]
        ? { ...ended, status: 'queued' }
        : { ...ended, status: 'review', ...task.unfinished }
    }
    case 'approval.requested':
      return { status: 'needs-input' }
    case 'approval.answered':
      return task.status === 'needs-input' && chat.approvals.length === 0 ? { status: working } : {}
    case 'checkpoint.restored':
      return event.part === 'files' ? {} : AT_REST
    case 'session.merged':
      return isActive(task) || task.status === 'archived' ? { unfinished: undefined } : AT_REST
    default:
      return {}
  }
}

function unfinishedOf({ status, outcome, problem, unfinished }: Task): Task['unfinished'] {
  if (status === 'archived') return unfinished
  return status === 'failed' || status === 'interrupted' ? { status, outcome, problem } : undefined
}

function otherChanges(task: Task, event: LoggedEvent): Partial<Task> {
  switch (event.type) {
    case 'session.renamed':
      return { title: event.title }
    case 'repository.added':
      return { parts: [...(task.parts ?? []), event.partId] }
    case 'parts.counted':
      return { inParts: event.totals }
    case 'split.approved':
      return { approvedSplit: event.split }
    case 'split.started':
      return { approvedSplit: undefined }
    case 'wait.ended':
      return { startsFrom: undefined }
    case 'session.pinned':
      return { pinned: event.pinned }
    case 'permissions.changed':
      return { permissions: event.level }
    case 'sandbox.waived':
      return { unsandboxed: event.waived }
    case 'approval.answered': {
      const { request } = event.approval
      const isHostAllowed = event.outcome === 'allowed' && request.kind === 'network'
      return isHostAllowed ? { allowedHosts: [...task.allowedHosts, hostAndPort(request)] } : {}
    }
    case 'session.forked':
      return { usage: NO_USAGE }
    case 'model.replied':
      return { usage: addUsage(task.usage, event.usage) }
    case 'agent.metered': {
      const { usage, model } = event
      return usage
        ? {
            usage: addUsage(task.usage, usage),
            spent: model ? addSpent(task.spent, model, usage) : task.spent,
          }
        : {}
    }
    case 'model.exchanged': {
      const { model, purpose, usage } = event.exchange
      if (!usage) return {}
      // A step's tokens are counted by its reply.
      const counted = purpose === 'step' ? task.usage : addUsage(task.usage, usage)
      return { usage: counted, spent: addSpent(task.spent, model, usage) }
    }
    case 'cap.passed':
      return { allowances: { ...task.allowances, [event.cap]: event.upTo } }
    case 'turn.started':
      return { turnStartedAt: event.at }
    case 'turn.postponed':
    case 'turn.ended': {
      const { workedMs = 0, turnStartedAt = event.at } = task
      return { turnStartedAt: undefined, workedMs: workedMs + event.at - turnStartedAt }
    }
    default:
      return {}
  }
}
