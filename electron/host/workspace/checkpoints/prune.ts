import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import type { Session } from '#shared/session.ts'
import { withEnvironment } from '../../base/git/run.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { listObjects, listStored, removeDrafts, replacePacks } from './packs.ts'
import type { CheckpointStore } from './store.ts'
import { rawIndexOf, writeTree } from './workspace.ts'

/**
 * Deletes what no remaining session's events or index reach. Call with the store's write lock.
 * `git prune` would also delete the store's copies of objects that the repository happens to have packed.
 */
export async function pruneStore(
  log: SessionLog,
  layout: DataLayout,
  store: CheckpointStore,
  remaining: Session[],
): Promise<void> {
  const roots = new Set<string>()
  for (const session of remaining) {
    const events = log.eventsOfType(
      session.id,
      'worktree.created',
      'checkpoint.created',
      'checkpoint.restored',
      'local-files.saved',
      'review.decided',
      'review.undone',
      'session.merged',
    )
    // Any field that names a tree or a blob is a root, so a field added later cannot be forgotten here.
    JSON.stringify([session, events], (key, value) => {
      if (typeof value === 'string' && /tree|blob/i.test(key) && /^[0-9a-f]{40,64}$/.test(value))
        roots.add(value)
      return value
    })
    const index = rawIndexOf(layout.session(session.id))
    if (existsSync(index)) roots.add(await writeTree(withEnvironment(store.own, { GIT_INDEX_FILE: index })))
  }
  const flags = ['--objects', '--no-object-names', '--missing=allow-any', '--ignore-missing', '--stdin']
  const { text } = await store.git(['rev-list', ...flags], {
    input: [...roots].map((oid) => `${oid}\n`).join(''),
  })
  const reachable = new Set(text.split('\n'))
  const { loose, packs } = await listStored(store)
  for (const [oid, file] of loose) if (!reachable.has(oid)) await rm(file)
  await removeDrafts(store)
  const stored = packs[0] ? await listObjects(store) : []
  const kept = stored.filter((oid) => reachable.has(oid))
  if (kept.length < stored.length)
    await replacePacks(
      store,
      packs,
      kept.filter((oid) => !loose.has(oid)),
    )
}
