import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs'
import type { CheckpointChange, Files } from '#shared/checkpoint.ts'

export interface Step {
  /** For a step that moves the branch and has merged the accepted tree itself. */
  acceptedTree?: string
  /** For a step that moves the branch onto another base, which need not descend from the old one. */
  base?: Pick<Files, 'baseCommit' | 'baseTree'>
  by: CheckpointChange['by']
  label: string
  /** Whether it has written only in ways that a watcher sees. */
  isTraceable?(): Promise<boolean>
}

/**
 * Knows who may have changed a worktree since it was last recorded. A change during a step is that step's.
 * Any other is the user's, unless one of the session's processes was alive and could have made it.
 */
export class Writers {
  /** Each says whether a place where the session's commands run still has a process. */
  readonly probes = new Set<() => Promise<boolean>>()
  /** A file, so that a host that is killed mid-step does not take the step's changes for the user's. */
  readonly #marker: string
  readonly #steps = new Set<Step>()

  /** By the file system's clock, which is coarser than the process's. */
  stepBeganAt = 0

  constructor(marker: string) {
    this.#marker = marker
  }

  get step(): Step | undefined {
    return [...this.#steps].at(-1)
  }

  /** Whether one of the session's processes may have written since the last record. */
  get isUnattended(): boolean {
    return existsSync(this.#marker)
  }

  get suspect(): Step['by'] {
    return this.step?.by ?? (this.isUnattended ? 'unknown' : 'user')
  }

  /** The file system's time. Only during a step, because it sets the marker. */
  clock(): number {
    writeFileSync(this.#marker, '')
    return statSync(this.#marker).ctimeMs
  }

  /** Returns the way to end the step. Steps nest: the user may reject a hunk while a command runs. */
  begin(step: Step): () => void {
    const now = this.clock()
    if (!this.step) this.stepBeganAt = now
    this.#steps.add(step)
    return () => this.#steps.delete(step)
  }

  /** Whether the session has no process left that could write. */
  async areQuiet(): Promise<boolean> {
    if (!this.isUnattended) return true
    return !(await Promise.all([...this.probes].map((probe) => probe()))).includes(true)
  }

  /** Call once what was written before `areQuiet` said yes has been recorded. */
  trustAgain(): void {
    if (!this.step) rmSync(this.#marker, { force: true })
  }
}
