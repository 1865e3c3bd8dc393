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
  /** What it has seen since then. */
  untaken: Set<BytePath>
}

/** Knows which paths of a worktree have changed since it was last asked, or that it does not know. */
export class Journal {
  readonly #watched: Watched
  #stretch?: Stretch
  #idle?: NodeJS.Timeout
  #hasFailed = false
  #sincePeek?: Set<BytePath>

  constructor(watched: Watched) {
    this.#watched = watched
  }

  /** Starts to watch, unless it does or cannot, and says whether it did. Ignored folders are left out. */
  async start(headNow: () => Promise<string>, listIgnored: () => Promise<BytePath[]>): Promise<boolean> {
    clearTimeout(this.#idle)
    this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref()
    if (this.#stretch || this.#hasFailed) return false
    try {
      if (!platform.files.hearsEveryWrite(this.#watched.root)) return false
      const footing = this.#footing(await headNow())
      const ignored = new Set(await listIgnored())
      const watch = await WATCHES[platform.files.watcherBackend](this.#watched, ignored)
      this.#stretch = { watch, ignored, footing, isWhole: false, untaken: new Set() }
    } catch (error) {
      // A folder that has just gone is no reason not to try again.
      this.#hasFailed = (error as NodeJS.ErrnoException).code !== 'ENOENT'
    }
    return this.#stretch !== undefined
  }

  stop(): void {
    this.#stretch?.watch.stop()
    this.#stretch = undefined
    this.#hasFailed = false
  }

  /** The files that may have changed. After undefined, the caller must look at them all. */
  async take(head: string): Promise<BytePath[] | undefined> {
    const stretch = await this.#catchUp(head)
    if (!stretch) return undefined
    const changed = stretch.isWhole ? [...stretch.untaken] : undefined
    stretch.isWhole = true
    stretch.untaken.clear()
    return changed
  }

  /** What `take` would give now. It still will. */
  async peek(head: string): Promise<BytePath[] | undefined> {
    const stretch = await this.#catchUp(head)
    this.#sincePeek = stretch?.isWhole ? new Set() : undefined
    return stretch?.isWhole ? [...stretch.untaken] : undefined
  }

  /** The files that it has seen change since `peek`. There may be more. */
  async sincePeek(head: string): Promise<Set<BytePath>> {
    await this.#catchUp(head)
    return this.#sincePeek ?? new Set()
  }

  async #catchUp(head: string): Promise<Stretch | undefined> {
    const stretch = this.#stretch
    if (!stretch) return undefined
    const changed = await stretch.watch.take().catch(() => undefined)
    for (const path of changed ?? []) {
      stretch.untaken.add(path)
      this.#sincePeek?.add(path)
    }
    if (
      changed &&
      stretch === this.#stretch &&
      stretch.footing === this.#footing(head) &&
      stretch.untaken.size <= MOST_PATHS &&
      !changed.some((path) => this.#reshapes(stretch, path))
    )
      return stretch
    this.stop()
    return undefined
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
