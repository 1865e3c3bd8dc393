import { execFile } from 'node:child_process'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import type { KnownRepository } from '../store/repository-table.ts'
import { folderOfEntry } from './displacement.ts'

/** Links are removed, never followed. */
export async function removeFolder(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await remove().catch(async () => {
    // Go's module cache, for one, makes its folders read-only.
    await promisify(execFile)('chmod', ['-R', 'u+rwX', path])
    await remove()
  })
}

/** `git worktree remove` would run git in nested repositories, and `git worktree prune` would take others' entries too. */
export async function removeWorktree({ commonDir }: KnownRepository, path: string): Promise<void> {
  await removeFolder(path)
  const entries = join(commonDir, 'worktrees')
  for (const name of await readdir(entries).catch(() => [])) {
    if ((await folderOfEntry(join(entries, name))) === path) await removeFolder(join(entries, name))
  }
}
