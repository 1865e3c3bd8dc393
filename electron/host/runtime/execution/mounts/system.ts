// The system's own folders, which every sandbox sees, and what in them is somebody's private matter.

import { readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, sep } from 'node:path'
import { LRUCache } from 'lru-cache'
import { contains } from '../../../base/paths.ts'
import { platform } from '../../../base/platform/index.ts'
import { entryAt, realPaths } from './mount.ts'

export const SYSTEM_FOLDERS = platform.sandbox.systemFolders

export const isInSystem = (path: string) => SYSTEM_FOLDERS.some((folder) => contains(folder, path))

export function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return []
  }
}

/** Root owns these, so their modes would not keep them from a sandbox of root's. */
function unreadableByOthers(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isSymbolicLink()) return []
    if (((entryAt(path)?.mode ?? 4) & 4) === 0) return path
    return entry.isDirectory() ? unreadableByOthers(path) : []
  })
}

const scanned = new LRUCache<string, string[]>({ max: 1, ttl: 60_000, memoMethod: unreadableByOthers })

/** `programs` are the folders that commands need, which stay whatever links to them. */
export function privateInSystem(checkout: string | undefined, programs: string[]): string[] {
  const linkedFromHome = [homedir(), join(homedir(), '.config')].flatMap((folder) =>
    entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : [])),
  )
  const isPrivate = (path: string) =>
    isInSystem(path) &&
    path.split(sep).length > 2 &&
    !/^\/(nix|gnu|dev)\/|^\/Applications\/.*\.app\b|^\/usr(\/local)?\/(lib\w*|share)$/.test(path) &&
    !programs.some((folder) => contains(path, folder))
  return [
    ...realPaths(platform.sandbox.privateFolders).filter(
      (path) => !programs.some((folder) => contains(path, folder)),
    ),
    ...realPaths([...linkedFromHome, ...(checkout ? [dirname(checkout)] : [])]).filter(isPrivate),
    ...(process.getuid?.() === 0 ? realPaths(['/etc']).flatMap((folder) => scanned.memo(folder)) : []),
  ]
}
