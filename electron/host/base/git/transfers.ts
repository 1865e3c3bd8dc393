import { EventEmitter } from 'node:events'
import type { Transfer } from '#shared/contract/host.ts'

/** The clones, fetches and pushes that are under way. */
class Transfers extends EventEmitter<{ changed: [] }> {
  readonly #open = new Map<symbol, Transfer>()

  list(): Transfer[] {
    return [...this.#open.values()]
  }

  begin(label: string) {
    const key = Symbol()
    const show = (transfer?: Transfer) => {
      if (transfer) this.#open.set(key, transfer)
      else this.#open.delete(key)
      this.emit('changed')
    }
    show({ label })
    return {
      report: ({ stage, progress }: { stage: string; progress: number }) => {
        if (this.#open.has(key))
          show({ label, stage: stage.replace('remote:', 'preparing'), percent: progress })
      },
      [Symbol.dispose]: () => show(),
    }
  }
}

export const transfers = new Transfers().setMaxListeners(0)
