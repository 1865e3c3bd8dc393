import { existsSync, lstatSync, type Stats, writeFileSync } from 'node:fs'
import { runProgram } from '../../workspace/dependencies/copy.ts'

/** Git compares times in whole seconds, so it cannot tell of a link that is made this soon after a file's last change. */
const BLIND_MS = 1100

/** A write through one name of a file shows in no event of another's, so a worktree that has had two is always scanned. */
export class HardLinks {
  readonly #marker: string
  readonly #root: string
  readonly #openedAt = Date.now()
  #recent: { file: Buffer; changedAt: number }[] = []

  #wasBlind = false

  constructor(marker: string, root: string) {
    this.#root = root
    this.#marker = marker
  }

  get arePossible(): boolean {
    return existsSync(this.#marker)
  }

  get isJustOpened(): boolean {
    return Date.now() - this.#openedAt < BLIND_MS
  }

  /** For each file that a scan finds changed. */
  note(file: Buffer, { nlink, ctimeMs }: Stats): void {
    if (nlink > 1) this.#mark()
    else if (Date.now() - ctimeMs < BLIND_MS) this.#recent.push({ file, changedAt: ctimeMs })
  }

  /** For each scan. */
  async recheck(): Promise<void> {
    if (this.arePossible) this.#recent = []
    const now = Date.now()
    for (const { file } of this.#recent) {
      try {
        const stats = lstatSync(file)
        if (stats.isFile() && stats.nlink > 1) this.#mark()
      } catch {
        // It has gone.
      }
    }
    this.#recent = this.#recent.filter(({ changedAt }) => now - changedAt < BLIND_MS)
    if (!this.#wasBlind) return
    this.#wasBlind = this.isJustOpened
    const linked = ['-name', '.git', '-prune', '-o', '-type', 'f', '-links', '+1', '-print', '-quit']
    if (await runProgram('find', [this.#root, ...linked]).catch(() => 'unknown')) this.#mark()
  }

  /** For a program of the agent's. Just after a checkout, git is blind to a link to any file. */
  beforeProgram(): void {
    this.#wasBlind ||= this.isJustOpened
  }

  #mark(): void {
    writeFileSync(this.#marker, '')
  }
}
