// Users reinstall while sessions run, and an overlay's lower folder must not change under it. So sessions share
// a snapshot. It is made of hard links, which is quick and takes no room, and package managers replace a file
// rather than write in it.
import { hash } from 'node:crypto'
import { existsSync, globSync, lstatSync, realpathSync, statSync } from 'node:fs'
import { cp, mkdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { DependencyFolder } from '../ecosystems/ecosystem.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { cloneFolder, runProgram } from './copy.ts'

export const shortHash = (text: string) => hash('sha1', text).slice(0, 12)

/** Changes with each install or build. */
export function stampOf(folder: string, { state }: DependencyFolder): string {
  const entries = globSync(state, { cwd: folder }).map((name) => {
    const stats = lstatSync(join(folder, name), { throwIfNoEntry: false })
    return `${name} ${stats?.ino} ${stats?.mtimeMs}`
  })
  return shortHash(entries.sort().join('\n'))
}

export async function dropUseless(copy: string, { dropped = [] }: DependencyFolder): Promise<void> {
  for (const name of dropped) await removeFolder(join(copy, name))
}

/** Returns the snapshot of `source` as it now is, which it makes under `root` unless it is there. */
export async function takeSnapshot(
  root: string,
  source: string,
  kind: DependencyFolder,
  signal: AbortSignal,
): Promise<string> {
  const snapshot = join(root, shortHash(source), stampOf(source, kind))
  if (existsSync(snapshot)) return snapshot
  const draft = join(dirname(snapshot), 'draft')
  await mkdir(dirname(draft), { recursive: true })
  await removeFolder(draft)
  const { dev, uid, gid } = statSync(source)
  // A sandbox knows one user and one group, and could not change a file of another's.
  if (dev === statSync(root).dev && uid === process.getuid?.() && gid === process.getgid?.()) {
    await runProgram('cp', ['-al', source, draft], signal)
    for (const name of globSync(kind.state, { cwd: draft })) await unlinkFromSource(source, draft, name)
  } else await cloneFolder(source, draft, signal)
  await dropUseless(draft, kind)
  await rename(draft, snapshot)
  return snapshot
}

async function unlinkFromSource(source: string, draft: string, name: string): Promise<void> {
  const file = join(draft, name)
  if (!lstatSync(file).isFile() || realpathSync(file) !== file) return
  await rm(file)
  await cp(join(source, name), file, { preserveTimestamps: true })
}

const KEPT_MS = 14 * 24 * 60 * 60_000

/** Removes the snapshots that no session has. Each folder's newest stays for two weeks, for the next session. */
export async function pruneSnapshots(root: string, inUse: string[]): Promise<void> {
  const all = globSync('*/*/*', { cwd: root }).map((name) => join(root, name))
  const ageOf = (snapshot: string) => Date.now() - statSync(snapshot).ctimeMs
  for (const same of Map.groupBy(all, dirname).values()) {
    const older = same
      .sort((a, b) => ageOf(a) - ageOf(b))
      .filter((one, index) => index > 0 || ageOf(one) > KEPT_MS)
    for (const snapshot of older) if (!inUse.includes(snapshot)) await removeFolder(snapshot)
  }
}
