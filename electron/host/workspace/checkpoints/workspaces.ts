import { mkdir } from 'node:fs/promises'
import pLimit, { type LimitFunction } from 'p-limit'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { findDisplacement } from '../worktrees/displacement.ts'
import { openCheckout, openWorktree } from '../worktrees/worktree.ts'
import type { Records } from './checkpoints.ts'
import { LOCK } from './lock.ts'
import { findMissingStore, isStore } from './lost.ts'
import { requireUnarchived } from './preconditions.ts'
import { ReadWriteLock } from './read-write-lock.ts'
import { rollBackInterrupted } from './rollback.ts'
import { openStore } from './store.ts'
import { openWorkspace, type Trees, type Workspace } from './workspace.ts'

/** Opens each session's workspace once, so that everything that touches it shares one lock. */
export class Workspaces {
  readonly #layout: DataLayout
  readonly #log: SessionLog
  readonly #settings: Settings
  readonly #repositories: RepositoryTable
  readonly #locks = new Map<string, LimitFunction>()
  readonly #storeLocks = new Map<string, ReadWriteLock>()
  readonly #trees = new Map<string, Promise<Trees>>()
  readonly #opened = new Map<string, Promise<Workspace>>()

  constructor(layout: DataLayout, { log, settings }: Records, repositories: RepositoryTable) {
    this.#settings = settings
    this.#layout = layout
    this.#log = log
    this.#repositories = repositories
  }

  /** Guards a repository's checkpoint store: sessions use it together, and pruning has it alone. */
  storeLockOf(repositoryId: string): ReadWriteLock {
    return remember(this.#storeLocks, repositoryId, () => new ReadWriteLock())
  }

  /** `repositoryId` is needed only for a session that is not in the log yet. */
  trees(sessionId: string, repositoryId = this.#log.get(sessionId).workspace.repositoryId): Promise<Trees> {
    return rememberSuccess(this.#trees, sessionId, async () => {
      const folders = this.#layout.session(sessionId)
      await mkdir(folders.state, { recursive: true })
      // Noted before a new store hides the loss.
      if (!isStore(this.#layout.checkpointStore(repositoryId))) this.checkAll()
      const storeLock = this.storeLockOf(repositoryId)
      const store = await storeLock.read(() =>
        openStore(this.#layout.checkpointStore(repositoryId), this.#repositories.get(repositoryId)),
      )
      const lock = remember(this.#locks, sessionId, () => pLimit(1))
      return { sessionId, folders, store, [LOCK]: (work) => lock(() => storeLock.read(work)) }
    })
  }

  async open(idOrPrefix: string): Promise<Workspace> {
    const session = this.#log.get(idOrPrefix)
    const { id } = session
    const {
      origin,
      gitDir,
      repositoryId,
      worktree: path,
      branch,
      port,
      checkout,
      onlyReads,
      baseRef,
      folder,
    } = session.workspace
    requireUnarchived(session)
    if (!origin || !gitDir)
      throw new CoppiceError(
        'worktree-not-ready',
        'This session has no worktree yet. Wait for it to start, or retry it.',
      )
    const displacement = this.check(session)
    if (displacement) throw new CoppiceError(displacement.code, displacement.message)
    return rememberSuccess(this.#opened, id, async () => {
      const repository = this.#repositories.get(repositoryId)
      const worktree = await (checkout
        ? openCheckout(repository, baseRef, onlyReads ? 'read' : 'write')
        : openWorktree({ repository, path, gitDir, branch }))
      const workspace = { ...(await openWorkspace(await this.trees(id), worktree)), origin, port, folder }
      await rollBackInterrupted({ log: this.#log, settings: this.#settings }, workspace)
      return workspace
    })
  }

  /** Notes on the session whether its worktree and repository are where they were left. */
  check(session: Session) {
    const displacement =
      findDisplacement(this.#repositories.get(session.workspace.repositoryId), session) ??
      findMissingStore(this.#layout, session)
    if (displacement?.code !== session.workspace.displacement?.code)
      this.#log.append(session.id, { type: 'worktree.checked', displacement })
    return displacement
  }

  checkAll(): void {
    for (const session of this.#log.list()) this.check(session)
  }

  /** After the worktree or the repository has been moved or removed. */
  forget(id: string): void {
    this.#opened.get(id)?.then(
      ({ journal }) => journal.stop(),
      () => {},
    )
    this.#opened.delete(id)
    this.#trees.delete(id)
  }
}

/** For a workspace that belongs to no session, and has a store to itself. */
export const treesApart = ({ folders, store }: Pick<Trees, 'folders' | 'store'>): Trees => ({
  sessionId: newId(),
  folders,
  store,
  [LOCK]: pLimit(1),
})

function remember<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  const value = known.get(key) ?? make()
  known.set(key, value)
  return value
}

function rememberSuccess<Value>(known: Map<string, Promise<Value>>, key: string, make: () => Promise<Value>) {
  return remember(known, key, () =>
    make().catch((error) => {
      known.delete(key)
      throw error
    }),
  )
}
