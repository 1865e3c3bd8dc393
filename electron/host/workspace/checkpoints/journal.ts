import { type FSWatcher, lstatSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { type BytePath, onDisk } from '../../base/git/byte-path.ts'
import { canWatch, closeWatchers, losses, watchFolder } from './watch-budget.ts'

const MOST_PATHS = 200
const BARRIER_MS = 1000
const IDLE_MS = 5 * 60_000

export interface Watched {
  root: string
  /** A folder of the host's own, for the cookie. */
  state: string
  /** The ignore files outside the worktree. */
  ruleFiles: string[]
}

/** One unbroken stretch of watching, over one set of folders. */
interface Watch {
  watchers: FSWatcher[]
  folders: Set<string>
  ignored: Set<string>
  changed: Set<BytePath>
  /** What it depends on, as it was at the start. */
  footing: string
  /** Whether it has seen everything since the last `take`. */
  isWhole: boolean
}

/** Knows which paths of a worktree have changed since it was last asked, or that it does not know. */
export class Journal {
  readonly #watched: Watched
  #watch?: Watch
  #idle?: NodeJS.Timeout
  #hasFailed = false
  #cookies = 0
  #awaited?: { name: string; arrive(): void }

  constructor(watched: Watched) {
    this.#watched = watched
  }

  /** Starts to watch, unless it does or cannot. Ignored folders are left out. */
  async start(head: string, ignored: () => Promise<BytePath[]>): Promise<void> {
    clearTimeout(this.#idle)
    this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref()
    if (this.#watch || this.#hasFailed) return
    const watchers: FSWatcher[] = []
    try {
      if (!canWatch(this.#watched.root)) return
      const watch: Watch = {
        watchers,
        footing: this.#footing(head),
        ignored: new Set(await ignored()),
        folders: new Set(),
        changed: new Set(),
        isWhole: false,
      }
      watchers.push(
        watchFolder(
          Buffer.from(this.#watched.state),
          (name) => name === this.#awaited?.name && this.#awaited.arrive(),
        ),
      )
      await this.#walk(watch, '' as BytePath)
      this.#watch = watch
    } catch (error) {
      // A folder that has just gone is no reason not to try again.
      this.#hasFailed = (error as NodeJS.ErrnoException).code !== 'ENOENT'
      void closeWatchers(watchers)
    }
  }

  stop(): void {
    void closeWatchers(this.#watch?.watchers ?? [])
    this.#watch = undefined
    this.#hasFailed = false
  }

  /** The files that may have changed. After undefined, the caller must look at them all. */
  async take(head: string): Promise<BytePath[] | undefined> {
    const watch = this.#watch
    if (!watch) return undefined
    const hasCaughtUp = await this.#barrier()
    const changed = [...watch.changed]
    watch.changed.clear()
    if (
      !hasCaughtUp ||
      watch !== this.#watch ||
      watch.footing !== this.#footing(head) ||
      changed.length > MOST_PATHS ||
      changed.some((path) => this.#reshapes(watch, path))
    ) {
      this.stop()
      return undefined
    }
    const { isWhole } = watch
    watch.isWhole = true
    return isWhole ? changed : undefined
  }

  /** Whether other folders are now to be watched. */
  #reshapes({ folders, ignored }: Watch, path: BytePath): boolean {
    if (folders.has(path) || /(^|\/)\.gitignore$/.test(path)) return true
    const isFolder = lstatSync(onDisk(this.#watched.root, path), { throwIfNoEntry: false })?.isDirectory()
    return isFolder === true && !ignored.has(`${path}/`)
  }

  #footing(head: string): string {
    const { root, ruleFiles } = this.#watched
    const rules = ruleFiles.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs)
    return JSON.stringify([head, losses, rules, statSync(root).ino])
  }

  /** Events come in order, so once the cookie's has, so have those of every earlier write. */
  async #barrier(): Promise<boolean> {
    const name = `cookie-${this.#cookies++}`
    const file = join(this.#watched.state, name)
    const { promise, resolve } = Promise.withResolvers<boolean>()
    this.#awaited = { name, arrive: () => resolve(true) }
    writeFileSync(file, '')
    rmSync(file)
    const timer = setTimeout(resolve, BARRIER_MS, false)
    return promise.finally(() => clearTimeout(timer))
  }

  /** Each folder is watched before it is listed, so one that is made meanwhile is found either way. */
  async #walk(watch: Watch, prefix: BytePath): Promise<void> {
    const folder = onDisk(this.#watched.root, prefix)
    watch.folders.add(prefix.slice(0, -1))
    watch.watchers.push(
      watchFolder(
        folder,
        (name) => watch.changed.size > MOST_PATHS || watch.changed.add((prefix + name) as BytePath),
      ),
    )
    for (const entry of await readdir(folder, { withFileTypes: true, encoding: 'buffer' })) {
      const path = entry.isDirectory() && (`${prefix}${entry.name.toString('latin1')}/` as BytePath)
      if (path && !watch.ignored.has(path) && !/(^|\/)\.git\/$/.test(path)) await this.#walk(watch, path)
    }
  }
}
