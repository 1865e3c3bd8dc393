// A step's few objects are made here and not by git, whose index costs time for every file in the repository.

import { hash } from 'node:crypto'
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { LRUCache } from 'lru-cache'
import type { BytePath } from '../../base/git/byte-path.ts'
import type { Git } from '../../base/git/run.ts'
import type { Entry, TreeChange } from '../../base/git/trees.ts'

export const FOLDER_MODE = '40000'
const MOST_REMEMBERED_BYTES = 8_000_000

/** Trees as git stores them, one character per byte, by id. */
const remembered = new LRUCache<string, string>({
  maxSize: MOST_REMEMBERED_BYTES,
  // The library refuses a size of 0, which the empty tree has.
  sizeCalculation: ({ length }) => length + 1,
})

type Change = Pick<TreeChange, 'path' | 'after'>

export class StoreObjects {
  readonly #folder: string
  readonly #git: Git
  readonly #format: string

  constructor(store: string, git: Git, format: string) {
    this.#folder = join(store, 'objects')
    this.#git = git
    this.#format = format
  }

  write(type: 'blob' | 'tree', content: Buffer): string {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content])
    const oid = hash(this.#format, object)
    const file = join(this.#folder, oid.slice(0, 2), oid.slice(2))
    if (existsSync(file)) return oid
    const draft = join(this.#folder, 'tmp_obj_host')
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(draft, deflateSync(object, { level: 1 }))
    renameSync(draft, file)
    return oid
  }

  /** Whatever is at `path`, a folder included. */
  async find(tree: string, path: BytePath): Promise<Entry | undefined> {
    let found: Omit<Entry, 'path'> | undefined = { mode: FOLDER_MODE, oid: tree }
    for (const name of path.split('/')) {
      if (found?.mode !== FOLDER_MODE) return undefined
      found = this.#seek(await this.#read(found.oid), name)?.entry
    }
    return found && { ...found, path }
  }

  /** `tree` with the changes made. A file takes the place of a folder, and the other way round. */
  async patch(tree: string, changes: Change[]): Promise<string> {
    return changes[0] ? this.#save(await this.#patched(await this.#read(tree), changes)) : tree
  }

  async #patched(original: string, changes: Change[]): Promise<string> {
    let tree = original
    for (const [name, group] of Map.groupBy(changes, ({ path }) => path.split('/', 1)[0] ?? '')) {
      const old = this.#seek(tree, name)
      const own = group.find(({ path }) => path === name)
      const inside = group.flatMap(({ path, after }) =>
        path === name ? [] : { path: path.slice(name.length + 1) as BytePath, after },
      )
      const wasFolder = old?.entry.mode === FOLDER_MODE
      let entry: Omit<Entry, 'path'> | undefined = own?.after ?? (own && !wasFolder ? undefined : old?.entry)
      if (!own?.after && inside[0]) {
        const folder = await this.#patched(wasFolder ? await this.#read(old.entry.oid) : '', inside)
        if (folder) entry = { mode: FOLDER_MODE, oid: this.#save(folder) }
        else if (wasFolder) entry = undefined
      }
      if (old) tree = tree.slice(0, old.start) + tree.slice(old.end)
      if (entry) tree = this.#inserted(tree, name, entry)
    }
    return tree
  }

  #inserted(tree: string, name: string, { mode, oid }: Omit<Entry, 'path'>): string {
    // Git orders a folder as if its name ended in a slash.
    const keyOf = (one: { name: string; mode: string }) =>
      one.mode === FOLDER_MODE ? `${one.name}/` : one.name
    const key = keyOf({ name, mode })
    const at = this.#entriesOf(tree).find((one) => keyOf(one) > key)?.start ?? tree.length
    return `${tree.slice(0, at)}${mode} ${name}\0${Buffer.from(oid, 'hex').toString('latin1')}${tree.slice(at)}`
  }

  #seek(tree: string, name: string) {
    const found = this.#entriesOf(tree).find((one) => one.name === name)
    if (!found) return undefined
    const oid = Buffer.from(tree.slice(tree.indexOf('\0', found.start) + 1, found.end), 'latin1').toString(
      'hex',
    )
    return { ...found, entry: { mode: found.mode, oid } }
  }

  *#entriesOf(tree: string) {
    const oidBytes = this.#format === 'sha1' ? 20 : 32
    for (let start = 0; start < tree.length; ) {
      const [space, nul] = [tree.indexOf(' ', start), tree.indexOf('\0', start)]
      const end = nul + 1 + oidBytes
      // Old tools wrote a folder's mode with a leading zero.
      const mode = tree.slice(tree[start] === '0' ? start + 1 : start, space)
      yield { mode, name: tree.slice(space + 1, nul), start, end }
      start = end
    }
  }

  #save(tree: string): string {
    const oid = this.write('tree', Buffer.from(tree, 'latin1'))
    remembered.set(oid, tree)
    return oid
  }

  async #read(oid: string): Promise<string> {
    const tree = remembered.get(oid) ?? (await this.#git(['cat-file', 'tree', oid])).stdout.toString('latin1')
    remembered.set(oid, tree)
    return tree
  }
}
