import pLimit from 'p-limit'
import type { FinishedCommand } from '../../../workspace/checkpoints/doubt.ts'
import type { Turn } from '../harness.ts'

/** What an agent and its subagents, which work at once in one worktree, have to agree on. */
export class SharedWork {
  /** The question about a spending cap that they all wait on. */
  capQuestion?: Promise<void>
  /** What is ending the turn, once one of them has met it. The others stop at their next step. */
  ending?: unknown
  /** How many events each of the hooks' transcripts holds. */
  readonly transcribed = new Map<string, number>()
  /** An edit reads a file and writes it back, so no two may overlap. */
  readonly writeAlone = pLimit(1)
  readonly #turn: Turn
  readonly #claimed = new Set<string>()
  #inStep = 0
  #tests: (() => Promise<boolean>)[] = []
  #begun = Promise.resolve()

  constructor(turn: Turn) {
    this.#turn = turn
  }

  get idle(): boolean {
    return this.#inStep === 0
  }

  get stepsOpen(): number {
    return this.#inStep
  }

  /** True only the first time that it is asked of `key`. */
  isFirst(key: string): boolean {
    return this.#claimed.size < this.#claimed.add(key).size
  }

  /** Calls that overlap share one step, which is checkpointed as each leaves it. Leaving twice does nothing. */
  async enterStep(
    label: string,
    isTraceable = async () => false,
  ): Promise<(command?: FinishedCommand) => Promise<void>> {
    if (this.#inStep++ === 0) {
      const tests = [isTraceable]
      this.#tests = tests
      this.#begun = this.#turn.beginStep(label, async () =>
        (await Promise.all(tests.map((test) => test()))).every(Boolean),
      )
    } else this.#tests.push(isTraceable)
    await this.#begun.catch((error) => {
      this.#inStep--
      throw error
    })
    let left = false
    return async (command) => {
      if (left) return
      left = true
      if (--this.#inStep > 0) return this.#turn.cutStep(label, command)
      await this.#turn.endStep(command, label)
    }
  }
}
