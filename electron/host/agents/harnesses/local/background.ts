// What the system prompt holds besides Coppice's own words. It is read once for a turn, so that the prompt stays the same between steps.
import { describeInsight, insightsInUse } from '../../../extensions/memory/insights.ts'
import type { Outlook } from '../harness.ts'
import { type Background, userMemory } from '../user-memory.ts'
import type { LocalContext } from './run.ts'

export async function remembered(
  { memory, insights }: LocalContext,
  turn: Outlook,
  canOpen: boolean,
): Promise<Background> {
  const { text, references } = userMemory(memory, turn, canOpen)
  const blocks = text ? [text] : []
  const facts = await insightsInUse(insights, turn.session.workspace.repositoryId, turn.rules())
  if (facts.length > 0)
    blocks.push(
      'Earlier sessions recorded these insights, and the lines that they cite are unchanged.',
      ...facts.map((fact) => `- ${describeInsight(fact)}`),
    )
  references.push(...facts.map((fact) => ({ label: `Insight: ${fact.fact}`, text: describeInsight(fact) })))
  return { text: blocks.join('\n'), references }
}
