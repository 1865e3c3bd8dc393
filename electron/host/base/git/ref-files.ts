// What can be told of refs from their files, for questions that are asked at every step. Undefined means: ask git.
import { closeSync, constants, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'

/** Some disks keep times in whole seconds, or in twos. */
const SETTLED_MS = 2000
const MOST_FOLDERS = 100

/** A ref that has a file of its own. The agent may have put a link or a pipe in its place. */
export function readLooseRef(gitDir: string, name: string): string | undefined {
  const file = join(gitDir, name)
  try {
    if (realpathSync.native(file) !== file) return undefined
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW)
    using _closing = { [Symbol.dispose]: () => closeSync(descriptor) }
    const start = Buffer.alloc(80)
    return /^([0-9a-f]{40,64})\n$/.exec(start.toString('latin1', 0, readSync(descriptor, start)))?.[1]
  } catch {
    return undefined
  }
}

/** Stays the same for as long as no ref under `prefixes` changes. Git moves one by renaming, which marks its folder. */
export function stampOfRefs(commonDir: string, prefixes: string[]): string | undefined {
  const timeOf = (name: string) => statSync(join(commonDir, name), { throwIfNoEntry: false })?.ctimeMs ?? 0
  const times = ['packed-refs', 'reftable/tables.list'].map(timeOf)
  const folders = [...prefixes]
  try {
    for (const folder of folders) {
      const stats = statSync(join(commonDir, folder), { throwIfNoEntry: false })
      if (times.push(stats?.ctimeMs ?? 0) > MOST_FOLDERS) return undefined
      if (!stats?.isDirectory()) continue
      for (const entry of readdirSync(join(commonDir, folder), { withFileTypes: true }))
        if (entry.isDirectory()) folders.push(join(folder, entry.name))
    }
  } catch {
    return undefined
  }
  return Date.now() - Math.max(...times) > SETTLED_MS ? times.join() : undefined
}
