// Asks for macOS's record of changes, each time afresh. Node's watcher drops events whenever another folder is
// watched, and a subscription of this library drops a change of mode.
import { rename, rm, writeFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { ancestorsOf, type BytePath, toBytePath } from '../../../base/git/byte-path.ts'
import { newId } from '../../../base/store/ids.ts'
import { BARRIER_MS, type Watch, type Watched } from './watch.ts'

const options = { backend: 'fs-events' } as const

export async function watchWithFsEvents({ root, state }: Watched, ignored: Set<string>): Promise<Watch> {
  const { getEventsSince, writeSnapshot } = await import('@parcel/watcher')
  // A mark is a place in the record.
  const [last, next, beforeCookie] = ['last', 'next', 'cookie'].map((name) =>
    join(state, `${name}.mark`),
  ) as [string, string, string]
  await writeSnapshot(root, last, options)

  /** Once the record has the cookie, it has every earlier write. */
  async function barrier(): Promise<boolean> {
    const cookie = join(state, `cookie-${newId()}`)
    await writeSnapshot(state, beforeCookie, options)
    await writeFile(cookie, '')
    await using _removal = { [Symbol.asyncDispose]: () => rm(cookie) }
    for (const deadline = Date.now() + BARRIER_MS; Date.now() < deadline; await sleep(2))
      if ((await getEventsSince(state, beforeCookie, options)).some(({ path }) => path === cookie))
        return true
    return false
  }

  const isWatched = (path: BytePath) =>
    !ancestorsOf(path).some((folder) => ignored.has(`${folder}/`) || /(^|\/)\.git$/.test(folder))

  return {
    stop() {},
    async take() {
      await writeSnapshot(root, next, options)
      if (!(await barrier())) return undefined
      const events = await getEventsSince(root, last, options)
      await rename(next, last)
      const paths = events.map(({ path }) => toBytePath(relative(root, path))).filter(isWatched)
      // Lost events are told as a change of a folder, which may be the root or one above it.
      return paths.some((path) => /^(\.\.(\/|$)|$)/.test(path)) ? undefined : paths
    },
  }
}
