/** Lets in any number of readers, or one writer. */
export class ReadWriteLock {
  readonly #inside = new Set<Promise<unknown>>()
  #closed?: Promise<unknown>

  async read<Result>(work: () => Promise<Result>): Promise<Result> {
    while (this.#closed) await this.#closed
    const running = work()
    this.#inside.add(running)
    return running.finally(() => this.#inside.delete(running))
  }

  /** Others may still come in while this waits, so that one who holds a place and needs a second never blocks. */
  async write(work: () => Promise<void>): Promise<void> {
    while (this.#closed || this.#inside.size > 0) await Promise.allSettled([this.#closed, ...this.#inside])
    const running = work().finally(() => {
      this.#closed = undefined
    })
    this.#closed = running.catch(() => {})
    return running
  }
}
