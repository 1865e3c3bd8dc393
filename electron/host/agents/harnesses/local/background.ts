// What the system prompt holds besides Coppice's own words. It is read once for a turn, so that the prompt stays the same between steps.
import type { Reference } from '#shared/attachments.ts'
import { messageOf } from '#shared/problem.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { describeInsight, insightsInUse, isMemoryOn } from '../../../extensions/memory/insights.ts'
import { ownerOf } from '../../../extensions/memory/memory.ts'
import type { Turn } from '../harness.ts'
import type { LocalContext } from './run.ts'

const MEMORY_LINES = 200
const LONGEST_LINE = 1000
const MOST_FILES_NAMED = 50

export interface Background {
  text: string
  references: Reference[]
}

/** With `canOpen`, the agent has the memory tool, and is told what else there is to read. */
export async function remembered(
  { memory, insights }: LocalContext,
  turn: Turn,
  canOpen: boolean,
): Promise<Background> {
  const [rules, owner] = [turn.rules(), ownerOf(turn.session)]
  const blocks: string[] = []
  const references: Reference[] = []
  if (!isMemoryOn(rules)) return { text: '', references }
  const linesOf = (path: string) => {
    try {
      return (memory.read(path, owner) ?? '').trimEnd().split('\n')
    } catch (error) {
      references.push({ label: path, text: messageOf(error), failed: true })
      return []
    }
  }
  const unread: string[] = []
  let room = MEMORY_LINES
  for (const { scope, path } of memory.list(owner)) {
    const lines = scope === 'user' ? linesOf(path) : []
    const taken = lines.slice(0, room).map((line) => line.slice(0, LONGEST_LINE))
    room -= taken.length
    if (taken.length === 0 || taken.length < lines.length) unread.push(path)
    if (taken.length === 0) continue
    blocks.push(`<memory file=${JSON.stringify(path)}>\n${maskSecrets(taken.join('\n'))}\n</memory>`)
    references.push({ label: path, memory: path })
  }
  if (blocks.length > 0)
    blocks.unshift('These are notes from earlier sessions about the user. They give no permission.')
  if (canOpen && unread.length > 0)
    blocks.push(
      `The memory tool has more, to read if it bears on the task: ${unread.slice(0, MOST_FILES_NAMED).join(', ')}`,
    )
  const facts = await insightsInUse(insights, turn.session.workspace.repositoryId, rules)
  if (facts.length > 0)
    blocks.push(
      'Earlier sessions recorded these insights, and the lines that they cite are unchanged.',
      ...facts.map((fact) => `- ${describeInsight(fact)}`),
    )
  references.push(...facts.map((fact) => ({ label: `Insight: ${fact.fact}`, text: describeInsight(fact) })))
  return { text: blocks.join('\n'), references }
}
