import { lstat, readFile } from 'node:fs/promises'
import { LRUCache } from 'lru-cache'
import { type BytePath, displayPath, onDisk } from '../../base/git/byte-path.ts'
import { findSecrets } from '../../base/secrets/find.ts'
import { isKeyFile } from '../../base/secrets/secret-files.ts'
import { isRemakeable } from '../worktrees/remakeable.ts'
import { listSmallIgnored, stamped } from './local-files.ts'
import type { Snapshot } from './snapshot.ts'
import type { Workspace } from './workspace.ts'

const LARGEST_SCANNED = 1024 * 1024

export async function looksSecret(root: string, path: BytePath): Promise<boolean> {
  const [name, file] = [displayPath(path), onDisk(root, path)]
  const stats = await lstat(file)
  if (!stats.isFile()) return false
  return (
    isKeyFile(name) ||
    (stats.size <= LARGEST_SCANNED && (await findSecrets(await readFile(file, 'utf8'), name)).length > 0)
  )
}

/** By path and stamp, since reading for secrets is slow. */
const judged = new LRUCache<string, boolean>({ max: 20_000 })

export async function findIgnoredSecrets(
  { worktree: { path: root } }: Workspace,
  snapshot: Snapshot,
): Promise<string[]> {
  const found = (await snapshot.ignored())
    .map(displayPath)
    .filter(
      (path) => isKeyFile(path.replace(/\/$/, '')) && !isRemakeable(path) && !/(^|\/)\.env\/$/.test(path),
    )
  for (const { path, stamp } of (await listSmallIgnored(root, snapshot)).flatMap((one) =>
    stamped(root, one, LARGEST_SCANNED),
  )) {
    const key = `${root} ${path} ${stamp}`
    const isSecret = judged.get(key) ?? (await looksSecret(root, path).catch(() => false))
    judged.set(key, isSecret)
    if (isSecret) found.push(displayPath(path))
  }
  return [...new Set(found.map((path) => path.replace(/\/$/, '')))].sort()
}
