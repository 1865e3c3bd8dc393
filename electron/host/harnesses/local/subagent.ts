import type { LoggedEvent, SessionEvent } from '#shared/events.ts'
import { toProblem } from '#shared/problem.ts'
import { shorten } from '#shared/words.ts'
import { listAgents } from '../../customizations/agents.ts'
import { maskSecrets } from '../../secrets/mask.ts'
import { type Delegation, ToolError } from '../../tools/tool.ts'
import type { Turn } from '../harness.ts'
import { AS_SUBAGENT, instructionsFor } from './instructions.ts'
import { loop } from './loop.ts'
import type { Run } from './run.ts'
import { isReadOnly, subagentTools } from './toolbox.ts'

/** `standing` is the repository's instructions: with the task, all that a subagent is told. */
export async function runSubagent(
  parent: Run,
  standing: string,
  { prompt, agentName }: Delegation,
  callId: string,
): Promise<string> {
  const agents = listAgents().filter(({ delegable }) => delegable)
  const agent = agents.find(({ name }) => name.toLowerCase() === agentName?.toLowerCase())
  if (agentName && !agent)
    throw new ToolError(
      `No subagent is named ${agentName}. Leave agentName out, or use one of: ${agents.map(({ name }) => name).join(', ')}.`,
    )
  const within = [...parent.within, callId]
  const turn = nestedTurn(parent.turn, callId)
  const tools = subagentTools(parent.tools, agent, within.length, turn.rules())
  const run: Run = {
    ...parent,
    turn,
    tools,
    within,
    readOnly: isReadOnly(tools),
    lane: {},
    picked: undefined,
    prompt: () => ({
      instructions: [
        instructionsFor(turn.session, turn.rules(), tools),
        agent?.instructions,
        AS_SUBAGENT,
        standing,
      ]
        .filter(Boolean)
        .join('\n\n'),
      memory: '',
    }),
    delegate: (task, id) => runSubagent(run, standing, task, id),
  }
  turn.emit({ type: 'message.sent', message: { id: callId, text: maskSecrets(prompt) }, checkpointId: '' })
  try {
    return shorten(await loop(run), parent.context.settings.get('coppice.limits.toolResultBytes'))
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
