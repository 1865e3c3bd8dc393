// The one way into a workspace. Whatever needs the lock takes a transaction, so it cannot be called without one.

import type { BytePath } from '../../base/git/byte-path.ts'
import { listIgnored } from '../../base/git/ignored.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { branchTip } from '../worktrees/worktree.ts'
import type { Records } from './checkpoints.ts'
import type { FinishedCommand } from './doubt.ts'
import { LOCK } from './lock.ts'
import { observe, record } from './record.ts'
import { lastSnapshot, type Snapshot, takeSnapshot } from './snapshot.ts'
import { asItEnded, madeIgnored, noteStepEnd } from './step-end.ts'
import { rawReader, type Trees, type Workspace } from './workspace.ts'
import type { Step } from './writers.ts'

/** On a session's checkpoints alone. It needs no worktree. */
export interface TreesTransaction extends Records {
  readonly trees: Trees
}

/** A step that has begun. It outlasts the transaction, so that the user can review while a command runs. */
export interface OpenStep {
  step: Step
  wasQuiet: boolean
  leave(): void
}

export interface Ending {
  command?: FinishedCommand
  extent?: 'all' | 'journal'
  /** Called once later changes can be told from the step's, if that is before the checkpoint. The rest waits for it. */
  onNoted?(): Promise<unknown>
}

class Transaction implements TreesTransaction {
  readonly log: SessionLog
  readonly settings: Settings
  readonly workspace: Workspace
  readonly trees: Trees
  #files?: Snapshot
  #areRecorded = false

  constructor({ log, settings }: Records, workspace: Workspace) {
    this.log = log
    this.settings = settings
    this.workspace = workspace
    this.trees = workspace
  }

  /** The files, with whatever has changed recorded as a checkpoint. They are scanned only the first time. */
  async read(): Promise<Snapshot> {
    if (this.#files && this.#areRecorded) return this.#files
    return this.#recorded(await observe(this, this.workspace, true))
  }

  /** As `read`, but leaves a process that is still writing to finish, so that looking makes no flood of checkpoints. */
  async glance(): Promise<Snapshot> {
    if (!this.#files) this.#areRecorded = false
    this.#files ??= await observe(this, this.workspace, false)
    return this.#files
  }

  /** The files as an earlier transaction left them, for a reader who has just been told of those. */
  async recall(): Promise<Snapshot> {
    return this.#files ?? lastSnapshot(this.workspace) ?? this.glance()
  }

  /** The files with nothing recorded, for a restore, whose own event records them. */
  scan(written?: BytePath[]): Promise<Snapshot> {
    this.#files = undefined
    return takeSnapshot(this.workspace, this.settings, written)
  }

  /** Has Coppice itself change the files or the branch. */
  async write(step: Step, work: () => Promise<void>): Promise<Snapshot> {
    await this.read()
    const open = this.resume(step)
    await work().catch(async (error) => {
      await this.end(open, { extent: 'all' })
      throw error
    })
    return this.end(open, { extent: 'all' })
  }

  /** What changes from here to `end` is the step's own. */
  async begin(step: Step): Promise<OpenStep> {
    if (step.by === 'agent') await this.#watch()
    await observe(this, this.workspace, true, 'journal')
    if (step.by === 'agent') this.workspace.hardLinks.beforeProgram()
    return this.resume(step)
  }

  /** Spares the next step the start of the journal, and the scan that has to follow that. */
  async prepareForStep(): Promise<void> {
    if (await this.#watch()) await observe(this, this.workspace, true, 'journal')
  }

  #watch(): Promise<boolean> {
    const { workspace } = this
    return workspace.journal.start(
      () => branchTip(workspace.worktree),
      () => listIgnored(rawReader(workspace), workspace.excludes),
    )
  }

  /** Begins a step on files that have just been recorded. */
  resume(step: Step): OpenStep {
    const { writers } = this.workspace
    return { step, wasQuiet: !writers.isUnattended, leave: writers.begin(step) }
  }

  async end(
    { step, wasQuiet, leave }: OpenStep,
    { command, extent, onNoted }: Ending = {},
  ): Promise<Snapshot> {
    const { workspace, settings } = this
    this.#files = undefined
    const quiet = await workspace.writers.areQuiet()
    const noted = onNoted && (await noteStepEnd(workspace, settings).catch(() => undefined))
    async function recordStep(records: Records) {
      if (noted) await onNoted?.()
      const isAllSeen = wasQuiet && quiet && (await step.isTraceable?.())
      const now = await takeSnapshot(workspace, settings, extent ?? (isAllSeen ? 'journal' : 'verified'))
      const own = noted ? await asItEnded(workspace, noted, now) : now
      const leavesLocal = noted && !(await madeIgnored(workspace, noted, now))
      await record(records, workspace, own, { command, leavesLocal })
      return now
    }
    const files = await recordStep(this).finally(leave)
    if (quiet) workspace.writers.trustAgain()
    // What was done meanwhile is no part of the step.
    if (noted) await record(this, workspace, files)
    return this.#recorded(files)
  }

  #recorded(files: Snapshot): Snapshot {
    this.#files = files
    this.#areRecorded = true
    return files
  }
}

export type { Transaction }

export function transact<Result>(
  records: Records,
  workspace: Workspace,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return workspace[LOCK](() => work(new Transaction(records, workspace)))
}

export function transactOnTrees<Result>(
  { log, settings }: Records,
  trees: Trees,
  work: (transaction: TreesTransaction) => Promise<Result>,
): Promise<Result> {
  return trees[LOCK](() => work({ log, settings, trees }))
}

/** For what moves refs and reads no file. */
export const withRefs = <Result>(trees: Trees, work: () => Promise<Result>) => trees[LOCK](work)

/** Runs a program as one step. The workspace is free meanwhile. */
export async function runStep<Result>(
  records: Records,
  workspace: Workspace,
  step: Step,
  work: () => Promise<Result>,
): Promise<Result> {
  const open = await transact(records, workspace, (transaction) => transaction.begin(step))
  return work().finally(() =>
    transact(records, workspace, (transaction) => transaction.end(open, { extent: 'all' })),
  )
}
