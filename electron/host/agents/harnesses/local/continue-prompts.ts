import type { ApprovalRequest } from '#shared/events.ts'
import { shorten } from '#shared/words.ts'
import type { Turn } from '../harness.ts'
import type { Outcome } from './calls.ts'
import { type Caller, TurnHalted } from './run.ts'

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

/** Has the user say whether to go on, after many steps or a failure that keeps repeating. */
export class ContinuePrompts {
  readonly #by: Caller
  readonly #failures = new Map<string, number>()
  #steps = 0

  constructor(by: Caller) {
    this.#by = by
  }

  async afterStep(outcomes: Outcome[]): Promise<void> {
    const { turn, context } = this.#by
    const steps = ++this.#steps
    const most = context.settings.get('coppice.limits.repeatedFailures')
    const repeated = outcomes.filter((outcome) => this.#count(outcome) >= most).at(0)
    if (repeated) {
      this.#failures.clear()
      const cause = `${repeated.call.name} has failed ${most} times with the same arguments: ${shorten(JSON.stringify(repeated.call.input), 200)}`
      await askToGoOn(
        turn,
        { steps, cause },
        'The agent may be stuck. The limit is coppice.limits.repeatedFailures.',
      )
    }
    if (steps % context.settings.get('coppice.limits.stepsPerTurn') === 0)
      await askToGoOn(turn, { steps }, 'This turn has reached the limit in coppice.limits.stepsPerTurn.')
  }

  /** Running a failing test again after an edit is no repetition. */
  #count({ call, result }: Outcome): number {
    if (result.ok && (result.edit || result.command)) this.#failures.clear()
    const key = JSON.stringify([call.name, call.input])
    const times = result.ok ? 0 : (this.#failures.get(key) ?? 0) + 1
    this.#failures.set(key, times)
    return times
  }
}
