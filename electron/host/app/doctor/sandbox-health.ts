import { EventEmitter } from 'node:events'
import type { Problem } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { probeSandbox } from '../../runtime/execution/sandbox-probe.ts'

/** Whether a sandbox can be had here, so that a window can say so before a session finds out. */
export class SandboxHealth extends EventEmitter<{ changed: [] }> {
  problem?: Problem
  readonly #probe: () => Promise<Problem | undefined>
  #latest?: Promise<Problem | undefined>

  constructor(dataFolder: string, settings: Settings) {
    super()
    this.setMaxListeners(0)
    this.#probe = () => probeSandbox(dataFolder, settings)
  }

  check(): Promise<Problem | undefined> {
    this.#latest = this.#probe().then((problem) => {
      this.problem = problem
      this.emit('changed')
      return problem
    })
    return this.#latest
  }

  checkOnce(): void {
    if (!this.#latest) void this.check()
  }
}
