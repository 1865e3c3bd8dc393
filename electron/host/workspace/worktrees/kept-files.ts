// What no checkpoint covers is moved aside while a session is archived.
import { lstat, mkdir, readdir, rename } from 'node:fs/promises'
import type { UncoveredPath } from '#shared/review.ts'
import type { ArchivePlan } from '#shared/worktree.ts'
import { ancestorsOf, type BytePath, displayPath, onDisk } from '../../base/git/byte-path.ts'
import { insideFolderOf } from './anchored.ts'
import { isDependencyFolder } from './lacking.ts'

/** Beside the worktree, so that moving files there never crosses to another disk. */
export const keptFolderOf = (worktree: string) => `${worktree}.kept`

/** Everything that is not ignored is kept. Of the ignored, the smallest are, up to `budget` bytes. */
export async function chooseKept(
  root: string,
  uncovered: (UncoveredPath & { path: BytePath })[],
  budget: number,
): Promise<ArchivePlan & { kept: BytePath[] }> {
  const entries = []
  for (const { path: written, reason } of uncovered) {
    const path = written.replace(/\/$/, '') as BytePath
    const dependencies = reason === 'ignored' && isDependencyFolder(path)
    entries.push({
      path,
      dependencies,
      bytes: reason === 'ignored' ? await sizeUpTo(onDisk(root, path), budget) : 0,
    })
  }
  const plan: ArchivePlan & { kept: BytePath[] } = { kept: [], dropped: [] }
  let room = budget
  for (const { path, bytes, dependencies } of entries.sort(
    (a, b) => Number(a.dependencies) - Number(b.dependencies) || a.bytes - b.bytes,
  )) {
    if (bytes > room) plan.dropped.push({ path: displayPath(path), dependencies })
    else {
      room -= bytes
      plan.kept.push(path)
    }
  }
  return plan
}

/** As the disk counts it, where even a tiny file takes a block. Stops counting once it is past `most`. */
async function sizeUpTo(path: Buffer, most: number): Promise<number> {
  const stats = await lstat(path).catch(() => undefined)
  let bytes = (stats?.blocks ?? 0) * 512
  if (!stats?.isDirectory()) return bytes
  for (const name of await readdir(path, 'buffer').catch(() => [])) {
    bytes += await sizeUpTo(Buffer.concat([path, Buffer.from('/'), name]), most - bytes)
    if (bytes > most) break
  }
  return bytes
}

/** Safe to call again after an interruption: what has already been moved is passed over. */
export async function moveKept(from: string, to: string, paths: string[]): Promise<void> {
  for (const path of paths as BytePath[]) {
    if (!(await lstat(onDisk(from, path)).catch(() => undefined))) continue
    await mkdir(to, { recursive: true })
    for (const folder of ancestorsOf(path)) {
      await insideFolderOf(to, folder, (entry) => mkdir(entry, { recursive: true }))
    }
    await insideFolderOf(from, path, (source) => insideFolderOf(to, path, (target) => rename(source, target)))
  }
}
