import { replyText } from '#shared/chat.ts'
import { CoppiceError } from '#shared/problem.ts'
import { taskComplete } from '../../tools/task-complete.ts'
import { Autopilot } from '../autopilot.ts'
import { runCalls } from './calls.ts'
import { ContinuePrompts } from './continue-prompts.ts'
import { refreshTools } from './equip.ts'
import type { Run } from './run.ts'
import { StopGuard } from './screening.ts'
import { takeStep } from './step.ts'
import { UNCLEAR_CALL } from './text-calls.ts'

/** Steps until the agent answers, and resolves to that answer. `reopen` gives the run to go on with once the user has steered. */
export async function loop(first: Run, reopen = async () => first): Promise<string> {
  const { turn } = first
  const autopilot = new Autopilot(turn, `call ${taskComplete.name}`)
  const pauses = new ContinuePrompts(first)
  const guard = new StopGuard()
  for (let run = first, wasUnclear = false; ; ) {
    await refreshTools(run)
    const { parts, unclear } = await takeStep(run, autopilot.complete)
    const calls = parts.filter((part) => part.type === 'tool-call')
    const outcomes = await runCalls(calls, run)
    autopilot.complete ||= outcomes.some(({ call, result }) => result.ok && call.name === taskComplete.name)
    const steered = await turn.takeSteering()
    if (steered) {
      autopilot.complete = false
      run = await reopen()
    } else if (unclear) {
      if (wasUnclear)
        throw new CoppiceError(
          'model-call-unclear',
          'The model wrote a tool call as text, which could not be run. Retry, or choose a model that can call tools.',
        )
      turn.emit({
        type: 'turn.steered',
        text: 'The reply has a tool call as text, which was not run',
        prompt: UNCLEAR_CALL,
      })
    } else if (
      calls.length === 0 &&
      !(run.tools.includes(taskComplete) && autopilot.reminder()) &&
      !(await guard.keepsGoing(run))
    )
      return replyText(parts)
    wasUnclear = Boolean(unclear)
    await pauses.afterStep(outcomes)
  }
}
