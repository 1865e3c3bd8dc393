/** A counting lock whose size can change and whose waiters can give up. First come, first served. */
export class Slots {
  readonly #size: () => number
  readonly #waiting = new Set<() => void>()
  #taken = 0

  constructor(size: () => number) {
    this.#size = size
  }

  get full(): boolean {
    return this.#taken >= this.#size()
  }

  async use<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    signal.throwIfAborted()
    await new Promise<void>((resolve, reject) => {
      const admit = () => {
        signal.removeEventListener('abort', giveUp)
        resolve()
      }
      const giveUp = () => {
        this.#waiting.delete(admit)
        reject(signal.reason)
      }
      signal.addEventListener('abort', giveUp, { once: true })
      this.#waiting.add(admit)
      this.admitWaiting()
    })
    try {
      return await work()
    } finally {
      this.#taken--
      this.admitWaiting()
    }
  }

  /** Call when the size has grown. */
  admitWaiting(): void {
    for (const admit of this.#waiting) {
      if (this.full) return
      this.#taken++
      this.#waiting.delete(admit)
      admit()
    }
  }
}
