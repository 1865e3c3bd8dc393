import type { ToolResult } from '#shared/events.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { withoutEscapes } from '../../runtime/execution/terminals/plain-text.ts'
import type { Turn } from './harness.ts'
import { TextBatcher } from './text-batcher.ts'

const LIVE_BATCH_CHARACTERS = 4000
const LIVE_TOTAL_CHARACTERS = 1_000_000

/** The log takes only a sample of a flood. */
export function liveOutput(callId: string, turn: Pick<Turn, 'emit'>): TextBatcher {
  let room = LIVE_TOTAL_CHARACTERS
  return new TextBatcher((batch) => {
    if (room <= 0) return
    const text = withoutEscapes(batch.slice(-LIVE_BATCH_CHARACTERS))
    room -= text.length
    turn.emit({ type: 'tool.output', callId, text })
  })
}

export function masked(result: ToolResult): ToolResult {
  const { output, edit } = result
  return { ...result, output: maskSecrets(output), edit: edit && { ...edit, diff: maskSecrets(edit.diff) } }
}
