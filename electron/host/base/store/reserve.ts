import { randomBytes } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { isDiskFull } from '#shared/disk-full.ts'

const RESERVE_BYTES = 4 * 1024 * 1024

/** Disk space that is held back, so that a full disk still has room to record how each turn ended. */
export class Reserve extends EventEmitter<{ spent: [] }> {
  readonly #file: string

  constructor(file: string) {
    super()
    this.#file = file
  }

  /** Throws if there is no room for it. */
  hold(): void {
    if (existsSync(this.#file)) return
    const draft = `${this.#file}.draft`
    try {
      // Random, because some file systems store zeros in no space.
      writeFileSync(draft, randomBytes(RESERVE_BYTES))
      renameSync(draft, this.#file)
    } finally {
      rmSync(draft, { force: true })
    }
  }

  spend(): void {
    rmSync(this.#file, { force: true })
    queueMicrotask(() => this.emit('spent'))
  }

  /** Does `write`, on the reserve if that is what it takes. */
  ensure(write: () => void): void {
    try {
      write()
    } catch (error) {
      if (!isDiskFull(error)) throw error
      this.spend()
      write()
    }
  }
}
