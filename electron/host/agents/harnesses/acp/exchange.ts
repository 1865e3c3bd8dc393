// One turn's prompts: the user's message, and whatever Coppice has to add before the turn is really over.
import { setTimeout as sleep } from 'node:timers/promises'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import { CoppiceError } from '#shared/problem.ts'
import { count } from '#shared/words.ts'
import { Autopilot } from '../autopilot.ts'
import { Postponement, type Turn } from '../harness.ts'
import type { Agent } from './agent.ts'
import { explainError } from './errors.ts'
import { COMPLETE, promptFor } from './prompt.ts'
import type { Reception } from './reception.ts'
import { limitEnd } from './usage-limit.ts'

const MOST_REFUSED_PROMPTS = 20
const QUIET_MS = 3000
const LOOK_MS = 200
const DECLARED = /task complete[.!*_\s]*$/i

const AFTER_BLOCKS =
  'To your commands these looked missing or down. The user can allow them. If that changes your result, correct it and say what you lack. Otherwise repeat your conclusion in one line.'

const CUT_SHORT: Partial<Record<acp.StopReason, string>> = {
  max_tokens: "stopped at its model's length limit. Retry to let it go on.",
  max_turn_requests: 'stopped at its own limit on steps. Retry to let it go on.',
  refusal: 'refused to go on. Reword the message, or hand the session to another target.',
}

/** The protocol marks no end to work that nobody prompted, so it is over once the agent has gone quiet. */
export async function listen(turn: Turn, agent: Agent, reception: Reception): Promise<void> {
  const isBusy = () =>
    performance.now() - reception.heardAt < QUIET_MS ||
    reception.calls.open.length + turn.latest().chat.approvals.length > 0
  while (agent.connection.alive && isBusy()) await sleep(LOOK_MS, undefined, { signal: turn.signal })
  reception.speech.close()
}

export async function exchange(turn: Turn, agent: Agent, reception: Reception): Promise<void> {
  const first = await promptFor(turn, agent)
  const { upTo, before } = first
  reception.onWork = () => {
    reception.onWork = undefined
    turn.emit({ type: 'agent.told', upTo })
  }
  if (before) await send(turn, agent, reception, [{ type: 'text', text: before }])
  const autopilot = new Autopilot(turn, `end your answer with the line "${COMPLETE}"`)
  let { blocks } = first
  let knowsOfBlocks = false
  for (let refused = 0; ; ) {
    const stopReason = await send(turn, agent, reception, blocks)
    const refusals = reception.permits.refusals.splice(0)
    const stopped = stopReason === 'cancelled' || agent.target.recipe?.stopsWhenDenied
    const isRefused = refusals.some(({ explained }) => explained || stopped)
    // The protocol cannot add to a command's result, so the agent hears before its answer counts.
    const blocked = isRefused || knowsOfBlocks ? [] : reception.takeBlocked()
    let text: string | undefined
    if (isRefused) {
      if (++refused > MOST_REFUSED_PROMPTS)
        return turn.emit({
          type: 'turn.steered',
          text: `The turn was ended after ${count(refused, 'refusal')}`,
        })
      text = `[Coppice refused these calls.\n${refusals.map((refusal) => refusal.text).join('\n')}\nGo on with the task without them, or say what you lack.]`
    } else if (blocked[0]) {
      knowsOfBlocks = true
      turn.emit({ type: 'turn.steered', text: `Told ${agent.target.name} what the sandbox blocked` })
      text = `[${blocked.join('\n')}\n${AFTER_BLOCKS}]`
    } else {
      autopilot.complete = DECLARED.test(reception.speech.answer.slice(-100))
      text = autopilot.reminder()
      if (!text) return
    }
    blocks = [{ type: 'text', text }]
  }
}

async function send(turn: Turn, agent: Agent, reception: Reception, blocks: acp.ContentBlock[]) {
  const { name } = agent.target
  turn.signal.throwIfAborted()
  reception.reportedError = undefined
  reception.isFaulted = false
  try {
    const { stopReason, usage } = await agent.prompt(blocks).finally(() => reception.speech.close())
    turn.signal.throwIfAborted()
    if (usage) turn.emit({ type: 'agent.metered', usage })
    if (reception.reportedError) throw explainError(agent.target, { message: reception.reportedError })
    if (reception.isFaulted)
      throw explainError(agent.target, { message: reception.speech.answer.trim() || 'It gave no reason.' })
    reception.onWork?.()
    for (const call of reception.calls.open) reception.calls.finish(call)
    if (CUT_SHORT[stopReason]) throw new CoppiceError('agent-stopped', `${name} ${CUT_SHORT[stopReason]}`)
    return stopReason
  } catch (error) {
    const failed = error instanceof CoppiceError && error.code === 'agent-failed' && !turn.signal.aborted
    const until = failed ? limitEnd(error.message) : undefined
    if (!until) throw error
    const exact = reception.limitEnd && reception.limitEnd > Date.now() ? reception.limitEnd : undefined
    throw new Postponement(exact ?? until, `${name} has reached its usage limit.`)
  }
}
