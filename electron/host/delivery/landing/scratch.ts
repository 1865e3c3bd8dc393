import { once } from 'node:events'
import { resolve } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { isActive } from '#shared/task.ts'
import { count } from '#shared/words.ts'
import { type BytePath, displayPath } from '../../base/git/byte-path.ts'
import { listIgnored } from '../../base/git/ignored.ts'
import { diffTrees } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Deleter } from '../../sessions/lifecycle/delete.ts'
import type { Starter } from '../../sessions/lifecycle/start.ts'
import type { Messages } from '../../sessions/turns/messages.ts'
import type { Scheduler } from '../../sessions/turns/scheduler.ts'
import { transact } from '../../workspace/checkpoints/transaction.ts'
import { rawReader, type Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { writeFiles } from '../../workspace/checkpoints/write-files.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import type { Branch } from '../base-branch.ts'

interface Context {
  log: SessionLog
  settings: Settings
  repositories: RepositoryTable
  workspaces: Workspaces
  scheduler: Scheduler
  messages: Messages
  starter: Starter
  deleter: Deleter
}

/** A session with no agent. It is prepared as any other, so the checks find the same setup, sandbox and approvals. */
export class Scratch {
  id?: string
  /** The ignored paths that the setup left. */
  #prepared?: Set<BytePath>
  #hadOtherSetup = false
  readonly #context: Context
  readonly #sessions: Session[]
  readonly #base: Branch
  readonly #commands: string[]
  readonly #signal?: AbortSignal

  constructor(context: Context, sessions: Session[], base: Branch, commands: string[], signal?: AbortSignal) {
    this.#context = context
    this.#sessions = sessions
    this.#base = base
    this.#commands = commands
    this.#signal = signal
  }

  async open(): Promise<void> {
    if (this.id || this.#commands.length === 0) return
    const [
      {
        workspace: { repositoryId, container },
      },
    ] = this.#sessions as [Session]
    const { name: baseRef, tip: baseCommit } = this.#base
    const about = {
      title: `Trial of ${count(this.#sessions.length, 'session')}`,
      model: '',
      scratch: true,
      container,
      baseRef,
      baseCommit,
    }
    this.id = (
      await this.#context.starter.launch(this.#context.repositories.get(repositoryId), newId(), about, [])
    ).id
  }

  /** The first check that does not pass on `tree`. */
  async check(tree: string): Promise<{ command: string; output: string } | undefined> {
    const context = this.#context
    const { log } = context
    const { id } = this
    if (!id) return undefined
    await this.#rested(id)
    const workspace = await context.workspaces.open(id)
    await context.scheduler.whileStopped(id, () => this.#removeLeftovers(workspace))
    await transact(context, workspace, async (transaction) => {
      const changes = await diffTrees(workspace.store.git, (await transaction.read()).canonicalTree, tree)
      await transaction.write({ by: 'script', label: 'Combined' }, () =>
        writeFiles(workspace, changes, 'canonical'),
      )
    })
    // The sessions may have changed what the setup command installs.
    const hasOtherSetup = changesSetup(await diffTrees(workspace.store.git, workspace.origin.baseTree, tree))
    const again = hasOtherSetup || this.#hadOtherSetup ? [{ type: 'worktree.prepared' as const }] : []
    this.#hadOtherSetup = hasOtherSetup
    const { seq } = await context.messages.resume(log.get(id), undefined, ...again, {
      type: 'checks.requested',
    })
    await this.#rested(id)
    const runs = log.eventsOfType(id, 'check.ran').filter((run) => run.seq > seq)
    for (const command of this.#commands) {
      const run = runs.find(({ result }) => result.command === command)
      if (!run)
        throw new CoppiceError(
          'trial-stopped',
          `\`${command}\` was not allowed to run, so the trial has ended.`,
        )
      if (run.result.outcome !== 'passed')
        return { command, output: [run.shown.output, run.shown.note].filter(Boolean).join('\n') }
    }
    return undefined
  }

  async close(): Promise<void> {
    if (this.id) await this.#context.deleter.delete(this.id, true)
    this.id = undefined
  }

  /** Build output from one set of files could make the next pass, or fail. */
  async #removeLeftovers(workspace: Workspace): Promise<void> {
    const ignored = await listIgnored(rawReader(workspace), workspace.excludes)
    this.#prepared ??= new Set(ignored)
    for (const path of ignored)
      if (!this.#prepared.has(path)) await removeFolder(resolve(workspace.worktree.path, displayPath(path)))
  }

  async #rested(id: string): Promise<void> {
    const { log } = this.#context
    while (isActive(log.get(id))) await once(log, 'appended', { signal: this.#signal })
    const { status, problem } = log.get(id)
    if (status !== 'review')
      throw new CoppiceError('trial-stopped', problem?.message ?? 'The trial was stopped.', problem?.detail)
  }
}

const MANIFEST =
  /(^|\/)(package\.json|.*[-.]lock(\.\w+)?|requirements.*\.txt|pyproject\.toml|go\.(mod|sum)|Cargo\.toml|Gemfile)$/

const changesSetup = (changes: { path: string }[]) => changes.some(({ path }) => MANIFEST.test(path))

/** Those that a killed host left behind. */
export async function removeScratchSessions(context: Context): Promise<void> {
  for (const { id } of context.log.list().filter(({ scratch }) => scratch))
    await context.deleter.delete(id, true).catch(() => {})
}
