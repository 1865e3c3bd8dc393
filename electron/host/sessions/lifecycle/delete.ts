import { existsSync } from 'node:fs'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { partsOf } from '#shared/session.ts'
import { listed } from '#shared/words.ts'
import type { DeletePlan } from '#shared/worktree.ts'
import { porcelain } from '../../base/git/porcelain.ts'
import { checkoutOf, isAncestor, resolveCommit, treeOf } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Backups } from '../../base/store/backups.ts'
import type { GrantTable } from '../../base/store/grant-table.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { PreferenceTable } from '../../base/store/preference-table.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { hasPrivateRefs } from '../../runtime/execution/private-git.ts'
import { tipsOfBase } from '../../workspace/checkpoints/base.ts'
import { carryChanges } from '../../workspace/checkpoints/carry.ts'
import {
  allCheckpoints,
  allUncovered,
  filesOf,
  uncoveredBy,
} from '../../workspace/checkpoints/checkpoints.ts'
import { findInterruption } from '../../workspace/checkpoints/interruption.ts'
import { removePins } from '../../workspace/checkpoints/pins.ts'
import { pruneStore } from '../../workspace/checkpoints/prune.ts'
import type { Uncovered } from '../../workspace/checkpoints/scan.ts'
import { type TreesTransaction, transact, transactOnTrees } from '../../workspace/checkpoints/transaction.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { keptFolderOf } from '../../workspace/worktrees/kept-files.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { checkoutGit, gitAt } from '../../workspace/worktrees/repositories.ts'
import type { Scheduler } from '../turns/scheduler.ts'
import type { Archiver } from './archive.ts'
import { findIrreplaceable } from './irreplaceable.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  preferences: PreferenceTable
  grants: GrantTable
  backups: Backups
  workspaces: Workspaces
  scheduler: Scheduler
  archiver: Archiver
}

/** Removes a session for good, unless that would lose work. */
export class Deleter {
  readonly #context: Context

  constructor(context: Context) {
    this.#context = context
  }

  async preview(idOrPrefix: string): Promise<DeletePlan> {
    const { log } = this.#context
    const plans = await Promise.all(
      [log.get(idOrPrefix), ...partsOf(log, log.get(idOrPrefix))].map(({ id }) => this.#previewOne(id)),
    )
    return {
      unmerged: plans.some(({ unmerged }) => unmerged),
      irreplaceable: plans.flatMap(({ irreplaceable }) => irreplaceable),
    }
  }

  async #previewOne(idOrPrefix: string): Promise<DeletePlan> {
    const { log, workspaces } = this.#context
    const session = log.get(idOrPrefix)
    const { id } = session
    const { branch, worktree } = session.workspace
    if (!session.workspace.files || session.workspace.checkout) return { unmerged: false, irreplaceable: [] }
    // What cannot be looked at may be anything.
    const unknown = { unmerged: true, irreplaceable: [] }
    if (workspaces.check(session) && existsSync(worktree)) return unknown
    const repository = this.#context.repositories.get(session.workspace.repositoryId)
    if (!existsSync(repository.path)) return unknown
    const trees = await workspaces.trees(id)
    const workspace = session.workspace.gitDir && existsSync(worktree) ? await workspaces.open(id) : undefined
    if (workspace && (await findInterruption(workspace))) return unknown
    const places = {
      root: workspace ? worktree : keptFolderOf(worktree),
      checkout: repository.path,
      workspace,
    }
    const judge = async (transaction: TreesTransaction, uncovered: Uncovered[]) => ({
      unmerged:
        (await hasPrivateRefs(trees.folders, branch)) ||
        !(await isMerged(transaction, checkoutGit(repository))),
      irreplaceable: await findIrreplaceable(transaction, uncovered, places),
    })
    return workspace
      ? transact(this.#context, workspace, async (transaction) =>
          judge(transaction, await allUncovered(await transaction.read())),
        )
      : transactOnTrees(this.#context, trees, async (transaction) =>
          judge(transaction, await uncoveredBy(trees, allCheckpoints(log, id).at(-1))),
        )
  }

  async delete(idOrPrefix: string, force = false): Promise<void> {
    const { log, layout, workspaces } = this.#context
    const session = log.get(idOrPrefix)
    const { id } = session
    const { repositoryId, branch, worktree } = session.workspace
    const repository = this.#context.repositories.get(repositoryId)
    // The checkout may have been one of several worktrees, and be gone.
    const git = existsSync(repository.commonDir) ? gitAt(repository.commonDir) : undefined
    const requireMerged = async () => {
      if (force) return
      const { unmerged, irreplaceable } = await this.preview(id)
      if (!unmerged && !irreplaceable[0]) return
      const losses = [
        unmerged && `work that ${session.workspace.baseRef} does not`,
        irreplaceable[0] && `files that no commit holds (${listed(irreplaceable, 10)})`,
      ]
      throw new CoppiceError(
        'unmerged-work',
        `This session has ${losses.filter(Boolean).join(', and ')}, and deleting it cannot be undone. Archive it instead, or delete with --force.`,
      )
    }
    if (git && !session.workspace.checkout) await requireNotCheckedOut(git, session)
    // Asked first too, so that a refusal does not stop the agent.
    await requireMerged()
    await this.#context.scheduler.whileStopped(id, async () => {
      await requireMerged()
      for (const part of partsOf(log, log.get(id))) await this.delete(part.id, true)
      await this.#context.archiver.tearDown(id)
      const trees = await workspaces.trees(id)
      const { store } = trees
      await transactOnTrees(this.#context, trees, async () => {
        // If the host is killed from here on, an archived session is left, to be deleted again.
        await this.#context.archiver.shelve(id, [])
        if (git && !session.workspace.checkout && (await resolveCommit(git, `refs/heads/${branch}`)))
          await porcelain(git, {}, (client) => client.deleteLocalBranch(branch, true))
        for (const folder of [keptFolderOf(worktree), layout.session(id).root]) await removeFolder(folder)
        this.#context.preferences.forgetSession(id)
        this.#context.grants.forget(id)
        // A trial's session has no conversation to erase.
        if (!session.scratch) this.#context.backups.noteDeleted(id)
        log.remove(id)
        workspaces.forget(id)
        if (git) await removePins(git, id)
      })
      await this.#context.backups.erase()
      await workspaces.storeLockOf(repositoryId).write(() =>
        pruneStore(
          log,
          layout,
          store,
          log.list().filter((other) => other.workspace.repositoryId === repositoryId),
        ),
      )
    })
  }
}

/** Judged by content, so work that was squashed or rebased into the base branch counts as merged. */
async function isMerged({ log, settings, trees }: TreesTransaction, git: Git): Promise<boolean> {
  const { baseRef, branch } = log.get(trees.sessionId).workspace
  const { baseCommit, baseTree, canonicalTree } = filesOf(log, trees)
  const tips = [baseCommit, ...(await tipsOfBase(git, baseRef))]
  const tip = await resolveCommit(git, `refs/heads/${branch}`)
  for (const target of tips) {
    const onto = await treeOf(git, target)
    const isIn = async (to: string) =>
      (await carryChanges(trees, settings, { from: baseTree, to, onto })) === onto
    const commitsAreIn =
      !tip ||
      (await isAncestor(git, tip, target)) ||
      (target !== baseCommit && (await isIn(await treeOf(git, tip))))
    if (commitsAreIn && (await isIn(canonicalTree))) return true
  }
  return false
}

async function requireNotCheckedOut(git: Git, { workspace: { branch, worktree } }: Session): Promise<void> {
  const folder = await checkoutOf(git, branch)
  if (!folder || folder === worktree) return
  throw new CoppiceError(
    'branch-in-use',
    `${branch} is checked out at ${folder}. Switch that checkout to another branch, then try again.`,
  )
}
