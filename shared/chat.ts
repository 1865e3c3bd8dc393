import type { SessionCloud } from './cloud.ts'
import type {
  Approval,
  EventOf,
  LoggedEvent,
  Message,
  ReplyPart,
  SessionOrigin,
  ToolSummary,
} from './events.ts'
import { AGENT, type Effort } from './local-agent.ts'
import type { Problem } from './problem.ts'
import { splitReasoning } from './reasoning.ts'
import { type Containment, LOCAL } from './target.ts'
import { shorten } from './words.ts'

/** Where a conversation stands: who answers it, and what is waiting. Its messages are in the events. */
export interface Chat {
  /** A session's first has none of these three. */
  id?: string
  name?: string
  openedAt?: number
  closed?: boolean
  /** `local` when left out. */
  target?: string
  activity?: ToolSummary | 'thinking' | 'writing'
  queue: Message[]
  approvals: Approval[]
  /** The question that waited when the host ended. The next turn begins with it. */
  unanswered?: Approval
  /** Set while the turn waits for a usage limit to pass. */
  postponed?: Omit<EventOf<'turn.postponed'>, 'type'>
  /** How the agent's last reply began. */
  answer?: string
  /** Why the last message's turn ended with its task not declared complete. */
  gaveUp?: string
  meter?: Pick<EventOf<'agent.metered'>, 'context' | 'cost'>
  planProgress?: { done: number; of: number }
  /** The last events that saved the plan, and that recorded a request. */
  planAt?: number
  exchangedAt?: number

  /** The Local target's. Empty until the chat has had that target. */
  model: string
  /** `Agent` when left out. */
  agent?: string
  /** Used in place of `model`, until the user picks one or another agent. */
  agentModel?: string
  /** Auto's latest pick. */
  picked?: string
  effort?: Effort
  /** The tools that the user has turned off. */
  without?: string[]
  /** The calls of the subagents that the agent waits for. */
  subagents?: string[]

  /** The values picked for another target's own options, by their ids. */
  choices?: Record<string, string>
  /** The last event that changed the agent program's options or commands. */
  offeredAt?: number
  /** The agent program's own record of the conversation, while that agrees with Coppice's. */
  conversation?: { id: string; toldUpTo: number }
  containment?: Containment
  /** The latest work that a cloud target has been given. */
  cloud?: SessionCloud
}

export const targetOf = ({ target = LOCAL }: Chat) => target

export const givingUpOf = ({ gaveUp }: Chat): Problem | undefined =>
  gaveUp ? { code: 'gave-up', message: `${gaveUp}.` } : undefined

/** One whose answer is words for the agent. A yes or a no lets an action through, so the action has to ask again. */
export const isOpenQuestion = ({ request }: Approval) => request.kind === 'question' && !request.yesOrNo

export function replyText(parts: ReplyPart[]): string {
  return splitReasoning(parts.map((part) => (part.type === 'text' ? part.text : '')).join('')).text.trim()
}

/** What a card shows of a reply. */
export const gistOf = ({ parts }: EventOf<'model.replied'>) =>
  shorten(replyText(parts).split('\n\n', 1)[0]?.replace(/[*`#]/g, '') ?? '', 160)

export function openChat({ target, choices, model, agent, agentModel, effort }: SessionOrigin): Chat {
  return { target, choices, model, agent, agentModel, effort, queue: [], approvals: [] }
}

export const reduceChat = (chat: Chat, event: LoggedEvent): Chat => ({ ...chat, ...changesFrom(chat, event) })

const without = <Item extends { id: string }>(items: Item[], id: string) =>
  items.filter((item) => item.id !== id)

const FORGOTTEN = { conversation: undefined, meter: undefined, planProgress: undefined }

function changesFrom(chat: Chat, event: LoggedEvent): Partial<Chat> {
  switch (event.type) {
    case 'message.queued':
      return { queue: event.first ? [event.message, ...chat.queue] : [...chat.queue, event.message] }
    case 'message.withdrawn':
      return { queue: without(chat.queue, event.messageId) }
    case 'message.hastened':
      return { queue: chat.queue.map((one) => (one.id === event.messageId ? { ...one, steer: true } : one)) }
    case 'message.sent': {
      const { id, agent, agentModel, without: turnedOff = chat.without } = event.message
      const takesOver = agent && agent !== (chat.agent ?? AGENT)
      const picks = { without: turnedOff, ...(takesOver && { agent, agentModel }) }
      return { queue: without(chat.queue, id), gaveUp: undefined, ...picks }
    }
    case 'approval.requested':
      return { approvals: [...chat.approvals, event.approval] }
    case 'approval.answered':
      return {
        approvals: without(chat.approvals, event.approval.id),
        unanswered: isOpenQuestion(event.approval) ? undefined : chat.unanswered,
      }

    case 'turn.started':
      return { activity: 'thinking', postponed: undefined, subagents: undefined }
    case 'turn.steered':
      return event.gaveUp ? { gaveUp: event.text } : {}
    case 'turn.postponed':
      return { activity: undefined, approvals: [], postponed: { until: event.until, reason: event.reason } }
    case 'turn.hastened':
      return { postponed: undefined }
    case 'turn.ended': {
      const waiting = chat.approvals.find(isOpenQuestion) ?? chat.unanswered
      const unanswered = event.outcome === 'interrupted' ? waiting : undefined
      return { activity: undefined, approvals: [], unanswered, postponed: undefined, subagents: undefined }
    }

    case 'text.streamed':
      return { activity: 'writing' }
    case 'reasoning.streamed':
    case 'hook.finished':
      return { activity: 'thinking' }
    case 'hook.started':
      return { activity: { kind: 'command', subject: event.hook.command } }
    case 'check.started':
      return { activity: { kind: 'command', subject: event.command } }
    case 'tool.started': {
      const isSubagent = event.summary.kind === 'subagent'
      const subagents = isSubagent ? [...(chat.subagents ?? []), event.callId] : chat.subagents
      return { activity: event.summary, subagents }
    }
    case 'tool.edited':
      return { activity: event.summary }
    case 'tool.finished':
      return { activity: 'thinking', subagents: chat.subagents?.filter((callId) => callId !== event.callId) }
    case 'model.replied':
      return { answer: gistOf(event) }
    case 'model.exchanged':
      return { exchangedAt: event.seq }
    case 'agent.metered':
      return {
        meter: { context: event.context ?? chat.meter?.context, cost: event.cost ?? chat.meter?.cost },
      }
    case 'plan.saved':
      return { planAt: event.text ? event.seq : undefined }
    case 'plan.updated': {
      const { steps, text } = event.plan
      const done = steps.filter(({ status }) => status === 'completed').length
      return {
        planProgress: steps.length > 0 ? { done, of: steps.length } : undefined,
        planAt: text ? event.seq : chat.planAt,
      }
    }

    case 'target.changed':
      return {
        target: event.target,
        ...{ agent: undefined, agentModel: undefined, picked: undefined, meter: undefined, cloud: undefined },
        ...{ choices: undefined, offeredAt: undefined, conversation: undefined, containment: undefined },
      }
    case 'model.changed':
      return { model: event.model, agentModel: undefined, picked: undefined }
    case 'model.picked':
      return { picked: event.model }
    case 'effort.changed':
      return { effort: event.effort }
    case 'agent.offered':
      return { offeredAt: event.seq }
    case 'agent.chosen':
      return { choices: { ...chat.choices, [event.option]: event.value } }
    case 'agent.attached': {
      const { conversationId: id, containment, fresh } = event
      return { containment, conversation: fresh ? { id, toldUpTo: 0 } : chat.conversation }
    }
    case 'agent.told':
      return { conversation: chat.conversation && { ...chat.conversation, toldUpTo: event.upTo } }
    case 'cloud.sent':
      return { cloud: { ...event.job, state: 'waiting' } }
    case 'cloud.progressed':
      return { cloud: chat.cloud && { ...chat.cloud, progress: event.progress } }
    case 'cloud.changed':
      return { cloud: chat.cloud && { ...chat.cloud, state: event.state, progress: undefined } }

    case 'conversation.cleared':
      return FORGOTTEN
    case 'checkpoint.restored':
      return event.part === 'files'
        ? {}
        : { ...FORGOTTEN, cloud: undefined, answer: event.answer, gaveUp: undefined, unanswered: undefined }
    case 'session.forked':
      return { activity: undefined }
    // An archive removes the agent's record, and agents file it under the folder that they ran in.
    case 'session.archived':
      return { conversation: undefined, unanswered: undefined }
    case 'worktree.placed':
    case 'worktree.wanted':
      return { conversation: undefined }
    default:
      return {}
  }
}
