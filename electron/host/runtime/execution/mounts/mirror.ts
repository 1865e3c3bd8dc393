// macOS cannot show a folder at another path. So what the table shows is built from links, under a folder of the
// sandbox's own, and each variable that names a remapped path, such as HOME, is pointed there.

import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import type { Environment } from '../../../base/git/run.ts'
import { contains, followLinks } from '../../../base/paths.ts'
import { newId } from '../../../base/store/ids.ts'
import { discardFolder } from '../../../workspace/worktrees/remove.ts'
import { entryAt, type Mount, type MountTable, sourcesOf } from './mount.ts'
import { entriesOf } from './system.ts'

const showsOther = (mount: Mount) =>
  mount.kind === 'scratch' || ('source' in mount && Boolean(mount.source) && mount.source !== mount.path)

export class Mirror {
  readonly root: string
  readonly #table: MountTable
  readonly #remapped: Mount[]

  constructor(table: MountTable, root: string) {
    this.root = root
    this.#table = table
    this.#remapped = table.all.filter(showsOther)
  }

  /** Where commands find what the table shows at `path`. */
  pathOf(path: string): string {
    // A copy of the user's settings takes the place of a link to them.
    const entry = join(followLinks(dirname(path)), basename(path))
    const real = this.#remapped.some((mount) => mount.path === entry) ? entry : followLinks(path)
    const isMoved = showsOther(this.#table.at(real)) || (real !== sep && this.#mustExpand(real))
    return isMoved ? join(this.root, real) : path
  }

  environment(env: Environment): Environment {
    return Object.fromEntries(
      Object.entries(env).map(([name, value]) => [
        name,
        value && isAbsolute(value) && !value.includes(':') ? this.pathOf(value) : value,
      ]),
    )
  }

  /** It is built aside and swapped in, because the host never writes where an agent could have. */
  build(): void {
    const draft = `${this.root}.${newId()}`
    mkdirSync(dirname(draft), { recursive: true })
    this.#place(
      sep,
      draft,
      this.#table.all.filter(({ kind }) => kind !== 'hidden'),
    )
    discardFolder(this.root)
    renameSync(draft, this.root)
  }

  /** Tools also look above their working folder. Only the host writes in `folder`, so there the links can be real. */
  linkAround(folder: string): void {
    for (const mount of this.#table.all) {
      const isAbove = contains(folder, mount.path) && this.#table.at(dirname(mount.path)).kind === 'hidden'
      const target =
        mount.kind === 'link' ? mount.target : showsOther(mount) && sourcesOf(mount, mount.path)[0]
      if (!isAbove || !target || entryAt(mount.path)?.isSymbolicLink() === false) continue
      if (followLinks(dirname(mount.path)) !== dirname(mount.path)) continue
      mkdirSync(dirname(mount.path), { recursive: true })
      rmSync(mount.path, { force: true })
      symlinkSync(target, mount.path)
    }
  }

  /** One link cannot stand for a folder that shows something else further down. */
  #mustExpand(path: string): boolean {
    return (
      this.#table.at(path).kind !== 'write' &&
      this.#remapped.some((one) => contains(path, one.path) && one.path !== path)
    )
  }

  /** `below` are the mounts at `path` or under it. */
  #place(path: string, at: string, below: Mount[]): void {
    const mount = this.#table.at(path)
    const [source] = sourcesOf(mount, path)
    if (mount.kind === 'link')
      symlinkSync(isAbsolute(mount.target) ? join(this.root, mount.target) : mount.target, at)
    else if (source && !this.#mustExpand(path)) symlinkSync(source, at)
    else {
      mkdirSync(at)
      const byName = Map.groupBy(below, (one) => relative(path, one.path).split(sep)[0] ?? '')
      const names = new Set([...byName.keys(), ...(source ? entriesOf(source) : []).map(({ name }) => name)])
      // Two spellings of a name may be one entry on this disk.
      for (const name of names)
        if (name && !entryAt(join(at, name)))
          this.#place(join(path, name), join(at, name), byName.get(name) ?? [])
    }
  }
}
