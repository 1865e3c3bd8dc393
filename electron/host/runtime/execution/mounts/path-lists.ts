import { join } from 'node:path'
import type { Mount, MountTable } from './mount.ts'

export interface PathLists {
  denyRead: string[]
  allowRead: string[]
  allowWrite: string[]
  denyWrite: string[]
}

/** The same as lists of paths. A mount that shows one path at another has no place in them. */
export function pathListsOf(table: MountTable): PathLists {
  const of = (...kinds: Mount['kind'][]) =>
    table.all.flatMap((mount) =>
      kinds.includes(mount.kind) && mount.path !== '/' && !('source' in mount) ? mount.path : [],
    )
  const isInWritable = (path: string) => table.at(join(path, '..')).kind === 'write'
  return {
    denyRead: of('hidden', 'scratch'),
    allowRead: of('read').filter((path) => !isInWritable(path)),
    allowWrite: of('write'),
    denyWrite: of('read').filter(isInWritable),
  }
}
