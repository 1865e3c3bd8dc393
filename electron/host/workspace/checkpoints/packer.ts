import pLimit from 'p-limit'
import type { SessionLog } from '../../base/store/session-log.ts'
import { CHECKPOINTS_MISSING } from './lost.ts'
import { onCheckpoint } from './on-checkpoint.ts'
import { packIfWorthwhile } from './packs.ts'
import type { Workspaces } from './workspaces.ts'

/** From a repository's first new checkpoint to the look at its store. */
const LOOK_AFTER_MS = 15_000

/** Packs the checkpoint stores in the background, one at a time. */
export class Packer {
  readonly #log: SessionLog
  readonly #workspaces: Workspaces
  readonly #due = new Set<string>()
  readonly #inTurn = pLimit(1)
  readonly #closing = new AbortController()

  constructor(log: SessionLog, workspaces: Workspaces) {
    this.#log = log
    this.#workspaces = workspaces
  }

  start(): void {
    onCheckpoint(this.#log, ({ workspace: { repositoryId } }) => {
      if (this.#due.has(repositoryId)) return
      // A failure loses nothing, and the next checkpoint brings another try.
      const pack = () => this.#inTurn(() => this.#pack(repositoryId)).catch(() => {})
      this.#due.add(repositoryId)
      setTimeout(pack, LOOK_AFTER_MS).unref()
    })
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await this.#inTurn(() => {})
  }

  async #pack(repositoryId: string): Promise<void> {
    const { signal } = this.#closing
    this.#due.delete(repositoryId)
    signal.throwIfAborted()
    const session = this.#log
      .list()
      .find(({ workspace }) => workspace.repositoryId === repositoryId && workspace.files)
    if (!session || this.#workspaces.check(session)?.code === CHECKPOINTS_MISSING) return
    const { store } = await this.#workspaces.trees(session.id)
    await this.#workspaces.storeLockOf(repositoryId).read(() => packIfWorthwhile(store, signal))
  }
}
