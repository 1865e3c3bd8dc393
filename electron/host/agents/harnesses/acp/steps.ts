import pLimit from 'p-limit'
import type { ToolSummary } from '#shared/events.ts'
import { toolVerbs } from '#shared/wording.ts'
import { shorten } from '#shared/words.ts'
import type { Place } from '../../../runtime/execution/place.ts'
import type { Turn } from '../harness.ts'

/**
 * Checkpoints an agent that may write at any moment and need not say so. Its whole turn is one step, cut
 * wherever a call begins or ends. What no call names stays in doubt, as after a long command.
 */
export class Steps {
  readonly #turn: Turn
  readonly #place: Place
  readonly #label: string
  #since = performance.now()
  /** Whether the agent tells of its calls. If so, a change between them is always in doubt. */
  #tells = false
  readonly #oneAtATime = pLimit(1)

  constructor(turn: Turn, place: Place, agentName: string) {
    this.#turn = turn
    this.#place = place
    this.#label = `Changes by ${agentName}`
  }

  async open(): Promise<void> {
    await this.#turn.beginStep(this.#label)
    await this.#place.beforeCommand().catch(() => {})
    this.#since = performance.now()
  }

  /** The agent waits for this. `running` names what its other calls may be writing meanwhile. */
  before({ kind }: ToolSummary, running: ToolSummary[]): Promise<unknown> {
    this.#tells = true
    return this.#inTurn(async () => {
      if (running.length === 0) await this.#cut(this.#label, [])
      if (kind === 'command') await this.#place.beforeCommand()
    })
  }

  after(call: ToolSummary, running: ToolSummary[]): void {
    this.#tells = true
    void this.#inTurn(async () => {
      if (call.kind === 'command') await this.#publishCommits()
      await this.#cut(`${toolVerbs[call.kind].done} ${shorten(call.subject, 80)}`, [call, ...running])
    })
  }

  async close(running: ToolSummary[]): Promise<void> {
    await this.#inTurn(async () => {
      await this.#publishCommits()
      await this.#cut(this.#label, running)
    })
  }

  async #publishCommits(): Promise<void> {
    await this.#place.afterCommand().catch(() => {})
  }

  async #cut(label: string, calls: ToolSummary[]): Promise<void> {
    const isBetweenCalls = this.#tells && calls.length === 0
    const durationMs = isBetweenCalls ? Number.POSITIVE_INFINITY : performance.now() - this.#since
    const { edited = [], others = [] } = Object.groupBy(calls, ({ kind }) =>
      ['create', 'edit', 'delete'].includes(kind) ? 'edited' : 'others',
    )
    await this.#turn.cutStep(
      label,
      {
        text: others.map(({ subject }) => subject).join('\n'),
        edited: edited.map(({ subject }) => subject),
        durationMs,
      },
      isBetweenCalls,
    )
    this.#since = performance.now()
  }

  /** A cut that fails loses nothing: the end of the turn records the files again, and reports its own failure. */
  #inTurn(work: () => Promise<void>): Promise<unknown> {
    return this.#oneAtATime(work).catch(() => {})
  }
}
