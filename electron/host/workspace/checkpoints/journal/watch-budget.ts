// Every `fs.watch` of a process shares one inotify queue, and the user's other programs share its limit on watches.

import { type FSWatcher, readFileSync, watch } from 'node:fs'
import { setImmediate as nextTick } from 'node:timers/promises'

/** Closing a watch queues an event too. */
const CLOSED_PER_TICK = 200

const limit = (name: string) => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'))

let limits: { watches: number; burst: number } | undefined
let [open, burst] = [0, 0]

/** Goes up whenever the queue may have overflowed, which Node does not report. */
export let losses = 0

function countEvent(): void {
  if (burst++ === 0)
    setImmediate(() => {
      burst = 0
    })
  if (burst > (limits?.burst ?? 0)) losses++
}

/** `onName` gets names as one character per byte. */
export function watchFolder(folder: Buffer, onName: (name: string) => void): FSWatcher {
  limits ??= { watches: limit('max_user_watches') / 4, burst: limit('max_queued_events') / 4 }
  if (open >= limits.watches) throw new Error('Too many folders are watched.')
  const watcher = watch(folder, { encoding: 'latin1', persistent: false }, (_, name) => {
    countEvent()
    onName(name ?? '')
  })
  open++
  return watcher.on('error', () => losses++)
}

export async function closeWatchers(watchers: FSWatcher[]): Promise<void> {
  while (watchers[0]) {
    await nextTick()
    for (const watcher of watchers.splice(0, CLOSED_PER_TICK)) {
      watcher.close()
      open--
    }
  }
}
