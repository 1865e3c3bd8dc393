import type * as acp from '@agentclientprotocol/sdk/unstable'
import type { LoggedEvent, Message } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { readImage } from '../../../base/store/images.ts'
import type { Turn } from '../harness.ts'
import { attachedText, UntoldNotes } from '../notes.ts'
import { GO_ON, isWork, retell, sinceCleared } from '../retell.ts'
import { userMemory } from '../user-memory.ts'
import { whereabouts } from '../whereabouts.ts'
import type { Agent } from './agent.ts'
import { agentBriefing, skillsBriefing } from './customizing.ts'
import { insightsBriefing } from './insights.ts'
import type { LaunchContext } from './launch.ts'

export const COMPLETE = 'Task complete.'

const AUTOPILOT = `[Autopilot is on, so the user is away. Decide open questions yourself. Once the whole task is done and checked, or nothing more can be done, end your answer with the line "${COMPLETE}" Until then you will be told to go on.]`

const HOLD = '[Do nothing yet, and answer only "Noted." A command from the user follows.]'

export interface Prompt {
  before?: string
  blocks: acp.ContentBlock[]
  /** Once the agent takes it up, it knows of the events as far as this. */
  upTo: number
}

function untoldIn(turn: Turn): LoggedEvent[] {
  const told = turn.latest().chat.conversation?.toldUpTo ?? 0
  return sinceCleared(turn.events()).filter(({ seq }) => seq > told)
}

function lastToldAgent(turn: Turn): string | undefined {
  const told = turn.latest().chat.conversation?.toldUpTo ?? 0
  return sinceCleared(turn.events())
    .flatMap((event) => (event.type === 'message.sent' && event.seq <= told && event.message.agent) || [])
    .at(-1)
}

/** The messages that this agent has not taken up, nor an earlier one answered. */
export function unanswered(turn: Turn): Message[] {
  const untold = untoldIn(turn)
  const since = turn.latest().chat.conversation?.toldUpTo
    ? untold
    : untold.slice(untold.findLastIndex(isWork) + 1)
  return since.flatMap((event) => (event.type === 'message.sent' ? event.message : []))
}

/** Whatever the agent has not been told: after a restore or a handoff, that is the whole conversation. */
export async function promptFor(context: LaunchContext, turn: Turn, agent: Agent): Promise<Prompt> {
  const session = turn.latest()
  const isNew = !session.chat.conversation?.toldUpTo
  const untold = untoldIn(turn)
  const messages = unanswered(turn)
  const text = messages.map((message) => message.text).join('\n\n')
  const notes = new UntoldNotes()
  for (const event of untold) if (event.type === 'agent.noted') notes.add(event.note)
  const past = untold.filter((event) => event.type !== 'message.sent' || !messages.includes(event.message))
  const command = /^\/(\S+)/.exec(text)?.[1]
  const isCommand = command !== undefined && (await agent.commands()).some(({ name }) => name === command)
  // It has read that prompt or skill itself.
  const attached = attachedText(
    untold.map((event) =>
      isCommand && event.type === 'context.attached'
        ? { ...event, references: event.references.filter(({ label }) => label !== `/${command}`) }
        : event,
    ),
  )
  const news = [
    isNew && retell(past),
    notes.take().trim(),
    await agentBriefing(context, turn, lastToldAgent(turn)),
    ...messages.map(({ id }) => attached.get(id)?.trim()),
  ].filter(Boolean)
  const preface = [
    isNew && briefing(session, turn, agent),
    isNew && userMemory(context.memory, turn, false).text,
    isNew && (await insightsBriefing(context.insights, turn, agent.servers.length > 0)),
    isNew && (await skillsBriefing(context, turn, agent)),
    ...news,
    turn.rules().level === 'autopilot' && AUTOPILOT,
  ].filter(Boolean)

  const names = messages.flatMap(({ images = [] }) => images)
  const takesImages = agent.capabilities.promptCapabilities?.image
  if (names.length > 0 && !takesImages)
    turn.emit({
      type: 'turn.steered',
      text: `${agent.target.name} takes no images, so it gets only the text`,
    })
  const images = takesImages
    ? names.map((name) => ({ type: 'image' as const, ...readImage(turn.workspace.folders, name) }))
    : []
  // An agent knows a command only at the very start of a prompt, so any news goes ahead in a prompt of its own.
  const before = isCommand && news.length > 0 ? [...preface, HOLD].join('\n\n') : undefined
  return {
    before,
    blocks: [{ type: 'text', text: isCommand ? text : [...preface, text || GO_ON].join('\n\n') }, ...images],
    upTo: session.seq,
  }
}

function briefing({ workspace }: Session, { parts }: Turn, { containment }: Agent): string {
  const { port, readiness } = workspace
  const { place, git } = whereabouts(workspace, parts)
  const missing = readiness?.missing.map(({ subject }) => subject).join(', ')
  const lines = [
    `You run in Coppice. ${place} ${git}`,
    `A server for the user to open should listen on $PORT, which is ${port}.`,
    containment === 'sandbox' &&
      "You run in a sandbox. Only the worktree and $TMPDIR keep what you write, the user's other files are hidden, and other hosts need the user's approval.",
    missing && `Missing from the worktree: ${missing}.`,
  ]
  return `[${lines.filter(Boolean).join(' ')}]`
}
