import { existsSync } from 'node:fs'
import { mkdir, mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { platform } from '../../base/platform/index.ts'
import { CLONE_FLAGS, SYSTEM_PROGRAMS } from '../../base/platform/linux.ts'
import { findProgram } from '../../base/settings/locate.ts'
import { removeFolder } from '../worktrees/remove.ts'
import { runProgram } from './copy.ts'

/** A folder that shows `lower`, and keeps every change to it in `upper`. */
export interface Overlay {
  path: string
  lower: string
  upper: string
  /** The kernel's scratch space, on the same disk as `upper`. */
  work: string
}

export const layersIn = (folder: string) => ({ upper: join(folder, 'upper'), work: join(folder, 'work') })

export async function makeLayers({ upper, work }: Pick<Overlay, 'upper' | 'work'>): Promise<void> {
  for (const folder of [upper, work]) await mkdir(folder, { recursive: true })
}

/** Only one mount may write in `upper`. Any other is `borrowed`: it shows the same, and its changes are thrown away. */
export const overlayArguments = ({ path, lower, upper, work }: Overlay, borrowed = false) => [
  ...['--overlay-src', lower],
  ...(borrowed ? ['--overlay-src', upper, '--tmp-overlay', path] : ['--overlay', upper, work, path]),
]

/** It sees nothing else of the user's, so a link that the agent swaps in meanwhile leads nowhere. */
function copyInside(mounts: string[], from: string, to: string): Promise<string> {
  const system = SYSTEM_PROGRAMS.filter((folder) => existsSync(folder))
  const cp = findProgram('cp') ?? 'cp'
  const confinement = ['--unshare-user', '--die-with-parent', '--ro-bind', cp, '/cp']
  const args = [...confinement, ...system.flatMap((folder) => ['--ro-bind', folder, folder]), ...mounts]
  return runProgram('bwrap', [...args, '/cp', ...CLONE_FLAGS, from, to])
}

/** Copies what an overlay shows to `copy` in `folder`. */
export async function flatten(overlay: Overlay, folder: string): Promise<void> {
  const mounts = [...overlayArguments({ ...overlay, path: '/from' }, true), '--bind', folder, '/to']
  await copyInside(mounts, '/from', '/to/copy')
}

let support: Promise<boolean> | undefined

/** They need Linux 5.11, bubblewrap 0.11 and a local disk. Mounting one is the only sure way to know. */
export function hasOverlays(dataFolder: string): Promise<boolean> {
  support ??= platform.sandbox.remapsPaths ? tryOverlay(dataFolder) : Promise.resolve(false)
  return support
}

async function tryOverlay(dataFolder: string): Promise<boolean> {
  const folder = await mkdtemp(join(dataFolder, 'probe-'))
  const overlay = { path: '/from', lower: join(folder, 'lower'), ...layersIn(folder) }
  try {
    await Promise.all([makeLayers(overlay), mkdir(join(overlay.lower, 'a'), { recursive: true })])
    await copyInside(overlayArguments(overlay), '/from/a', '/from/b')
    return existsSync(join(overlay.upper, 'b'))
  } catch {
    return false
  } finally {
    await removeFolder(folder)
  }
}
