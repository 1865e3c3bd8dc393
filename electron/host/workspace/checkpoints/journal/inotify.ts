import { type FSWatcher, rmSync, writeFileSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { type BytePath, onDisk } from '../../../base/git/byte-path.ts'
import { BARRIER_MS, MOST_PATHS, type Watch, type Watched } from './watch.ts'
import { closeWatchers, losses, watchFolder } from './watch-budget.ts'

let cookies = 0

export async function watchWithInotify({ root, state }: Watched, ignored: Set<string>): Promise<Watch> {
  const watchers: FSWatcher[] = []
  const [folders, changed] = [new Set<string>(), new Set<BytePath>()]
  const lossesAtStart = losses
  let awaited: { name: string; arrive(): void } | undefined
  const stop = () => void closeWatchers(watchers)

  /** Each folder is watched before it is listed, so one that is made meanwhile is found either way. */
  async function walk(prefix: BytePath): Promise<void> {
    const folder = onDisk(root, prefix)
    folders.add(prefix.slice(0, -1))
    watchers.push(
      watchFolder(folder, (name) => changed.size > MOST_PATHS || changed.add((prefix + name) as BytePath)),
    )
    for (const entry of await readdir(folder, { withFileTypes: true, encoding: 'buffer' })) {
      const path = entry.isDirectory() && (`${prefix}${entry.name.toString('latin1')}/` as BytePath)
      if (path && !ignored.has(path) && !/(^|\/)\.git\/$/.test(path)) await walk(path)
    }
  }

  /** Events come in order, so once the cookie's has, so have those of every earlier write. */
  function barrier(): Promise<boolean> {
    const name = `cookie-${cookies++}`
    const { promise, resolve } = Promise.withResolvers<boolean>()
    awaited = { name, arrive: () => resolve(true) }
    writeFileSync(join(state, name), '')
    rmSync(join(state, name))
    const timer = setTimeout(resolve, BARRIER_MS, false)
    return promise.finally(() => clearTimeout(timer))
  }

  try {
    watchers.push(watchFolder(Buffer.from(state), (name) => name === awaited?.name && awaited.arrive()))
    await walk('' as BytePath)
  } catch (error) {
    stop()
    throw error
  }
  return {
    stop,
    async take() {
      const hasCaughtUp = await barrier()
      const paths = [...changed]
      changed.clear()
      return hasCaughtUp && losses === lossesAtStart && !paths.some((path) => folders.has(path))
        ? paths
        : undefined
    },
  }
}
