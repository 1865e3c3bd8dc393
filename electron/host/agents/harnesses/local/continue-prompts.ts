import { shorten } from '#shared/words.ts'
import { askToGoOn } from '../go-on.ts'
import type { Outcome } from './calls.ts'
import type { Caller } from './run.ts'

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
