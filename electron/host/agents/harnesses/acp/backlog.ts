import type * as acp from '@agentclientprotocol/sdk/unstable'
import type { Services, UpdateSink } from './client.ts'

const WORK = ['agent_message_chunk', 'agent_thought_chunk', 'tool_call']
const MOST_UPDATES = 10_000

/** An agent may go on by itself between turns, as when a background command ends. This holds that for a new turn. */
export class Backlog implements UpdateSink {
  /** Whether it has begun to work, and no turn has taken that up. */
  pending = false
  readonly #updates: acp.SessionUpdate[] = []
  readonly #services = Promise.withResolvers<Services>()
  readonly #wake: () => void

  constructor(wake: () => void) {
    this.#wake = wake
  }

  update(update: acp.SessionUpdate): void {
    if (WORK.includes(update.sessionUpdate)) this.#begin()
    if (this.pending && this.#updates.length < MOST_UPDATES) this.#updates.push(update)
  }

  get services(): Promise<Services> {
    this.#begin()
    return this.#services.promise
  }

  handTo(sink: UpdateSink & { services: Services }): void {
    this.pending = false
    for (const update of this.#updates.splice(0)) sink.update(update)
    this.#services.resolve(sink.services)
  }

  #begin(): void {
    if (this.pending) return
    this.pending = true
    this.#wake()
  }
}
