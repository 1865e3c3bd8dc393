import { execFile } from 'node:child_process'
import { renameSync } from 'node:fs'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { contains } from '../../base/paths.ts'
import { newId } from '../../base/store/ids.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { folderOfEntry } from './displacement.ts'

/** Links are removed, never followed. */
export async function removeFolder(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await remove().catch(async () => {
    // Go's module cache and an overlay's scratch space have folders that even their owner may not change.
    // It fails over what the first try is still removing. What really stays is reported by the second.
    await promisify(execFile)('chmod', ['-fR', 'u+rwX', path]).catch(() => {})
    await remove()
  })
}

/** Frees the name at once, and removes the files in the background. */
export function discardFolder(path: string): void {
  try {
    const aside = `${path}.${newId()}`
    renameSync(path, aside)
    removeFolder(aside).catch(() => {})
  } catch {
    // It is not there.
  }
}

/** `git worktree remove` would run git in nested repositories, and `git worktree prune` would take others' entries too. */
export async function removeWorktree(
  { commonDir, path: checkout }: KnownRepository,
  path: string,
): Promise<void> {
  if (contains(path, checkout)) throw new Error(`${path} holds the user's checkout.`)
  await removeFolder(path)
  const entries = join(commonDir, 'worktrees')
  for (const name of await readdir(entries).catch(() => [])) {
    if ((await folderOfEntry(join(entries, name))) === path) await removeFolder(join(entries, name))
  }
}
