import { lstatSync, statSync } from 'node:fs'
import { type BytePath, onDisk } from '../../../base/git/byte-path.ts'
import { platform } from '../../../base/platform/index.ts'
import { watchWithFsEvents } from './fs-events.ts'
import { watchWithInotify } from './inotify.ts'
import { MOST_PATHS, type Watch, type Watched } from './watch.ts'

const IDLE_MS = 5 * 60_000

const WATCHES = { inotify: watchWithInotify, 'fs-events': watchWithFsEvents }

interface Stretch {
  watch: Watch
  ignored: Set<string>
  /** What it depends on, as it was at the start. */
  footing: string
  /** Whether it has seen everything since the last `take`. */
  isWhole: boolean
}

/** Knows which paths of a worktree have changed since it was last asked, or that it does not know. */
export class Journal {
  readonly #watched: Watched
  #stretch?: Stretch
  #idle?: NodeJS.Timeout
  #hasFailed = false

  constructor(watched: Watched) {
    this.#watched = watched
  }

  /** Starts to watch, unless it does or cannot. Ignored folders are left out. */
  async start(head: string, listIgnored: () => Promise<BytePath[]>): Promise<void> {
    clearTimeout(this.#idle)
    this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref()
    if (this.#stretch || this.#hasFailed) return
    try {
      if (!platform.files.hearsEveryWrite(this.#watched.root)) return
      const footing = this.#footing(head)
      const ignored = new Set(await listIgnored())
      const watch = await WATCHES[platform.files.watcherBackend](this.#watched, ignored)
      this.#stretch = { watch, ignored, footing, isWhole: false }
    } catch (error) {
      // A folder that has just gone is no reason not to try again.
      this.#hasFailed = (error as NodeJS.ErrnoException).code !== 'ENOENT'
    }
  }

  stop(): void {
    this.#stretch?.watch.stop()
    this.#stretch = undefined
    this.#hasFailed = false
  }

  /** The files that may have changed. After undefined, the caller must look at them all. */
  async take(head: string): Promise<BytePath[] | undefined> {
    const stretch = this.#stretch
    if (!stretch) return undefined
    const changed = await stretch.watch.take()
    if (
      !changed ||
      stretch !== this.#stretch ||
      stretch.footing !== this.#footing(head) ||
      changed.length > MOST_PATHS ||
      changed.some((path) => this.#reshapes(stretch, path))
    ) {
      this.stop()
      return undefined
    }
    const { isWhole } = stretch
    stretch.isWhole = true
    return isWhole ? changed : undefined
  }

  /** Whether other folders are now to be watched. */
  #reshapes({ ignored }: Stretch, path: BytePath): boolean {
    if (/(^|\/)\.gitignore$/.test(path)) return true
    const isFolder = lstatSync(onDisk(this.#watched.root, path), { throwIfNoEntry: false })?.isDirectory()
    return isFolder === true && !ignored.has(`${path}/`)
  }

  #footing(head: string): string {
    const { root, ruleFiles } = this.#watched
    const rules = ruleFiles.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs)
    return JSON.stringify([head, rules, statSync(root).ino])
  }
}
