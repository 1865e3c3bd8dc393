import type * as acp from '@agentclientprotocol/sdk/unstable'
import type { LoggedEvent } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { readImage } from '../../store/images.ts'
import type { Turn } from '../harness.ts'
import { UntoldNotes } from '../notes.ts'
import { retell } from '../retell.ts'
import type { Agent } from './agent.ts'

export const COMPLETE = 'Task complete.'

const AUTOPILOT = `[Autopilot is on, so the user is away. Decide open questions yourself. Once the whole task is done and checked, or nothing more can be done, end your answer with the line "${COMPLETE}" Until then you will be told to go on.]`

const GO_ON = 'The last turn was cut short. Check where the work stands, and go on with it.'

const isWork = ({ type }: LoggedEvent) => type === 'text.streamed' || type === 'tool.started'

export interface Prompt {
  blocks: acp.ContentBlock[]
  /** Once the agent takes it up, it knows of the events as far as this. */
  upTo?: number
}

/** Whatever the agent has not been told: after a restore or a handoff, that is the whole conversation. */
export async function promptFor(turn: Turn, agent: Agent): Promise<Prompt> {
  const session = turn.latest()
  const told = session.conversation?.toldUpTo ?? 0
  const untold = turn.events().filter(({ seq }) => seq > told)
  const answered = untold.findLastIndex(isWork)
  const messages = untold
    .slice(answered + 1)
    .flatMap((event) => (event.type === 'message.sent' ? event.message : []))
  const text = messages.map((message) => message.text).join('\n\n')
  const notes = new UntoldNotes()
  for (const event of untold) if (event.type === 'agent.noted') notes.add(event.note)
  const past = untold.filter(({ type }, index) => index <= answered || type !== 'message.sent')
  const preface = [
    told === 0 && briefing(session, agent),
    told === 0 && retell(past),
    notes.take().trim(),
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
  // An agent knows a command only at the very start of a prompt, so the preface waits for the next message.
  const command = /^\/(\S+)/.exec(text)?.[1]
  const isCommand = command !== undefined && (await agent.commands()).some(({ name }) => name === command)
  return {
    blocks: [{ type: 'text', text: isCommand ? text : [...preface, text || GO_ON].join('\n\n') }, ...images],
    upTo: isCommand && preface.length > 0 ? undefined : session.seq,
  }
}

function briefing({ branch, port, readiness }: Session, { containment }: Agent): string {
  const missing = readiness?.missing.map(({ subject }) => subject).join(', ')
  const lines = [
    `You work in Coppice, in a fresh git worktree on the branch ${branch}. Stay on it. You may commit, but do not push: the user reviews the changes and opens the pull request.`,
    `A server for the user to open should listen on $PORT, which is ${port}.`,
    containment === 'sandbox' &&
      "You run in a sandbox. Only the worktree and $TMPDIR keep what you write, the user's home folder is hidden, and other hosts need the user's approval.",
    missing && `Missing from the worktree: ${missing}.`,
  ]
  return `[${lines.filter(Boolean).join(' ')}]`
}
