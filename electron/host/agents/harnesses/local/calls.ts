import type { ToolKind, ToolResult } from '#shared/events.ts'
import { passGate, type ToolCall } from './gate.ts'
import { withDistinctIds } from './history.ts'
import { understood } from './loose-calls.ts'
import type { Caller } from './run.ts'

const TOGETHER: ToolKind[] = ['read', 'list', 'search', 'fetch', 'web', 'subagent']
const MOST_AT_ONCE = 8

export type Outcome = { call: ToolCall; result: ToolResult }

/** Neighbours that only read, and subagents, run at once. Any other call runs alone, in its place. */
export async function runCalls(calls: ToolCall[], by: Caller): Promise<Outcome[]> {
  const mayOverlap = (call?: ToolCall) =>
    by.tools.some(({ name, kind }) => name === call?.name && TOGETHER.includes(kind))
  const batches: ToolCall[][] = []
  for (const call of withDistinctIds(calls).map((one) => understood(one, by.tools))) {
    const batch = batches.at(-1)
    if (batch && batch.length < MOST_AT_ONCE && mayOverlap(batch[0]) && mayOverlap(call)) batch.push(call)
    else batches.push([call])
  }
  const outcomes: Outcome[] = []
  for (const batch of batches) {
    if (by.shared.ending) throw by.shared.ending
    const running = batch.map(async (call) => ({
      call,
      result: await passGate(call, { ...by, together: batch.length }),
    }))
    // None may outlive the turn, even if another has failed.
    await Promise.allSettled(running)
    by.turn.signal.throwIfAborted()
    outcomes.push(...(await Promise.all(running)))
  }
  return outcomes
}
