import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { listIgnored } from '../../base/git/ignored.ts'
import { platform } from '../../base/platform/index.ts'
import { rawReader, type Workspace } from '../checkpoints/workspace.ts'

const QUIET_MS = 150

/** Yields at once, then after each burst of changes to the files or the branch, until `signal` aborts. */
export async function* followDisk(workspace: Workspace, signal?: AbortSignal): AsyncGenerator<void> {
  const { subscribe } = await import('@parcel/watcher')
  const { path, gitDir } = workspace.worktree
  let changed = Promise.withResolvers<void>()
  const wake = () => changed.resolve()
  const ignored = await listIgnored(rawReader(workspace), workspace.excludes)
  // The watcher reads a path with any of these characters as a pattern.
  const ignore = ignored
    .filter((one) => one.endsWith('/') && !/[*?[\](){}!\\]/.test(one))
    .map((one) => join(path, displayPath(one)))
  // Named, or it would first try to start Watchman.
  const backend = platform.files.watcherBackend
  const watches = await Promise.allSettled([
    subscribe(path, wake, { backend, ignore }),
    subscribe(gitDir, wake, { backend }),
  ])
  signal?.addEventListener('abort', wake)
  try {
    const failure = watches.find((watch) => watch.status === 'rejected')
    if (failure) {
      const message =
        'The worktree cannot be watched, so edits made elsewhere show only when you come back to this window. On Linux, raise fs.inotify.max_user_watches.'
      throw new CoppiceError('watch-failed', message, messageOf(failure.reason))
    }
    while (!signal?.aborted) {
      const startedAt = performance.now()
      yield
      // Resting as long as the work took keeps a busy worktree from taking a whole core.
      const rest = Math.max(QUIET_MS, performance.now() - startedAt)
      await changed.promise
      await sleep(rest)
      if (!signal?.aborted) changed = Promise.withResolvers()
    }
  } finally {
    for (const watch of watches)
      if (watch.status === 'fulfilled') await watch.value.unsubscribe().catch(() => {})
  }
}
