// A checkpoint stores each changed file whole. Packing later keeps only the differences between versions.
import { readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { CheckpointStore } from './store.ts'

const LEAST_LOOSE_BYTES = 4 * 2 ** 20
/** Packing rewrites all that is packed, so it waits until there is this share of that to add. */
const LEAST_LOOSE_SHARE = 0.25
const MOST_PACKS = 20

/** With one thread and little memory, because sessions are at work meanwhile. */
const GENTLY = ['-q', '--delta-base-offset', '--threads=1', '--window-memory=256m']

/** Object ids and the files that hold them. Drafts are left out. */
export async function listStored({ path }: CheckpointStore) {
  const objects = join(path, 'objects')
  const [loose, packs] = [new Map<string, string>(), [] as string[]]
  for (const name of await readdir(objects, { recursive: true })) {
    if (/^\w\w\/[0-9a-f]{38,}$/.test(name)) loose.set(name.replace('/', ''), join(objects, name))
    else if (/^pack\/pack-\w+\.idx$/.test(name)) packs.push(join(objects, name.slice(0, -4)))
  }
  return { loose, packs }
}

export async function listObjects({ own }: CheckpointStore): Promise<string[]> {
  const { text } = await own(['cat-file', '--batch-all-objects', '--batch-check=%(objectname)'])
  return text ? text.split('\n') : []
}

async function bytesOf(files: Iterable<string>): Promise<number> {
  let bytes = 0
  for (const file of files) bytes += (await stat(file)).blocks * 512
  return bytes
}

/** Call with the store's read lock. Others may go on using the store. */
export async function packIfWorthwhile(store: CheckpointStore, signal: AbortSignal): Promise<void> {
  const { loose, packs } = await listStored(store)
  const [looseBytes, packedBytes] = [
    await bytesOf(loose.values()),
    await bytesOf(packs.map((pack) => `${pack}.pack`)),
  ]
  if (packs.length < MOST_PACKS && looseBytes < Math.max(LEAST_LOOSE_BYTES, packedBytes * LEAST_LOOSE_SHARE))
    return
  await replacePacks(store, packs, await listObjects(store), signal)
  for (const file of loose.values()) await rm(file, { force: true })
}

/** Writes `oids` as one pack, and only then removes the `old` ones. */
export async function replacePacks(
  { own, path }: CheckpointStore,
  old: string[],
  oids: string[],
  signal?: AbortSignal,
): Promise<void> {
  const stem = join(path, 'objects/pack/pack')
  const input = oids.map((oid) => `${oid}\n`).join('')
  const made = input && (await own(['pack-objects', ...GENTLY, stem], { input, signal })).text
  for (const pack of old.filter((one) => one !== `${stem}-${made}`))
    for (const ending of ['idx', 'pack', 'rev']) await rm(`${pack}.${ending}`, { force: true })
}

/** What a git that was killed has left. It may hold what a deleted session wrote. Call with the store's write lock. */
export async function removeDrafts({ path }: CheckpointStore): Promise<void> {
  const folder = join(path, 'objects/pack')
  const names = await readdir(folder).catch((): string[] => [])
  for (const name of names)
    if (name.startsWith('tmp_') || !names.includes(name.replace(/\.\w+$/, '.idx')))
      await rm(join(folder, name), { force: true })
}
