import type {
  Approval,
  EventOf,
  LoggedEvent,
  Message,
  ReplyPart,
  SessionOrigin,
  ToolSummary,
  TurnOutcome,
} from './events.ts'
import type { Problem } from './problem.ts'
import { agentChangesFrom, type SessionAgent } from './session-agent.ts'
import { landingChangesFrom, type SessionLanding } from './session-landing.ts'
import { localChangesFrom, type SessionLocal } from './session-local.ts'
import { type SessionWork, workChangesFrom } from './session-work.ts'
import { addUsage, type Usage } from './spending.ts'
import { shorten } from './words.ts'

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

/** Everything about a session but its conversation: the fold of its events. */
export interface Session extends SessionOrigin, SessionWork, SessionAgent, SessionLanding, SessionLocal {
  id: string
  status: SessionStatus
  /** The last event folded in. */
  seq: number
  createdAt: number
  pinned?: boolean
  /** The base branch is gone, and git has no record of a new name. */
  baseMissing?: true
  /** The remote machine that has it. No event says this: the host that passes the session on adds it. */
  machine?: string
  statusSince: number
  activity?: ToolSummary | 'thinking' | 'writing'
  queue: Message[]
  approvals: Approval[]
  /** Hosts that the user has let it reach at some time. The grants decide what it can reach now. */
  allowedHosts: string[]
  /** The user chose to go on without the sandbox. */
  unsandboxed?: boolean
  /** How the agent's last reply began. */
  answer?: string
  /** Why the last message's turn ended with its task not declared complete. */
  gaveUp?: string
  /** The question that waited when the host ended. The next turn begins with it. */
  unanswered?: Approval
  outcome?: TurnOutcome
  problem?: Problem
  /** How it had failed or been stopped when it was archived. It is so again once its worktree is back. */
  unfinished?: Pick<Session, 'status' | 'outcome' | 'problem'>
  usage: Usage
}

export function isActive({ status }: Session): boolean {
  return status === 'queued' || status === 'starting' || status === 'working' || status === 'needs-input'
}

export function missingBaseOf({ id, baseRef, baseMissing, status }: Session): Problem | undefined {
  if (!baseMissing || status === 'merged' || status === 'archived') return undefined
  return {
    code: 'base-missing',
    message: `The base branch ${baseRef} was renamed or deleted. Choose the branch that this work is for, in the session or with \`coppice recover ${id} --base BRANCH\`.`,
  }
}

export const givingUpOf = ({ gaveUp }: Session): Problem | undefined =>
  gaveUp ? { code: 'gave-up', message: `${gaveUp}.` } : undefined

/** Why a trial of several sessions left out the files that it still has. */
export const leftOutOf = ({ leftOut, changes }: Session) =>
  leftOut?.tree === changes?.workingTree ? leftOut?.reason : undefined

export function openSession(id: string, event: LoggedEvent<EventOf<'session.created'>>): Session {
  const { type: _type, seq, at, ...origin } = event
  return {
    id,
    ...origin,
    status: 'queued',
    seq,
    createdAt: at,
    statusSince: at,
    queue: [],
    approvals: [],
    allowedHosts: [],
    usage: { inputTokens: 0, outputTokens: 0 },
    turn: 0,
    redo: [],
    comments: [],
    kept: [],
  }
}

/** Whatever names an event that was lost is left out. */
function recovered(known: Session, state: Session, seq: number): Session {
  const hasRestarted = state.checkpointsFrom !== known.checkpointsFrom
  const checkpointsFrom = hasRestarted ? seq : known.checkpointsFrom
  return { ...state, seq, checkpointsFrom, redo: [], latestCheckpointId: undefined }
}

export function reduceSession(session: Session, event: LoggedEvent): Session {
  if (event.type === 'session.recovered') return recovered(session, event.state as Session, event.seq)
  const next = {
    ...session,
    ...changesFrom(session, event),
    ...workChangesFrom(session, event),
    ...agentChangesFrom(session, event),
    ...landingChangesFrom(session, event),
    ...localChangesFrom(session, event),
    seq: event.seq,
  }
  // Merged is where a session rests while the base branch has all of its files.
  if (next.status === 'review' || next.status === 'merged')
    next.status = next.merged && next.merged.tree === next.files?.canonicalTree ? 'merged' : 'review'
  return next.status === session.status ? next : { ...next, statusSince: event.at }
}

function changesFrom(session: Session, event: LoggedEvent): Partial<Session> {
  switch (event.type) {
    case 'session.forked':
      return { usage: { inputTokens: 0, outputTokens: 0 }, activity: undefined }
    case 'session.archived':
      return {
        status: 'archived',
        outcome: undefined,
        problem: undefined,
        unanswered: undefined,
        unfinished: unfinishedOf(session),
      }
    case 'session.unarchived':
      return { status: 'review' }
    case 'session.renamed':
      return { title: event.title }
    case 'session.pinned':
      return { pinned: event.pinned }
    case 'worktree.seeded':
    case 'checkpoints.restarted':
      return { seed: undefined }
    case 'worktree.prepared':
      return session.status === 'starting' ? { status: 'working' } : {}
    case 'worktree.placed':
      return { worktree: event.worktree }
    case 'base.changed':
      return { baseRef: event.baseRef, baseMissing: undefined }
    case 'base.checked':
      return { baseMissing: event.missing || undefined }
    case 'model.changed':
      return { model: event.model }
    case 'permissions.changed':
      return { permissions: event.level }
    case 'sandbox.waived':
      return { unsandboxed: event.waived }
    case 'message.queued':
      return { queue: event.first ? [event.message, ...session.queue] : [...session.queue, event.message] }
    case 'message.withdrawn':
      return { queue: without(session.queue, event.messageId) }
    case 'message.sent':
      return { queue: without(session.queue, event.message.id), gaveUp: undefined, unfinished: undefined }
    case 'cloud.changed':
      return { unfinished: undefined }
    case 'turn.steered':
      return event.gaveUp ? { gaveUp: event.text } : {}
    case 'turn.postponed':
      return { status: 'queued', activity: undefined, approvals: [] }
    case 'turn.queued':
      return { status: 'queued', outcome: undefined, problem: undefined }
    case 'turn.started':
      return { status: workingStatus(session), activity: 'thinking', outcome: undefined }
    case 'turn.ended':
      return {
        status: statusAfter(event.outcome, session),
        outcome: event.outcome,
        problem: event.problem,
        activity: undefined,
        approvals: [],
        unanswered:
          event.outcome === 'interrupted'
            ? (session.approvals.find(isOpenQuestion) ?? session.unanswered)
            : undefined,
        ...(event.outcome === 'completed' && session.queue.length === 0 && session.unfinished),
        unfinished: undefined,
      }
    case 'text.streamed':
      return { activity: 'writing' }
    case 'reasoning.streamed':
    case 'tool.finished':
    case 'hook.finished':
      return { activity: 'thinking' }
    case 'hook.started':
      return { activity: { kind: 'command', subject: event.hook.command } }
    case 'tool.started':
    case 'tool.edited':
      return { activity: event.summary }
    case 'model.replied':
      return {
        answer: gistOf(event),
        usage: addUsage(session.usage, event.usage),
      }
    case 'agent.metered':
      return event.usage ? { usage: addUsage(session.usage, event.usage) } : {}
    case 'model.exchanged': {
      // A step is counted by its reply.
      const { purpose, usage } = event.exchange
      return usage && purpose !== 'step' ? { usage: addUsage(session.usage, usage) } : {}
    }
    case 'message.hastened':
      return {
        queue: session.queue.map((one) => (one.id === event.messageId ? { ...one, steer: true } : one)),
      }
    case 'approval.requested':
      return { approvals: [...session.approvals, event.approval], status: 'needs-input' }
    case 'approval.answered':
      return afterAnswer(session, event)
    case 'checkpoint.restored':
      return event.part === 'files'
        ? {}
        : {
            status: 'review',
            outcome: undefined,
            problem: undefined,
            answer: event.answer,
            gaveUp: undefined,
            unanswered: undefined,
          }
    case 'check.started':
      return { activity: { kind: 'command', subject: event.command } }
    case 'session.merged':
      return isActive(session) || session.status === 'archived'
        ? { unfinished: undefined }
        : { status: 'review', outcome: undefined, problem: undefined }
    default:
      return {}
  }
}

/** One whose answer is words for the agent. A yes or a no lets an action through, so the action has to ask again. */
export const isOpenQuestion = ({ request }: Approval) => request.kind === 'question' && !request.yesOrNo

/** What a card shows of a reply. */
export const gistOf = ({ parts }: EventOf<'model.replied'>) =>
  shorten(replyText(parts).split('\n\n', 1)[0]?.replace(/[*`#]/g, '') ?? '', 160)

function unfinishedOf({ status, outcome, problem, unfinished }: Session): Session['unfinished'] {
  if (status === 'archived') return unfinished
  return status === 'failed' || status === 'interrupted' ? { status, outcome, problem } : undefined
}

const workingStatus = ({ readiness }: Session): SessionStatus => (readiness ? 'working' : 'starting')

function statusAfter(outcome: TurnOutcome, session: Session): SessionStatus {
  if (outcome === 'completed') return session.queue.length > 0 ? 'queued' : 'review'
  return outcome === 'failed' ? 'failed' : 'interrupted'
}

function afterAnswer(
  session: Session,
  { approval, outcome }: EventOf<'approval.answered'>,
): Partial<Session> {
  const approvals = without(session.approvals, approval.id)
  const { request } = approval
  const granted = outcome === 'allowed' && request.kind === 'network' ? [hostAndPort(request)] : []
  return {
    approvals,
    unanswered: isOpenQuestion(approval) ? undefined : session.unanswered,
    allowedHosts: [...session.allowedHosts, ...granted],
    status:
      session.status === 'needs-input' && approvals.length === 0 ? workingStatus(session) : session.status,
  }
}

export function replyText(parts: ReplyPart[]): string {
  return parts
    .map((part) => (part.type === 'text' ? part.text : ''))
    .join('')
    .trim()
}

export function hostAndPort({ host, port }: { host: string; port?: number }): string {
  return port === undefined ? host : `${host}:${port}`
}

function without<Item extends { id: string }>(items: Item[], id: string): Item[] {
  return items.filter((item) => item.id !== id)
}
