import { availableParallelism } from 'node:os'
import { CoppiceError } from '#shared/problem.ts'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Settings } from '../settings/settings.ts'
import { type CommandOutcome, type CommandRequest, runCommand } from './command.ts'
import { forwardPort } from './forward.ts'
import { type Place, type PlaceName, placeOpeners } from './places.ts'
import { PrivateGit } from './private-git.ts'
import type { Destination } from './sandbox.ts'
import { Slots } from './slots.ts'

export interface SessionHooks {
  mayReach(sessionId: string, destination: Destination): Promise<boolean>
  /** Called once the session's last process has gone. */
  closed(sessionId: string): Promise<void>
}

const IDLE_MS = 10 * 60_000

/** Opens the places where each session's commands run on first use, and closes them when it has gone quiet. */
export class Execution {
  readonly #settings: Settings
  readonly #dataFolder: string
  readonly #hooks: SessionHooks
  readonly #foreground: Slots
  readonly #places = new Map<string, Map<PlaceName, Promise<Place>>>()
  readonly #idleTimers = new Map<string, NodeJS.Timeout>()

  constructor(settings: Settings, dataFolder: string, hooks: SessionHooks) {
    this.#settings = settings
    this.#dataFolder = dataFolder
    this.#hooks = hooks
    this.#foreground = new Slots(
      () => settings.get('coppice.limits.foregroundCommands') ?? Math.max(4, 2 * availableParallelism()),
    )
  }

  get defaultPlace(): PlaceName {
    return this.#settings.get('chat.agent.sandbox.enabled') === 'off' ? 'outside' : 'sandbox'
  }

  run(workspace: Workspace, where: PlaceName, request: CommandRequest): Promise<CommandOutcome> {
    const limits = {
      excerptBytes: this.#settings.get('coppice.limits.toolResultBytes'),
      fileBytes: this.#settings.get('coppice.limits.commandOutputBytes'),
    }
    return this.#foreground.use(request.signal, async () =>
      runCommand(await this.place(workspace, where), workspace, limits, request),
    )
  }

  place(workspace: Workspace, name: PlaceName): Promise<Place> {
    const { sessionId } = workspace
    const places = this.#places.get(sessionId) ?? new Map<PlaceName, Promise<Place>>()
    this.#places.set(sessionId, places)
    const known = places.get(name)
    if (known) return known
    const opening = placeOpeners[name]({
      workspace,
      settings: this.#settings,
      dataFolder: this.#dataFolder,
      mayReach: (destination) => this.#hooks.mayReach(sessionId, destination),
    }).then((place) => {
      const probe = () => place.supervisor.hasProcesses()
      workspace.writers.probes.add(probe)
      void place.supervisor.ended.then(() => workspace.writers.probes.delete(probe))
      return place
    })
    places.set(name, opening)
    const forget = () => places.delete(name)
    void opening.then(({ supervisor }) => supervisor.ended).then(forget, forget)
    return opening
  }

  /** Keeps the session's places open during `work`, and for a while after, for servers it left running. */
  async keepOpen<Result>(sessionId: string, work: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idleTimers.get(sessionId))
    try {
      return await work()
    } finally {
      clearTimeout(this.#idleTimers.get(sessionId))
      this.#idleTimers.set(sessionId, setTimeout(() => this.close(sessionId), IDLE_MS).unref())
    }
  }

  /** Ends every process that the session started. */
  async close(sessionId: string): Promise<void> {
    const places = [...(this.#places.get(sessionId)?.values() ?? [])]
    this.#places.delete(sessionId)
    await Promise.allSettled(places.map(async (place) => (await place).supervisor.stop()))
    if (places.length > 0) await this.#hooks.closed(sessionId)
  }

  /** Where the user reaches what the session serves on its port. */
  async serverUrl({ sessionId, port }: Workspace): Promise<string> {
    for (const [name, opening] of this.#places.get(sessionId) ?? []) {
      const { supervisor } = await opening
      const connection = await supervisor.connect(port)
      if (!connection) continue
      connection.destroy()
      const apart = name === 'sandbox' && process.platform === 'linux'
      return apart ? `http://127.0.0.1:${await forwardPort(supervisor, port)}/` : `http://localhost:${port}/`
    }
    throw new CoppiceError(
      'nothing-served',
      `Nothing in this session listens on its port, ${port}. Ask the agent to start the server on $PORT.`,
    )
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#places.keys()].map((sessionId) => this.close(sessionId)))
  }

  /** After a restore. Call inside `workspace.exclusive`, with the session's places closed. */
  resetGit(workspace: Workspace): Promise<void> {
    return new PrivateGit(workspace).forgetBranch()
  }
}
