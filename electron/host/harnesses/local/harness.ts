import type { Session } from '#shared/session.ts'
import { findAgent } from '../../customizations/agents.ts'
import { memoryTool } from '../../tools/memory.ts'
import type { Harness, Turn } from '../harness.ts'
import { remembered, repositoryInstructions } from './background.ts'
import { compact } from './compaction.ts'
import { instructionsFor } from './instructions.ts'
import { loop } from './loop.ts'
import { contextSize, draftFor } from './request.ts'
import { modelFor } from './retries.ts'
import { Halt, type LocalContext, type Run } from './run.ts'
import { SharedWork } from './shared-work.ts'
import { isLight } from './step.ts'
import { runSubagent } from './subagent.ts'
import { isReadOnly, toolsOf } from './toolbox.ts'

export function createLocalHarness(context: LocalContext): Harness {
  return {
    async runTurn(turn) {
      const last = turn.events().findLast((event) => event.type === 'message.sent')?.message
      const shared = new SharedWork(turn)
      let agent = turn.latest().agent
      let run = await openRun(context, turn, shared, !last?.command)
      // Only another agent needs another prompt.
      const reopen = async () => {
        if (agent !== turn.latest().agent) run = await openRun(context, turn, shared, true)
        agent = turn.latest().agent
        run.choice = choiceOf(turn.latest())
        return run
      }
      try {
        if (last?.command) await compactNow(run, last.text.replace(/^\S+/, '').trim())
        else await loop(run, reopen)
      } catch (error) {
        if (!(error instanceof Halt)) throw error
      }
    },
  }
}

const choiceOf = ({ model, agentModel = model, effort }: Session) => ({ model: agentModel, effort })

async function openRun(
  context: LocalContext,
  turn: Turn,
  shared: SharedWork,
  answers: boolean,
): Promise<Run> {
  const agent = findAgent(turn.latest().agent)
  const tools = toolsOf(agent, turn.rules())
  const [standing, memory] = await Promise.all([
    repositoryInstructions(turn),
    remembered(context, turn, tools.includes(memoryTool)),
  ])
  const references = [...standing.references, ...memory.references]
  if (answers && references.length > 0) turn.emit({ type: 'context.attached', references })
  const run: Run = {
    context,
    turn,
    shared,
    tools,
    readOnly: isReadOnly(tools),
    within: [],
    choice: choiceOf(turn.latest()),
    lane: {},
    scale: 1,
    overflowedAt: new Map(),
    prompt: () => ({
      instructions: [instructionsFor(turn.session, turn.rules(), tools), agent.instructions, standing.text]
        .filter(Boolean)
        .join('\n\n'),
      memory: memory.text,
    }),
    delegate: (task, callId) => runSubagent(run, standing.text, task, callId),
  }
  return run
}

async function compactNow(run: Run, focus: string): Promise<void> {
  const { tokens } = draftFor(run, '')
  const { model } = await modelFor(run, { light: isLight(run), tokens })
  const size = (await contextSize(run, model, tokens)) ?? 2 * tokens
  if (!(await compact(run, model, size, { forced: true, whole: true, focus })))
    run.turn.emit({ type: 'turn.steered', text: 'There is nothing to summarize' })
}
