import { CoppiceError } from '#shared/problem.ts'
import type { AgentOption } from '#shared/target.ts'
import { listed } from '#shared/words.ts'
import { mayStopAsking, type Rules } from '../../../runtime/policy/rules.ts'
import type { Agent } from './agent.ts'

/**
 * At every level the agent is put in a mode that asks, and Coppice answers by the level, so that its rules and
 * its audit list still hold. A mode that does not ask has to be picked, and lasts only while the level allows it.
 */
function modeFor({ value, choices }: AgentOption, picked: string | undefined, rules: Rules): string {
  const usable = choices.filter(({ unasking }) => !unasking)
  const wanted = (mayStopAsking(rules) ? choices : usable).find((choice) => choice.value === picked)
  const current = usable.find((choice) => choice.value === value)
  const working = usable.find(({ name }) => !/plan|architect|read.?only/i.test(name))
  return (wanted ?? current ?? working ?? usable[0])?.value ?? value
}

/** Brings the agent's options into line with the user's picks and the level. */
export async function applyChoices(agent: Agent, picks: Record<string, string>, rules: Rules): Promise<void> {
  const { options, target } = agent
  const model = options.get('model')
  if (model && picks.model) await agent.set('model', requireModel(target.name, model, picks.model))
  // A model may not have the choice that was picked for another, such as an effort.
  for (const { id, choices } of options.list()) {
    const choice = id !== 'mode' && id !== 'model' && choices.find(({ value }) => value === picks[id])
    if (choice) await agent.set(id, choice.value)
  }
  const mode = options.get('mode')
  if (mode)
    await agent.set('mode', target.recipe?.fixedMode?.(agent.containment) ?? modeFor(mode, picks.mode, rules))
  const asks = !mode?.choices.find(({ value }) => value === options.get('mode')?.value)?.unasking
  for (const { id, choices } of asks ? options.grantingAll() : [])
    if (choices.some(({ value }) => value === 'off')) await agent.set(id, 'off')
}

function requireModel(agentName: string, { choices }: AgentOption, wanted: string): string {
  const found = choices.find(
    ({ value, name }) => value === wanted || name.toLowerCase() === wanted.toLowerCase(),
  )
  if (found) return found.value
  const values = choices.map(({ value }) => value)
  throw new CoppiceError(
    'agent-model',
    `${agentName} has no model "${wanted}". Retry with another, in the picker or with --model: ${listed(values, 12)}.`,
  )
}
