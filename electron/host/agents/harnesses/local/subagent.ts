import type { LoggedEvent, SessionEvent } from '#shared/events.ts'
import { AGENT } from '#shared/local-agent.ts'
import { toProblem } from '#shared/problem.ts'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import type { Agent } from '../../../extensions/customizations/agents.ts'
import { type Delegation, ToolError } from '../../tools/tool.ts'
import type { Turn } from '../harness.ts'
import { equip } from './equip.ts'
import { fireHooks } from './hooks.ts'
import { AS_SUBAGENT } from './instructions.ts'
import { loop } from './loop.ts'
import type { Run } from './run.ts'

function agentFor({ toolbox, catalog }: Run, { agentName, skill }: Delegation): Agent | undefined {
  const { subagents } = toolbox
  const agent = agentName ? catalog.findAgent(agentName) : undefined
  // An agent that lists its subagents may run no other, not even a copy of itself.
  const mustName = toolbox.agent?.agents && !skill
  if (agent ? subagents.includes(agent) : !agentName && !mustName) return agent
  const fault = agent
    ? `${agent.name} cannot be run as a subagent here.`
    : agentName
      ? `No subagent is named ${agentName}.`
      : 'Give an agentName.'
  throw new ToolError(
    `${fault} ${mustName ? 'Use' : 'Leave agentName out, or use'} one of: ${subagents.map(({ name }) => name).join(', ')}.`,
  )
}

/** It is told the task, the repository's instructions and its own, and nothing of the conversation. */
export async function runSubagent(parent: Run, task: Delegation, callId: string): Promise<string> {
  const { context } = parent
  const agent = agentFor(parent, task)
  const turn = nestedTurn(parent.turn, callId)
  turn.emit({
    type: 'message.sent',
    message: { id: callId, text: maskSecrets(task.prompt), agent: agent?.name },
    checkpointId: '',
  })
  const { kit, instructions } = await equip(context, turn, parent.toolbox.forSubagent(agent))
  const model = await context.providers.findFirst(agent?.models ?? [])
  if (agent?.models[0] && !model)
    turn.emit({
      type: 'turn.steered',
      text: `No provider has “${agent.models[0]}”, so the session's model is used`,
    })
  const isCustom = agent && agent.scope !== 'built-in'
  const run: Run = {
    ...parent,
    ...kit,
    // One that only lends its parent a fresh context stays under the parent's guards.
    hooks: isCustom ? kit.hooks : parent.hooks?.filter((hook) => !(hook.agent && hook.event === 'Stop')),
    turn,
    within: [...parent.within, callId],
    subagent: { id: callId, name: agent?.name ?? AGENT },
    choice: { ...parent.choice, model: model ?? parent.choice.model },
    chain: {},
    picked: undefined,
    prompt: () => ({ instructions: `${instructions(run.isSmall)}\n\n${AS_SUBAGENT}`, memory: '' }),
    delegate: (inner, id) => runSubagent(run, inner, id),
  }
  const { context: added } = await fireHooks(run, { event: 'SubagentStart', subagent: run.subagent })
  if (added)
    turn.emit({
      type: 'context.attached',
      messageId: callId,
      references: [{ label: 'SubagentStart hook', text: added, binding: true }],
    })
  try {
    return shorten(await loop(run), context.settings.get('coppice.limits.toolResultBytes'))
  } catch (error) {
    // The parent may manage without it. If the fault is the provider's, its own next request says so.
    const { code, message } = toProblem(error)
    throw code.startsWith('model-') ? new ToolError(`The subagent failed. ${message}`) : error
  }
}

/** The same worktree, rules and stop signal, with a conversation that is logged under its call. */
function nestedTurn(turn: Turn, callId: string): Turn {
  const events: LoggedEvent[] = []
  const emit = (event: SessionEvent) => {
    events.push({ ...event, seq: events.length + 1, at: Date.now() })
    turn.emit({ type: 'subagent.stepped', callId, event })
    // A terminal belongs to the session, whoever opened it.
    if (event.type === 'terminal.opened') turn.emit({ ...event, callId: '' })
  }
  return { ...turn, emit, events: () => events, takeSteering: async () => false }
}
