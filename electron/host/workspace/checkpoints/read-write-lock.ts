/** Lets any number of users in together, or one alone. */
export class Gate {
  readonly #inside = new Set<Promise<unknown>>()
  #closed?: Promise<unknown>

  async together<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.#closed) await this.#closed
    const running = work()
    this.#inside.add(running)
    return running.finally(() => this.#inside.delete(running))
  }

  /** Others may still come in while this waits, so that one who holds a place and needs a second never blocks. */
  async alone(work: () => Promise<void>): Promise<void> {
    while (this.#closed || this.#inside.size > 0) await Promise.allSettled([this.#closed, ...this.#inside])
    const running = work().finally(() => {
      this.#closed = undefined
    })
    this.#closed = running.catch(() => {})
    return running
  }
}
