import { existsSync } from 'node:fs'
import { relative } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { partsOf } from '#shared/session.ts'
import { listed, megabytes } from '#shared/words.ts'
import type { ArchivePlan } from '#shared/worktree.ts'
import { displayPath } from '../../base/git/byte-path.ts'
import { contains } from '../../base/paths.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { removeContainers } from '../../runtime/execution/container/engine.ts'
import type { Execution } from '../../runtime/execution/execution.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { allUncovered, saveCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import { requireUninterrupted } from '../../workspace/checkpoints/interruption.ts'
import type { Snapshot } from '../../workspace/checkpoints/snapshot.ts'
import { type Transaction, transact } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { pruneUnusedSnapshots } from '../../workspace/dependencies/provide.ts'
import { sharedFolders } from '../../workspace/dependencies/shared-folders.ts'
import { readReview } from '../../workspace/review/state.ts'
import { chooseKept, keptFolderOf, moveKept } from '../../workspace/worktrees/kept-files.ts'
import { isDependencyFolder } from '../../workspace/worktrees/lacking.ts'
import { removeFolder, removeWorktree } from '../../workspace/worktrees/remove.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import type { Scheduler } from '../turns/scheduler.ts'
import { wasEdited } from './irreplaceable.ts'
import { runTeardown } from './teardown.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  workspaces: Workspaces
  execution: Execution
  scheduler: Scheduler
  rules: RuleBook
}

/** Frees a session's worktree, and brings it back. */
export class Archiver {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  async preview(id: string): Promise<ArchivePlan> {
    const { log } = this.#context
    const plans = await Promise.all(
      [log.get(id), ...partsOf(log, log.get(id))].map((one) => this.#previewOne(one.id)),
    )
    return { dropped: plans.flatMap(({ dropped }) => dropped) }
  }

  async #previewOne(id: string): Promise<ArchivePlan> {
    const workspace = await this.#openIfPresent(id)
    if (!workspace) return { dropped: [] }
    const { dropped } = await transact(this.#context, workspace, async (transaction) => {
      await readReview(transaction)
      return planArchive(transaction, await transaction.read())
    })
    return { dropped }
  }

  async archive(idOrPrefix: string, force = false): Promise<ArchivePlan & { session: Session }> {
    const { log, scheduler } = this.#context
    const { id } = log.get(idOrPrefix)
    // Asked first too, so that a refusal does not stop the agent.
    if (!force) this.#requireNoLoss(await this.preview(id))
    return scheduler.whileStopped(id, async () => {
      await this.#context.execution.shells.close(id)
      const ofParts: ArchivePlan[] = []
      for (const part of partsOf(log, log.get(id)))
        if (part.status !== 'archived') ofParts.push(await this.archive(part.id, force))
      const teardownFault =
        (await this.tearDown(id)) ?? ofParts.find((one) => one.teardownFault)?.teardownFault
      const workspace = await this.#openIfPresent(id)
      const plan =
        workspace &&
        (await transact(this.#context, workspace, async (transaction) => {
          const snapshot = await transaction.read()
          const chosen = await planArchive(transaction, snapshot)
          if (!force) this.#requireNoLoss(chosen)
          await readReview(transaction)
          await saveCheckpoint(log, workspace, snapshot, { kind: 'safety', label: 'Before archive' })
          await this.shelve(id, chosen.kept)
          return chosen
        }))
      if (!plan) await this.shelve(id, [])
      return {
        session: log.get(id),
        dropped: [plan ?? [], ofParts].flat().flatMap(({ dropped }) => dropped),
        teardownFault,
      }
    })
  }

  /** For a session that is stopped. Returns why the command failed, which holds nothing back. */
  async tearDown(id: string): Promise<string | undefined> {
    const { readiness, checkout } = this.#context.log.get(id).workspace
    const workspace =
      readiness && !checkout && (await this.#context.workspaces.open(id).catch(() => undefined))
    return workspace ? runTeardown(this.#context, workspace) : undefined
  }

  /** Marks the session archived and removes its worktree, but for the `kept` paths. */
  async shelve(id: string, kept: string[]): Promise<void> {
    const { log, layout } = this.#context
    const session = log.get(id)
    // The user may have moved the worktree to a place of their own, and put something else there since it went.
    const vacating =
      Boolean(session.workspace.gitDir || session.workspace.vacating) ||
      contains(layout.home, session.workspace.worktree)
    // Logged before anything is moved, so that a host that is killed from here on finishes the job.
    log.append(id, {
      type: 'session.archived',
      kept: [...new Set([...session.workspace.kept, ...kept])],
      vacating,
    })
    await this.#context.execution.shells.close(id)
    this.#context.execution.terminals.forget(id)
    await this.#vacate(id)
  }

  async finishInterrupted(): Promise<void> {
    const unfinished = this.#context.log.list().filter(({ workspace: { vacating } }) => vacating)
    await Promise.allSettled(
      unfinished.map(({ id }) => this.#context.scheduler.whileStopped(id, () => this.#vacate(id))),
    )
  }

  async unarchive(idOrPrefix: string): Promise<Session> {
    const { log, scheduler } = this.#context
    const {
      id,
      status,
      workspace: { repositoryId },
    } = log.get(idOrPrefix)
    if (status !== 'archived') throw new CoppiceError('not-archived', 'This session is not archived.')
    requireTrust(this.#context.repositories.get(repositoryId))
    await scheduler.whileStopped(id, async () => {
      if (log.get(id).status !== 'archived') return
      await this.#vacate(id)
      log.append(id, { type: 'session.unarchived' })
      scheduler.wake(id)
    })
    return log.get(id)
  }

  /** A folder that is there but cannot be opened may hold unrecorded work, so opening it is left to refuse. */
  async #openIfPresent(id: string): Promise<Workspace | undefined> {
    const { log, workspaces } = this.#context
    const { gitDir, worktree } = log.get(id).workspace
    if (!gitDir || !existsSync(worktree)) return undefined
    const workspace = await workspaces.open(id)
    await requireUninterrupted(workspace, 'sandbox')
    return workspace
  }

  #requireNoLoss({ dropped }: ArchivePlan): void {
    const { settings } = this.#context
    const lost = dropped.filter(({ dependencies }) => !dependencies).map(({ path }) => path)
    if (lost.length === 0) return
    const limit = megabytes(settings.get('coppice.limits.archiveBytes'))
    throw new CoppiceError(
      'archive-would-lose',
      `An archive keeps ${limit} of ignored files, and no edit to shared dependencies, so ${listed(lost)} would be deleted for good. Move out what you need, or archive with --force.`,
    )
  }

  async #vacate(id: string): Promise<void> {
    const { log, repositories, workspaces, layout, settings } = this.#context
    const { vacating, repositoryId, worktree, kept, container } = log.get(id).workspace
    if (!vacating) return
    workspaces.forget(id)
    // With no engine to ask, the container is stopped already, and is no reason to keep the worktree.
    if (container) await removeContainers(settings, id).catch(() => {})
    await moveKept(worktree, keptFolderOf(worktree), kept)
    await removeWorktree(repositories.get(repositoryId), worktree)
    const { scratch, caches, layers, agents } = layout.session(id)
    for (const folder of [scratch, caches, layers, agents]) await removeFolder(folder)
    await pruneUnusedSnapshots(layout)
    log.append(id, { type: 'worktree.removed' })
  }
}

async function planArchive({ log, settings, workspace }: Transaction, snapshot: Snapshot) {
  // A shared folder is empty on the disk, and is shared again on unarchiving.
  const shared = sharedFolders(workspace).map(({ path }) => relative(workspace.worktree.path, path))
  const { kept, dropped } = await chooseKept(
    workspace.worktree.path,
    (await allUncovered(snapshot)).filter(({ path }) => !shared.includes(displayPath(path).slice(0, -1))),
    settings.get('coppice.limits.archiveBytes'),
  )
  for (const one of dropped) one.dependencies &&= !(await wasEdited(log, workspace, one.path))
  for (const path of shared)
    if (isDependencyFolder(path) && (await wasEdited(log, workspace, path)))
      dropped.push({ path, dependencies: false })
  return { kept, dropped }
}
