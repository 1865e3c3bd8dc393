import { EventEmitter } from 'node:events'
import type { Duplex } from 'node:stream'
import { CoppiceError } from '#shared/problem.ts'
import { platform } from '../../base/platform/index.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { forwardPort, isVisited } from './forward.ts'
import type { OpenPlaces } from './open-places.ts'
import type { PlaceName } from './place.ts'
import type { Supervisor } from './supervisor.ts'
import type { Terminals } from './terminals/terminals.ts'
import type { UserShells } from './terminals/user-shells.ts'

const FIRST_LOOK_MS = 500
const LAST_LOOK_MS = 16_000
const MOST_PORTS = 8

/** The servers that sessions' commands have started, and the ways to reach them. */
export class Servers extends EventEmitter<{ changed: [] }> {
  /** By session, as last seen. */
  readonly ports: Record<string, number[]> = {}
  readonly #places: OpenPlaces
  readonly #shells: UserShells
  readonly #terminals: Terminals
  readonly #timers = new Map<string, NodeJS.Timeout>()

  constructor(places: OpenPlaces, shells: UserShells, terminals: Terminals) {
    super()
    this.setMaxListeners(0)
    this.#places = places
    this.#shells = shells
    this.#terminals = terminals
    terminals.on('changed', (sessionId) => this.lookSoon(sessionId))
  }

  /** Looks ever more rarely, and stops once nothing is served or running. */
  lookSoon(sessionId: string, afterMs = FIRST_LOOK_MS): void {
    clearTimeout(this.#timers.get(sessionId))
    const timer = setTimeout(async () => {
      const ports = await this.#look(sessionId)
      if (this.#timers.get(sessionId) !== timer) return
      this.#timers.delete(sessionId)
      const mayYetServe = this.#terminals.list(sessionId).some(({ running }) => running)
      if (afterMs < LAST_LOOK_MS || ports[0] || mayYetServe)
        this.lookSoon(sessionId, Math.min(2 * afterMs, LAST_LOOK_MS))
    }, afterMs)
    this.#timers.set(sessionId, timer.unref())
  }

  /** Where the user reaches a port. By default the session's own, or else the lowest that is served. */
  async urlOf({ sessionId, port: own }: Workspace, asked?: number): Promise<string> {
    const served = await this.#look(sessionId)
    for (const port of asked ? [asked] : [own, ...served]) {
      for (const [name, supervisor] of await this.#supervisors(sessionId)) {
        if (!(await serves(name, supervisor, port))) continue
        const apart = name === 'container' || (name === 'sandbox' && platform.sandbox.ownNetwork)
        return apart
          ? `http://127.0.0.1:${await forwardPort(supervisor, port)}/`
          : `http://localhost:${port}/`
      }
    }
    throw new CoppiceError(
      'nothing-served',
      `Nothing in this session listens on ${asked ? `port ${asked}` : `its port, ${own}`}. Ask the agent to start the server on $PORT.`,
    )
  }

  /** The way to a server that runs in the session's sandbox or container, if one has that port. */
  async contained(sessionId: string, port: number): Promise<(() => Promise<Duplex | undefined>) | undefined> {
    for (const [name, supervisor] of await this.#supervisors(sessionId))
      if (name !== 'outside' && (await serves(name, supervisor, port))) return () => supervisor.connect(port)
    return undefined
  }

  async hasVisitors(sessionId: string, withinMs: number): Promise<boolean> {
    return (await this.#supervisors(sessionId)).some(([, supervisor]) => isVisited(supervisor, withinMs))
  }

  async #look(sessionId: string): Promise<number[]> {
    const supervisors = await this.#supervisors(sessionId)
    const found = await Promise.all(supervisors.map(([, supervisor]) => supervisor.listeningPorts()))
    const ports = [...new Set(found.flat())].sort((a, b) => a - b).slice(0, MOST_PORTS)
    if (ports.join() === (this.ports[sessionId]?.join() ?? '')) return ports
    if (ports[0]) this.ports[sessionId] = ports
    else delete this.ports[sessionId]
    this.emit('changed')
    return ports
  }

  async #supervisors(sessionId: string): Promise<(readonly [PlaceName, Supervisor])[]> {
    const opened = await Promise.allSettled(
      this.#places.of(sessionId).map(async ([name, place]) => [name, (await place).supervisor] as const),
    )
    return [
      ...opened.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : [])),
      ...this.#shells.supervisors(sessionId).map((supervisor) => ['outside', supervisor] as const),
    ]
  }
}

/** A container's processes cannot be seen from here, and what runs outside may have had Docker listen for it. */
async function serves(name: PlaceName, supervisor: Supervisor, port: number): Promise<boolean> {
  if (name === 'sandbox') return (await supervisor.listeningPorts()).includes(port)
  return (await supervisor.connect(port))?.destroy() !== undefined
}
