import { availableParallelism } from 'node:os'
import { basename } from 'node:path'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Transaction } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { sharedPaths } from '../../workspace/dependencies/shared-folders.ts'
import type { Review } from '../../workspace/review/review.ts'
import type { Destination } from '../policy/network.ts'
import type { RuleBook } from '../policy/rule-book.ts'
import { type CommandOutcome, type CommandRequest, runCommand } from './command.ts'
import { OpenPlaces } from './open-places.ts'
import type { LoginStores, PlaceName } from './place.ts'
import { PrivateGit } from './private-git.ts'
import { Servers } from './servers.ts'
import { Slots } from './slots.ts'
import type { CommandOutput } from './terminals/command-output.ts'
import type { Terminal } from './terminals/terminal.ts'
import { Terminals } from './terminals/terminals.ts'
import { UserShells } from './terminals/user-shells.ts'

interface Context {
  settings: Settings
  rules: RuleBook
  layout: DataLayout
  log: SessionLog
  workspaces: Workspaces
  review: Review
  network: { mayReach(sessionId: string, destination: Destination): Promise<boolean> }
  logins: LoginStores
}

interface Closable {
  close(sessionId: string): Promise<unknown>
}

export interface StartedCommand {
  terminal: Terminal
  output: CommandOutput
}

const IDLE_MS = 10 * 60_000
/** An agent program takes hundreds of megabytes, and a few seconds to start again. */
const AGENT_IDLE_MS = 60_000
const HELD_UP_MS = 500
const IN_THE_WAY = /\bE(BUSY|XDEV)\b|resource busy|cross-device link/i

/** Runs each session's commands, and closes its places when it has gone quiet. */
export class Execution {
  readonly places: OpenPlaces
  readonly terminals = new Terminals()
  readonly shells = new UserShells(this.terminals)
  readonly servers: Servers
  readonly #context: Context
  readonly #foreground: Slots
  /** The sessions that have a slot, and those whose connections wait for an answer. */
  readonly #commanding = new Set<string>()
  readonly #heldUp = new Map<Promise<boolean>, string>()
  readonly #companions: Closable[] = []
  readonly #users = new Set<{ sessionId: string }>()
  readonly #idleTimers = new Map<string, NodeJS.Timeout>()
  readonly #agentTimers = new Map<string, NodeJS.Timeout>()
  readonly #emptying = new Map<string, Promise<unknown>>()
  /** Commands that outlived their call, by session and terminal, so that the agent can learn how they ended. */
  readonly #background = new Map<string, Map<string, StartedCommand>>()

  constructor(context: Context) {
    this.#context = context
    this.places = new OpenPlaces({
      ...context,
      dataFolder: context.layout.home,
      mayReach: (id, to) => this.#lendingSlot(id, context.network.mayReach(id, to)),
    })
    this.servers = new Servers(this.places, this.shells, this.terminals)
    this.#foreground = new Slots(() => {
      const limit =
        context.settings.get('coppice.limits.foregroundCommands') ?? Math.max(4, 2 * availableParallelism())
      return limit + [...new Set(this.#heldUp.values())].filter((id) => this.#commanding.has(id)).length
    })
  }

  /** A command that waits for the user uses no processor, so another may run meanwhile. */
  #lendingSlot(sessionId: string, answer: Promise<boolean>): Promise<boolean> {
    const timer = setTimeout(() => {
      this.#heldUp.set(answer, sessionId)
      this.#foreground.admitWaiting()
    }, HELD_UP_MS)
    return answer.finally(() => {
      clearTimeout(timer)
      this.#heldUp.delete(answer)
    })
  }

  defaultPlace(sessionId: string): PlaceName {
    const { container, sandbox } = this.#context.rules.forSession(sessionId)
    return container ? 'container' : sandbox === 'off' ? 'outside' : 'sandbox'
  }

  run(workspace: Workspace, where: PlaceName, request: CommandRequest): Promise<CommandOutcome> {
    const { sessionId } = workspace
    const limits = {
      excerptBytes: this.#context.settings.get('coppice.limits.toolResultBytes'),
      fileBytes: this.#context.settings.get('coppice.limits.commandOutputBytes'),
    }
    if (this.#foreground.full) request.onOutput('Waiting for another command to finish.\n')
    return this.#foreground.use(request.signal, async () => {
      const place = await this.places.get(workspace, where)
      const started = this.#background.get(sessionId) ?? new Map<string, StartedCommand>()
      this.#background.set(sessionId, started)
      this.#commanding.add(sessionId)
      const outcome = await runCommand(place, workspace, limits, request, (terminal, output) =>
        started.set(terminal.info.id, { terminal: this.terminals.add(sessionId, terminal), output }),
      ).finally(() => this.#commanding.delete(sessionId))
      this.servers.lookSoon(sessionId)
      if (typeof outcome.ending === 'number') started.delete(outcome.terminalId)
      return outcome
    })
  }

  /** Call before the host reads or writes paths that `text` names. Only a running sandbox shows a shared folder. */
  async mountShared(workspace: Workspace, text: string): Promise<void> {
    const { sessionId } = workspace
    if (
      this.places.sandboxOf(sessionId) ||
      !sharedPaths(workspace).some((path) => text.includes(basename(path)))
    )
      return
    if (this.defaultPlace(sessionId) !== 'sandbox') return this.places.unshare(workspace)
    await this.keepOpen(sessionId, () => this.places.get(workspace, 'sandbox'))
  }

  /** After a command. Returns the name of a shared folder that it could not move or remove. */
  async unshareIfInTheWay(workspace: Workspace, output: string): Promise<string | undefined> {
    if (!IN_THE_WAY.test(output)) return undefined
    const { mounts } = this.places.sandboxOf(workspace.sessionId) ?? {}
    const paths = sharedPaths(workspace).filter(
      (path) => !mounts?.restricts(path) && output.includes(basename(path)),
    )
    await this.places.unshare(workspace, paths)
    return paths[0] && basename(paths[0])
  }

  backgroundCommand(sessionId: string, terminalId: string): StartedCommand | undefined {
    return this.#background.get(sessionId)?.get(terminalId)
  }

  /** Keeps the session's places open during `work`, and for a while after, for servers it left running. */
  async keepOpen<Result>(sessionId: string, work: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idleTimers.get(sessionId))
    this.#idleTimers.delete(sessionId)
    const user = { sessionId }
    this.#users.add(user)
    try {
      if (this.#emptying.has(sessionId)) await this.#emptying.get(sessionId)
      return await work()
    } finally {
      this.#users.delete(user)
      this.servers.lookSoon(sessionId)
      clearTimeout(this.#idleTimers.get(sessionId))
      const timer = setTimeout(async () => {
        const isInUse =
          this.#isUsed(sessionId) ||
          this.#isWatched(sessionId) ||
          (await this.servers.hasVisitors(sessionId, IDLE_MS))
        if (this.#idleTimers.get(sessionId) !== timer) return
        await (isInUse ? timer.refresh() : this.close(sessionId))
      }, IDLE_MS)
      this.#idleTimers.set(sessionId, timer.unref())
      clearTimeout(this.#agentTimers.get(sessionId))
      if (this.#context.rules.agents.has(sessionId))
        this.#agentTimers.set(
          sessionId,
          setTimeout(() => this.closeIfEmpty(sessionId), AGENT_IDLE_MS).unref(),
        )
    }
  }

  /** Ends a sandbox in which nothing runs but a resting agent program. The next turn starts both again. */
  closeIfEmpty(sessionId: string): void {
    const sandbox = this.places.sandboxOf(sessionId)
    const isFree = () =>
      !this.#isUsed(sessionId) && this.#context.rules.agents.get(sessionId)?.cannotResume !== true
    if (!sandbox || !isFree() || this.#emptying.has(sessionId)) return
    const emptying = sandbox
      .hasProcesses()
      .then((isBusy) => (!isBusy && isFree() ? this.places.closeSandbox(sessionId) : undefined))
    this.#emptying.set(
      sessionId,
      emptying.catch(() => {}).finally(() => this.#emptying.delete(sessionId)),
    )
  }

  #isUsed(sessionId: string): boolean {
    return [...this.#users].some((one) => one.sessionId === sessionId)
  }

  #isWatched(sessionId: string): boolean {
    const hasShell = this.terminals
      .list(sessionId)
      .some((one) => one.owner === 'user' && one.sandboxed && one.running)
    if (hasShell) return true
    const commands = [...(this.#background.get(sessionId)?.values() ?? [])]
    return commands.some(({ terminal }) => terminal.running && terminal.listenerCount('output') > 0)
  }

  /** For what runs for a session outside its places, and has to end with them. */
  closeWith(...companions: Closable[]): void {
    this.#companions.push(...companions)
  }

  /** Ends every process that the agent started. */
  async close(sessionId: string): Promise<void> {
    this.#background.delete(sessionId)
    await Promise.all(this.#companions.map((companion) => companion.close(sessionId)))
    // Recorded now, so that edits from here on are known to be the user's. If it fails, they count as unknown.
    if (await this.places.close(sessionId))
      for (const id of [sessionId, ...(this.#context.log.find(sessionId)?.parts ?? [])])
        await this.#context.review.refresh(id).catch(() => {})
    this.servers.lookSoon(sessionId)
  }

  async closeAll(): Promise<void> {
    await Promise.all([
      ...this.places.sessions.map((sessionId) => this.close(sessionId)),
      this.shells.close(),
    ])
  }

  /** After a restore. The session's places must be closed. */
  resetGit(transaction: Transaction): Promise<void> {
    return PrivateGit.forgetBranch(transaction)
  }
}
