import type { Message } from '#shared/events.ts'
import { memoryTool } from '../../tools/memory.ts'
import type { Outlook, Turn } from '../harness.ts'
import { catalogOf } from '../servers.ts'
import { remembered } from './background.ts'
import { equip, type equipAsKnown } from './equip.ts'
import type { Drafter, LocalContext, Run } from './run.ts'
import type { SharedWork } from './shared-work.ts'
import { runSubagent } from './subagent.ts'
import { Toolbox } from './toolbox.ts'

/** `lead` is the message whose prompt file, if it has one, sets the tools and the model. */
export function picksOf(turn: Outlook, lead?: Message) {
  const { agent, without } = turn.latest().chat
  return { agent, without, tools: lead?.tools }
}

export function choiceOf(turn: Outlook, lead?: Message): Run['choice'] {
  const { model, agentModel = model, effort } = turn.latest().chat
  return { model: lead?.model ?? agentModel, effort }
}

export function toolboxFor(context: LocalContext, turn: Outlook, lead?: Message): Toolbox {
  const catalog = catalogOf(context, turn)
  const { agent, ...picks } = picksOf(turn, lead)
  return new Toolbox(context.mcp, catalog, turn.rules(), {
    sessionId: turn.session.id,
    agent: catalog.agent(agent),
    ...picks,
  })
}

export async function openDrafter(
  context: LocalContext,
  turn: Outlook,
  { kit, instructions, references }: Awaited<ReturnType<typeof equipAsKnown>>,
  lead?: Message,
) {
  const memory = await remembered(context, turn, kit.tools.includes(memoryTool))
  const drafter: Drafter = {
    ...kit,
    context,
    turn,
    within: [],
    choice: choiceOf(turn, lead),
    chain: {},
    scale: 1,
    overflowedAt: new Map(),
    prompt: () => ({ instructions: instructions(drafter.isSmall), memory: memory.text }),
  }
  return { drafter, references: [...references, ...memory.references] }
}

export async function openRun(
  context: LocalContext,
  turn: Turn,
  shared: SharedWork,
  lead?: Message,
): Promise<Run> {
  const equipped = await equip(context, turn, toolboxFor(context, turn, lead))
  const { drafter, references } = await openDrafter(context, turn, equipped, lead)
  if (!lead?.command && references.length > 0) turn.emit({ type: 'context.attached', references })
  const run: Run = Object.assign(drafter, { turn, shared })
  run.delegate = (task, callId) => runSubagent(run, task, callId)
  return run
}
