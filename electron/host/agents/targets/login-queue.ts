// Codex and opencode take no lock to renew a login. Two that start on an expired one would send the same refresh
// token: the second is refused, and a server may take that for theft and end the login.
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { inStore } from './login-store.ts'
import type { Login } from './recipe.ts'

/** A login that has just worked is taken to work for this long. */
const TRUSTED_MS = 60_000
/** So that a session that is stuck, or whose model is slow, does not hold up the others. */
const LONGEST_HOLD_MS = 30_000
const RENEWAL_WAIT_MS = 5000
/** Claude touches its lock every five seconds, so an older one was left by a process that has gone. */
const LIVE_LOCK_MS = 10_000
const LONGEST_RENEWAL_MS = 30_000
const LOOK_MS = 100

/** The right to use a login. Disposing of it lets the next in the queue go. */
export interface LoginUse extends Disposable {
  /** The agent has had an answer, so any renewal is over. */
  worked(): void
  /** After a refusal: whether the login has been replaced since this use began, or is within a moment. */
  wasRenewed(): Promise<boolean>
}

const UNQUEUED: LoginUse = { worked() {}, wasRenewed: async () => false, [Symbol.dispose]() {} }

/** Lets one user of a store go first, and the rest once the login has worked for it. */
export class LoginQueue {
  readonly #files: string[]
  readonly #lock?: string
  readonly #oneAtATime = pLimit(1)
  #workedAt = 0

  constructor(store: string, login?: Login) {
    this.#files = login?.renewal === 'unlocked' ? login.files.map((file) => inStore(store, file)) : []
    this.#lock = typeof login?.renewal === 'object' ? join(store, login.renewal.lock) : undefined
  }

  async enter(signal?: AbortSignal): Promise<LoginUse> {
    // With no login, as with an API key, there is nothing to renew.
    if (!this.#version()) return UNQUEUED
    signal?.throwIfAborted()
    const [admitted, left] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    const giveUp = () => {
      admitted.reject(signal?.reason)
      left.resolve()
    }
    signal?.addEventListener('abort', giveUp)
    void this.#oneAtATime(async () => {
      admitted.resolve()
      if (Date.now() - this.#workedAt > TRUSTED_MS)
        await Promise.race([left.promise, sleep(LONGEST_HOLD_MS, undefined, { ref: false })])
    })
    await admitted.promise.finally(() => signal?.removeEventListener('abort', giveUp))
    const version = this.#version()
    return {
      worked: () => {
        this.#workedAt = Date.now()
        left.resolve()
      },
      wasRenewed: async () => {
        this.#workedAt = 0
        await waitWhile(() => this.#version() === version, RENEWAL_WAIT_MS, signal)
        return this.#version() !== version
      },
      [Symbol.dispose]: left.resolve,
    }
  }

  /** Call it before ending or freezing an agent. One that has spent a refresh token must live to save the next. */
  async renewalEnded(): Promise<void> {
    const lock = this.#lock
    if (lock) await waitWhile(() => Date.now() - (changedAt(lock) ?? 0) < LIVE_LOCK_MS, LONGEST_RENEWAL_MS)
  }

  #version(): string {
    return this.#files.flatMap((file) => changedAt(file) ?? []).join()
  }
}

const changedAt = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs

async function waitWhile(holds: () => boolean, longestMs: number, signal?: AbortSignal): Promise<void> {
  for (let waited = 0; waited < longestMs && holds(); waited += LOOK_MS)
    await sleep(LOOK_MS, undefined, { signal })
}
