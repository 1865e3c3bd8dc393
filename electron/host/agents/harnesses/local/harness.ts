import type { Message } from '#shared/events.ts'
import { memoryTool } from '../../tools/memory.ts'
import { TurnHalted } from '../go-on.ts'
import type { Harness, Turn } from '../harness.ts'
import { sinceCleared } from '../retell.ts'
import { catalogOf } from '../servers.ts'
import { attachContext } from './attachments.ts'
import { remembered } from './background.ts'
import { compact } from './compaction.ts'
import { equip, refreshTools } from './equip.ts'
import { loop } from './loop.ts'
import { contextSize, draftFor } from './request.ts'
import { modelFor } from './retries.ts'
import type { LocalContext, Run } from './run.ts'
import { screenMessages } from './screening.ts'
import { SharedWork } from './shared-work.ts'
import { isLight } from './step.ts'
import { runSubagent } from './subagent.ts'
import { Toolbox } from './toolbox.ts'

const lastMessage = (turn: Turn): Message | undefined =>
  sinceCleared(turn.events()).findLast((event) => event.type === 'message.sent')?.message

/** `lead` is the message whose prompt file, if it has one, sets the tools and the model. */
function picksOf(turn: Turn, lead?: Message) {
  const { agent, without } = turn.latest().chat
  return { agent, without, tools: lead?.tools }
}

function choiceOf(turn: Turn, lead?: Message): Run['choice'] {
  const { model, agentModel = model, effort } = turn.latest().chat
  return { model: lead?.model ?? agentModel, effort }
}

/** Coppice's own agent loop. */
export class LocalHarness implements Harness {
  readonly #context: LocalContext

  constructor(services: Omit<LocalContext, 'resting' | 'blind' | 'refusedSchemas'>) {
    this.#context = { ...services, resting: new Map(), blind: new Set(), refusedSchemas: new Set() }
  }

  /** Reads what the new messages mention. Every target's are read this way. */
  attachContext(turn: Turn): Promise<void> {
    return attachContext(this.#context, turn)
  }

  async runTurn(turn: Turn): Promise<void> {
    const context = this.#context
    const last = lastMessage(turn)
    const shared = new SharedWork(turn)
    let lead = last
    let picks = JSON.stringify(picksOf(turn, lead))
    let run = await openRun(context, turn, shared, lead)
    // Only another agent, or other tools, need another prompt.
    const reopen = async () => {
      await screenMessages(run)
      const latest = lastMessage(turn)
      // A word of steering does not lift the limits of the prompt that is running.
      if (latest?.agent !== lead?.agent || latest?.attachments?.some(({ kind }) => kind === 'command'))
        lead = latest
      if (picks !== JSON.stringify(picksOf(turn, lead))) run = await openRun(context, turn, shared, lead)
      picks = JSON.stringify(picksOf(turn, lead))
      run.choice = choiceOf(turn, lead)
      return run
    }
    try {
      if (last?.command) await compactNow(run, last.text.replace(/^\S+/, '').trim())
      else if (await screenMessages(run)) await loop(run, reopen)
    } catch (error) {
      if (!(error instanceof TurnHalted)) throw error
    }
  }
}

async function openRun(context: LocalContext, turn: Turn, shared: SharedWork, lead?: Message): Promise<Run> {
  const catalog = catalogOf(context, turn)
  const { agent, ...picks } = picksOf(turn, lead)
  const toolbox = new Toolbox(context.mcp, catalog, turn.rules(), {
    sessionId: turn.session.id,
    agent: catalog.agent(agent),
    ...picks,
  })
  const { kit, instructions, ...equipped } = await equip(context, turn, toolbox)
  const memory = await remembered(context, turn, kit.tools.includes(memoryTool))
  const references = [...equipped.references, ...memory.references]
  if (!lead?.command && references.length > 0) turn.emit({ type: 'context.attached', references })
  const run: Run = {
    ...kit,
    context,
    turn,
    shared,
    within: [],
    choice: choiceOf(turn, lead),
    chain: {},
    scale: 1,
    overflowedAt: new Map(),
    prompt: () => ({ instructions: instructions(run.isSmall), memory: memory.text }),
    delegate: (task, callId) => runSubagent(run, task, callId),
  }
  return run
}

async function compactNow(run: Run, focus: string): Promise<void> {
  await refreshTools(run)
  const { tokens } = draftFor(run, '')
  const { model } = await modelFor(run, { light: isLight(run), tokens })
  const size = (await contextSize(run, model)) ?? 2 * tokens
  if (!(await compact(run, model, size, { forced: true, whole: true, focus })))
    run.turn.emit({ type: 'turn.steered', text: 'There is nothing to summarize' })
}
