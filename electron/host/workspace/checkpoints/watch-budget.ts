// Every `fs.watch` of a process shares one inotify queue, and the user's other programs share its limit on watches.
import { type FSWatcher, readFileSync, statfsSync, watch } from 'node:fs'
import { setImmediate as nextTick } from 'node:timers/promises'

/** ext4, Btrfs, XFS, tmpfs, overlay, ZFS and F2FS. On others, such as NFS, a write need not pass through this kernel. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x9123683e, 0x58465342, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010]
/** Closing a watch queues an event too. */
const CLOSED_PER_TICK = 200

const limit = (name: string) => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'))

let limits: { watches: number; burst: number } | undefined
let [open, burst] = [0, 0]

/** Goes up whenever the queue may have overflowed, which Node does not report. */
export let losses = 0

export function canWatch(folder: string): boolean {
  if (process.platform !== 'linux' || !LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type)) return false
  limits ??= { watches: limit('max_user_watches') / 4, burst: limit('max_queued_events') / 4 }
  return true
}

function countEvent(): void {
  if (burst++ === 0)
    setImmediate(() => {
      burst = 0
    })
  if (burst > (limits?.burst ?? 0)) losses++
}

/** `onName` gets names as one character per byte. */
export function watchFolder(folder: Buffer, onName: (name: string) => void): FSWatcher {
  if (open >= (limits?.watches ?? 0)) throw new Error('Too many folders are watched.')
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
