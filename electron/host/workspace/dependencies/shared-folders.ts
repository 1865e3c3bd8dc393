// A shared folder is an empty one in the worktree, over which the sandbox mounts a snapshot of the checkout's.

import { existsSync, globSync, lstatSync, readFileSync, realpathSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { keyedQueue } from '../../base/keyed-queue.ts'
import { contains, followLinks } from '../../base/paths.ts'
import { mountedIn } from '../../base/platform/mounted.ts'
import { replaceFile } from '../../base/settings/replace-file.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import { folderKindOf } from '../ecosystems/projects.ts'
import { insideFolder } from '../worktrees/anchored.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { runProgram } from './copy.ts'
import { flatten, layersIn, makeLayers, type Overlay } from './overlays.ts'
import { stampOf } from './snapshots.ts'
import { touchSources } from './source-times.ts'

type Owner = Pick<Workspace, 'worktree' | 'folders'>

/** By path from the worktree: its snapshot, and the folder of its layers. */
type Manifest = Record<string, { lower: string; layers: string }>

const MANIFEST = 'shared.json'
const QUIET_WAIT_MS = 2 * 60_000

const readManifest = (file: string): Manifest =>
  existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}

function record({ folders }: Owner, name: string, entry?: Manifest[string]): void {
  const file = join(folders.layers, MANIFEST)
  replaceFile(file, JSON.stringify({ ...readManifest(file), [name]: entry }))
}

export const snapshotsInUse = (dataFolder: string) =>
  globSync(`sessions/*/layers/${MANIFEST}`, { cwd: dataFolder }).flatMap((file) =>
    Object.values(readManifest(join(dataFolder, file))).map(({ lower }) => lower),
  )

/** One that has been removed from outside the sandbox, or installed afresh there, is no longer shared. */
export function sharedFolders({ worktree, folders }: Owner): Overlay[] {
  return Object.entries(readManifest(join(folders.layers, MANIFEST))).flatMap(([name, { lower, layers }]) => {
    const path = join(worktree.path, name)
    const isThere = existsSync(lower) && existsSync(path) && realpathSync(path) === path
    const isShared =
      isThere && lstatSync(path).isDirectory() && !globSync(folderKindOf(name)?.state ?? [], { cwd: path })[0]
    return isShared ? { path, lower, ...layersIn(join(folders.layers, layers)) } : []
  })
}

export const sharedPaths = (owner: Owner) => sharedFolders(owner).map(({ path }) => path)

/** `prepare` may put files into the upper layer first. */
export async function share(owner: Owner, name: string, lower: string, prepare: (upper: string) => void) {
  await mkdir(owner.folders.layers, { recursive: true })
  const folder = await mkdtemp(join(owner.folders.layers, `${basename(name)}-`))
  await makeLayers(layersIn(folder))
  prepare(layersIn(folder).upper)
  record(owner, name, { lower, layers: basename(folder) })
  const path = join(owner.worktree.path, name)
  await insideFolder(dirname(path), (anchor) => mkdir(join(anchor, basename(path)), { recursive: true }))
}

async function forget(owner: Owner, { path, upper }: Overlay): Promise<void> {
  mountedIn.delete(path)
  record(owner, relative(owner.worktree.path, path))
  await removeFolder(dirname(upper))
}

/**
 * A sandbox cannot remove a folder that is a mount there, but the host can, which also unmounts it.
 * This leaves an ordinary empty folder.
 */
export function emptySharedFolder(owner: Owner, overlay: Overlay): Promise<void> {
  return inTurn(owner.worktree, async () => {
    await insideFolder(dirname(overlay.path), async (anchor) => {
      const entry = join(anchor, basename(overlay.path))
      await removeFolder(entry)
      await mkdir(entry)
    })
    await forget(owner, overlay)
  })
}

const inTurn = keyedQueue<Owner['worktree']>()

/**
 * Puts real files in place of the shared folders, for programs outside the sandbox. A sandbox that is running
 * sees them too from then on.
 */
export function copySharedFolders(owner: Owner, paths: string[]): Promise<void> {
  return inTurn(owner.worktree, async () => {
    for (const overlay of sharedFolders(owner).filter(({ path }) => paths.includes(path))) {
      const name = relative(owner.worktree.path, overlay.path)
      await copyOut(overlay).catch((error) => {
        throw new CoppiceError(
          'copy-failed',
          `${name} could not be copied into the worktree. ${messageOf(error)}`,
        )
      })
      await forget(owner, overlay)
      const { timed } = folderKindOf(name) ?? {}
      if (timed) await touchSources(owner.worktree, timed)
    }
  })
}

async function copyOut(overlay: Overlay): Promise<void> {
  const { path, upper } = overlay
  // Beside the layers and not in the worktree, where the agent could reach into it.
  const draft = join(dirname(upper), 'draft')
  const changedSince = (mark: string) => runProgram('find', [upper, '-cnewer', mark, '-print', '-quit'])
  for (const deadline = Date.now() + QUIET_WAIT_MS; ; await sleep(1000)) {
    await removeFolder(draft)
    await mkdir(join(draft, 'begun'), { recursive: true })
    const failure = await flatten(overlay, draft).catch((error) => error)
    if (!(await changedSince(join(draft, 'begun')))) {
      if (failure) throw failure
      break
    }
    if (Date.now() > deadline)
      throw new Error('A command keeps writing in it. Try again when that has ended.')
  }
  await insideFolder(dirname(path), async (anchor) => {
    const entry = join(anchor, basename(path))
    // What a program outside the sandbox has left in the empty folder is kept.
    for (const stray of await readdir(entry)) {
      await removeFolder(join(draft, 'copy', stray))
      await rename(join(entry, stray), join(draft, 'copy', stray))
    }
    await rename(join(draft, 'copy'), entry)
  })
}

/** Whether the session's commands find something at a path in the worktree. It needs no running sandbox. */
export function existsForSession(owner: Owner, path: string): boolean {
  const real = followLinks(path)
  const overlay = sharedFolders(owner).find((one) => contains(one.path, real))
  if (!overlay) return existsSync(real)
  const [upper, lower] = [overlay.upper, overlay.lower].map((layer) =>
    join(layer, relative(overlay.path, real)),
  )
  // The upper layer marks what was deleted with a device.
  if (lstatSync(upper ?? '', { throwIfNoEntry: false })?.isCharacterDevice()) return false
  return existsSync(upper ?? '') || existsSync(lower ?? '')
}

/** Changes when the session installs something in a shared folder. */
export const installStamp = (owner: Owner) =>
  sharedFolders(owner)
    .flatMap(({ path, upper }) => {
      const kind = folderKindOf(path)
      return kind && !kind.timed ? stampOf(upper, kind) : []
    })
    .join()
