import { count } from '#shared/words.ts'
import type { Turn } from './harness.ts'

/** Keeps an agent going until it declares the task complete. */
export class Autopilot {
  complete = false
  readonly #turn: Turn
  readonly #howToDeclare: string
  #reminders = 0

  constructor(turn: Turn, howToDeclare: string) {
    this.#turn = turn
    this.#howToDeclare = howToDeclare
  }

  /** Asked when the agent has answered. What it is to be told, if it is to go on. */
  reminder(): string | undefined {
    const { level, settings } = this.#turn.rules()
    if (level !== 'autopilot' || this.complete) return undefined
    const most = settings.get('coppice.limits.autopilotReminders')
    if (this.#reminders++ >= most) {
      this.#turn.emit({
        type: 'turn.steered',
        text: `Autopilot stopped after ${count(most, 'reminder')}. The task was not declared complete`,
        gaveUp: true,
      })
      return undefined
    }
    const prompt = `[Autopilot: you have not declared the task complete. If you asked something, decide it yourself. Go on with the task, or if nothing is left, ${this.#howToDeclare}.]`
    this.#turn.emit({ type: 'turn.steered', text: 'Autopilot told the agent to go on', prompt })
    return prompt
  }
}
