// A socket's whole path may have about a hundred bytes, programs make theirs in TMPDIR, and scripts seldom quote it.
import { readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { shortHash } from '../../workspace/dependencies/snapshots.ts'
import { entryAt, realPaths } from './mounts/mount.ts'

const LONGEST_BYTES = 56

/** A session's sandbox and its language servers' share one link. */
const users = new Map<string, number>()

/** A short path with no space that leads to `folder`, until it is released. File tools can follow it too. */
export function shortPathTo(folder: string): { path: string; release(): void } {
  const itself = { path: folder, release() {} }
  if (Buffer.byteLength(folder) <= LONGEST_BYTES && !/\s/.test(folder)) return itself
  const path = `${realPaths(['/tmp'])[0]}/coppice-${shortHash(folder)}`
  try {
    if (!entryAt(path)) symlinkSync(folder, path)
    // Anyone can write in /tmp.
    if (entryAt(path)?.uid !== process.getuid?.() || readlinkSync(path) !== folder) return itself
  } catch {
    return itself
  }
  users.set(path, (users.get(path) ?? 0) + 1)
  return {
    path,
    release() {
      users.set(path, (users.get(path) ?? 0) - 1)
      if (users.get(path) === 0 && users.delete(path)) rmSync(path, { force: true })
    },
  }
}
