import { isDeepStrictEqual } from 'node:util'
import { hostAndPort } from '#shared/permissions.ts'
import { platform } from '../../base/platform/index.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { copySharedFolders, sharedPaths } from '../../workspace/dependencies/shared-folders.ts'
import { type Destination, decideHost } from '../policy/network.ts'
import type { RuleBook } from '../policy/rule-book.ts'
import type { LoginStores, OpeningWatch, Place, PlaceName } from './place.ts'
import { placeOpeners } from './places.ts'
import type { Sandbox } from './sandbox.ts'
import { accessOf, narrows, portsOf } from './sandbox-access.ts'
import type { Supervisor } from './supervisor.ts'

interface PlacesContext {
  settings: Settings
  rules: RuleBook
  dataFolder: string
  mayReach(sessionId: string, destination: Destination): Promise<boolean>
  log: SessionLog
  logins: LoginStores
  workspaces: Workspaces
}

const RESTARTED = {
  key: 'sandbox-restarted',
  text: 'The sandbox was restarted because its rules changed. Every command that was running has ended.',
}

async function stop({ supervisor, closing }: Place): Promise<void> {
  await supervisor.stop()
  await closing
}

/** Opens each session's places on first use, and replaces a sandbox whose rules have changed. */
export class OpenPlaces {
  readonly #context: PlacesContext
  readonly #open = new Map<string, Map<PlaceName, Promise<Place>>>()
  readonly #sandboxes = new Map<string, Sandbox>()
  /** By session, the hosts that its sandbox has reached by a rule, which can be taken away. */
  readonly #reached = new Map<string, Map<string, Destination>>()
  readonly #supervisors = new Map<Supervisor, string>()
  readonly #toRenew = new Set<string>()

  constructor(context: PlacesContext) {
    this.#context = context
    context.rules.on('changed', () => {
      for (const sessionId of this.#open.keys()) this.renew(sessionId, 'narrowed').catch(() => {})
    })
  }

  get sessions(): string[] {
    return [...this.#open].flatMap(([id, places]) => (places.size > 0 ? id : []))
  }

  of(sessionId: string): [PlaceName, Promise<Place>][] {
    return [...(this.#open.get(sessionId) ?? [])]
  }

  /** The processes under which all of the session's run. */
  rootsOf(sessionId: string): number[] {
    return [...this.#supervisors].flatMap(([{ root }, id]) => (id === sessionId && root) || [])
  }

  /** The one that is running. */
  sandboxOf(sessionId: string): Sandbox | undefined {
    return this.#sandboxes.get(sessionId)
  }

  /** For what the user has allowed in this very session, even if it ends the servers that run there. */
  renewBeforeNextCommand(sessionId: string): void {
    this.#toRenew.add(sessionId)
  }

  async get(workspace: Workspace, name: PlaceName, watch?: OpeningWatch): Promise<Place> {
    const { sessionId } = workspace
    this.#context.settings.requireUnderstood(workspace.worktree.repository)
    if (name !== 'sandbox') await this.unshare(workspace)
    await this.renew(sessionId, this.#toRenew.delete(sessionId) ? 'any' : 'idle')
    const place = await (this.#open.get(sessionId)?.get(name) ?? this.#start(workspace, name, watch))
    const { opened, supervisor } = place
    if (!opened || !platform.sandbox.ownNetwork) return place
    for (const port of portsOf(this.#context.rules.forSession(sessionId)))
      if (!opened.ports.has(port) && (await supervisor.relayPort(port))) opened.ports.add(port)
    return place
  }

  /**
   * Ends a sandbox that has lost a right, at once. One that has only gained is ended if it is `idle`, so that
   * another session's grant does not stop this one's servers, or in `any` case.
   */
  async renew(sessionId: string, when: 'narrowed' | 'idle' | 'any'): Promise<void> {
    const place = await this.#open.get(sessionId)?.get('sandbox')
    if (!place?.opened) return
    const { access, ports } = place.opened
    const rules = this.#context.rules.forSession(sessionId)
    const reached = this.#reached.get(sessionId)
    for (const [name, destination] of reached ?? [])
      if (decideHost(destination, rules).decision !== 'allow' && reached?.delete(name))
        place.opened.sandbox.closeConnections()
    const wanted = accessOf(rules)
    const narrowed = narrows(access, wanted) || [...ports].some((port) => !portsOf(rules).includes(port))
    const gained =
      !isDeepStrictEqual(access, wanted) ||
      portsOf(rules).some((port) => place.opened?.sandbox.closedPorts.includes(port))
    if (!narrowed && (when === 'narrowed' || !gained)) return
    const inUse = await place.supervisor.hasProcesses()
    if (inUse && !narrowed && when === 'idle') return
    if (inUse) this.#context.log.append(sessionId, { type: 'agent.noted', note: RESTARTED })
    place.replaced = true
    await stop(place)
  }

  /** Call before a program outside the sandbox gets the worktree. It would find the shared folders empty. */
  async unshare(workspace: Workspace, paths = sharedPaths(workspace)): Promise<void> {
    if (paths.length === 0) return
    const sandbox = this.sandboxOf(workspace.sessionId)
    // What is hidden in a folder would come to light when the mount that it lies on is taken away.
    if (sandbox && paths.some((path) => sandbox.mounts.restricts(path))) await sandbox.stop()
    await copySharedFolders(workspace, paths)
  }

  async closeSandbox(sessionId: string): Promise<void> {
    const place = await this.#open.get(sessionId)?.get('sandbox')
    if (place) await stop(place)
  }

  /** Whether there was any to close. */
  async close(sessionId: string): Promise<boolean> {
    const places = this.of(sessionId)
    this.#open.delete(sessionId)
    await Promise.allSettled(places.map(async ([, place]) => stop(await place)))
    return places.length > 0
  }

  async #mayReach(sessionId: string, destination: Destination): Promise<boolean> {
    const { rules, mayReach } = this.#context
    const isAllowed = await mayReach(sessionId, destination)
    if (isAllowed && decideHost(destination, rules.forSession(sessionId)).decision === 'allow') {
      const reached = this.#reached.get(sessionId) ?? new Map()
      this.#reached.set(sessionId, reached.set(hostAndPort(destination), destination))
    }
    return isAllowed
  }

  #start(workspace: Workspace, name: PlaceName, watch?: OpeningWatch): Promise<Place> {
    const { sessionId } = workspace
    const { settings, dataFolder, rules, logins } = this.#context
    const places = this.#open.get(sessionId) ?? new Map<PlaceName, Promise<Place>>()
    const current = rules.forSession(sessionId)
    const openingParts = Promise.all(current.parts?.map(({ id }) => this.#context.workspaces.open(id)) ?? [])
    const opening = openingParts.then((parts) =>
      placeOpeners[name]({
        workspace,
        parts,
        settings,
        dataFolder,
        watch,
        access: accessOf(current),
        ports: portsOf(current),
        openLogin: () => logins.openLoginStore(current.target),
        mayReach: (destination) => this.#mayReach(sessionId, destination),
      }),
    )
    this.#open.set(sessionId, places.set(name, opening))
    opening.then(
      async ({ supervisor, opened }) => {
        if (opened) this.#sandboxes.set(sessionId, opened.sandbox)
        this.#supervisors.set(supervisor, sessionId)
        const probe = () => supervisor.hasProcesses()
        workspace.writers.probes.add(probe)
        const parts = await openingParts
        for (const { writers } of parts) writers.probes.add(probe)
        void supervisor.ended.then(() => {
          for (const { writers } of [workspace, ...parts]) writers.probes.delete(probe)
          places.delete(name)
          this.#supervisors.delete(supervisor)
          if (this.#sandboxes.get(sessionId) === supervisor) {
            this.#sandboxes.delete(sessionId)
            this.#reached.delete(sessionId)
          }
        })
      },
      () => places.delete(name),
    )
    return opening
  }
}
