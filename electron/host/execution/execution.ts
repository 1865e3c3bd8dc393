import { availableParallelism } from 'node:os'
import type { Workspace } from '../checkpoints/workspace.ts'
import type { Settings } from '../settings/settings.ts'
import { type CommandOutcome, type CommandRequest, runCommand } from './command.ts'
import { type Place, type PlaceName, placeOpeners } from './places.ts'
import { PrivateGit } from './private-git.ts'
import type { Destination } from './sandbox.ts'
import { Slots } from './slots.ts'

export type NetworkJudge = (sessionId: string, destination: Destination) => Promise<boolean>

const IDLE_MS = 10 * 60_000

/** Opens the places where each session's commands run on first use, and closes them when it has gone quiet. */
export class Execution {
  readonly #settings: Settings
  readonly #dataFolder: string
  readonly #mayReach: NetworkJudge
  readonly #foreground: Slots
  readonly #places = new Map<string, Map<PlaceName, Promise<Place>>>()
  readonly #idleTimers = new Map<string, NodeJS.Timeout>()

  constructor(settings: Settings, dataFolder: string, mayReach: NetworkJudge) {
    this.#settings = settings
    this.#dataFolder = dataFolder
    this.#mayReach = mayReach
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
      mayReach: (destination) => this.#mayReach(sessionId, destination),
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
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#places.keys()].map((sessionId) => this.close(sessionId)))
  }

  /** After a restore. Call inside `workspace.exclusive`, with the session's places closed. */
  resetGit(workspace: Workspace): Promise<void> {
    return new PrivateGit(workspace).forgetBranch()
  }
}
