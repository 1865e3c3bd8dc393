// The one way into a workspace. Whatever needs the lock takes a transaction, so it cannot be called without one.
import type { BytePath } from '../../base/git/byte-path.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Records } from './checkpoints.ts'
import type { FinishedCommand } from './doubt.ts'
import { LOCK } from './lock.ts'
import { observe, record } from './record.ts'
import { lastSnapshot, type Snapshot, takeSnapshot } from './snapshot.ts'
import type { Trees, Workspace } from './workspace.ts'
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
      await this.end(open)
      throw error
    })
    return this.end(open)
  }

  /** What changes from here to `end` is the step's own. */
  async begin(step: Step): Promise<OpenStep> {
    const { writers, journal, hardLinks } = this.workspace
    const extent = writers.isUnattended ? 'all' : 'journal'
    const { head, ignored } = await observe(this, this.workspace, true, extent)
    if (step.isTraceable) await journal.start(head, ignored)
    else if (step.by === 'agent') hardLinks.beforeProgram()
    return this.resume(step)
  }

  /** Begins a step on files that have just been recorded. */
  resume(step: Step): OpenStep {
    const { writers } = this.workspace
    return { step, wasQuiet: !writers.isUnattended, leave: writers.begin(step) }
  }

  async end({ step, wasQuiet, leave }: OpenStep, command?: FinishedCommand): Promise<Snapshot> {
    const { workspace } = this
    this.#files = undefined
    const quiet = await workspace.writers.areQuiet()
    const extent = step.isTraceable && wasQuiet && quiet ? 'journal' : 'all'
    const files = await takeSnapshot(workspace, this.settings, extent)
      .then((taken) => record(this, workspace, taken, command))
      .finally(leave)
    if (quiet) workspace.writers.trustAgain()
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
  return work().finally(() => transact(records, workspace, (transaction) => transaction.end(open)))
}
