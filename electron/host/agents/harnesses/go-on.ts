import type { ApprovalRequest } from '#shared/events.ts'
import type { Turn } from './harness.ts'

/** The user, or a hook, chose not to let the turn go on. */
export class TurnHalted extends Error {}

type Continue = Omit<Extract<ApprovalRequest, { kind: 'continue' }>, 'kind'>

/** Whether the user said to go on, as against the question having become needless. */
export async function askToGoOn(
  turn: Turn,
  request: Continue,
  reason: string,
  isNeeded?: () => boolean,
): Promise<boolean> {
  const { outcome, feedback } = await turn.ask({ kind: 'continue', ...request }, reason, isNeeded)
  turn.signal.throwIfAborted()
  if (feedback)
    turn.emit({
      type: 'agent.noted',
      note: { key: 'paused', text: `The work was paused, and the user said: ${feedback}` },
    })
  if (outcome === 'denied') throw new TurnHalted('The user chose to stop here.')
  return outcome === 'allowed'
}
