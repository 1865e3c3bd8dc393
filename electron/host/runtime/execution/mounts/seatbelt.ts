import { join } from 'node:path'
import type { Mount, MountTable } from './mount.ts'
import { realPaths } from './mount.ts'
import { entriesOf, SYSTEM_FOLDERS } from './system.ts'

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

/** Seatbelt allows reading unless told otherwise, so each folder at the root that is not shown is named. */
export function seatbeltLists(table: MountTable): PathLists {
  const lists = pathListsOf(table)
  const unseen = realPaths(entriesOf('/').map(({ name }) => `/${name}`)).filter(
    (path) => path !== '/' && !table.shows(path),
  )
  return {
    ...lists,
    denyRead: [...new Set([...unseen, ...lists.denyRead])],
    // Naming the system's folders here would open what is hidden inside them.
    allowRead: [...lists.allowRead.filter((path) => !SYSTEM_FOLDERS.includes(path)), ...lists.allowWrite],
  }
}
