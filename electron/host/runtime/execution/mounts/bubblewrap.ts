import { dirname } from 'node:path'
import { contains } from '../../../base/paths.ts'
import { overlayArguments } from '../../../workspace/dependencies/overlays.ts'
import type { Mount, MountTable } from './mount.ts'

export interface MountArguments {
  mounting: string[]
  /** To follow every other mount, which may need to make its mount point. */
  sealing: string[]
}

function argumentsOf(mount: Mount): string[] {
  const { path } = mount
  switch (mount.kind) {
    case 'read':
      return ['--ro-bind-try', mount.source ?? path, path]
    case 'write':
      return ['--bind', mount.source ?? path, path]
    case 'overlay':
      return overlayArguments(mount, mount.borrowed)
    case 'link':
      return ['--symlink', mount.target, path]
    case 'scratch':
      return ['--tmpfs', path]
    case 'hidden':
      if (mount.isFile) return ['--ro-bind', '/dev/null', path]
      return path === '/' ? [] : ['--tmpfs', path]
  }
}

/**
 * Renaming the folder above a hidden file would free it for the next sandbox. A folder that is a mount point
 * cannot be renamed, even when another mount covers it, and covered it does not get in the way of moving files.
 */
function pinning(outer: Mount, table: MountTable): string[] {
  if (outer.kind !== 'write') return []
  const folders = new Set<string>()
  for (const { kind, path } of table.all) {
    if (path === outer.path || kind === 'overlay' || table.at(dirname(path)) !== outer) continue
    for (let folder = dirname(path); !contains(folder, outer.path); folder = dirname(folder))
      folders.add(folder)
  }
  const pins = [...folders].sort().reverse()
  return pins[0] ? [...argumentsOf(outer), ...pins.flatMap((folder) => ['--tmpfs', folder])] : []
}

export function mountArguments(table: MountTable): MountArguments {
  const isSealed = (mount: Mount) =>
    (mount.kind === 'hidden' && !mount.isFile) || (mount.kind === 'overlay' && mount.readOnly)
  return {
    mounting: table.all.flatMap((mount) => [...pinning(mount, table), ...argumentsOf(mount)]),
    sealing: table.all.filter(isSealed).flatMap(({ path }) => ['--remount-ro', path]),
  }
}
