import { EventEmitter } from 'node:events'
import type { Progress } from '@modelcontextprotocol/client'
import type { Offer, ServerStatus } from '#shared/mcp.ts'
import { CoppiceError, type Problem } from '#shared/problem.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { ServerTable } from '../../base/store/server-table.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Customizations } from '../customizations/customizations.ts'
import type { ServerDefinition } from '../customizations/servers.ts'
import { isEnabled, requireAllowedAddress, whyBarred } from './admission.ts'
import type { Connection, Launch, Work } from './connection.ts'
import { forgetInputs, inputsFor } from './inputs.ts'
import { ServerProcesses } from './processes.ts'
import { SecretStore } from './secret-store.ts'
import { ServerLog } from './server-log.ts'
import type { ServerStores } from './server-stores.ts'
import { isTrusted, requireTrusted, trust } from './trust.ts'
import { fingerprintOf, idOf, type Use } from './use.ts'
import { resolveConfig } from './variables.ts'

interface ServersContext {
  settings: Settings
  layout: DataLayout
  rules: RuleBook
  table: ServerTable
  customizations: Customizations
}

/** Each session runs a server of its own, because each has its own root. */
interface Instance {
  server: ServerDefinition
  use: Pick<Use, 'sessionId' | 'checkout'>
  opening: Promise<Connection>
  connection?: Connection
  offer?: Offer
  /** From its first request on, what it offers may be its own doing, and is not cached. */
  isUsed?: boolean
  stopping: AbortController
}

/** Names one version of one server's definition. */
const keyOf = (server: ServerDefinition) => idOf(server) + fingerprintOf(server)

const loginAccountOf = (server: ServerDefinition) => `${idOf(server)}:login`

/** Starts MCP servers when they are first used, and ends them. */
export class McpServers extends EventEmitter<{ changed: [] }> {
  readonly #context: ServersContext
  readonly #stores: ServerStores
  readonly #processes: ServerProcesses
  readonly #instances = new Set<Instance>()
  /** By session and key. */
  readonly #declined = new Set<string>()
  readonly #logs = new Map<string, ServerLog>()
  /** By key, so that a fixed definition starts afresh. */
  readonly #failures = new Map<string, Problem>()

  constructor(context: ServersContext) {
    super()
    this.setMaxListeners(0)
    this.#context = context
    this.#processes = new ServerProcesses(context)
    this.#stores = {
      table: context.table,
      secrets: new SecretStore(),
      reconsider: () => void context.rules.emit('changed'),
    }
    context.rules.on(
      'changed',
      () => void this.#end(({ server }) => whyBarred(context, server) !== undefined),
    )
  }

  /** How many different ones are running. */
  get running(): number {
    return new Set([...this.#instances].flatMap(({ server, connection }) => (connection ? idOf(server) : [])))
      .size
  }

  isEnabled(server: ServerDefinition): boolean {
    return isEnabled(this.#context.table, server)
  }

  /** What it offers to that session, or by hand, or else as last seen. Undefined until this very definition has run. */
  offerOf(server: ServerDefinition, sessionId?: string): Offer | undefined {
    const { table } = this.#context
    const own = [...this.#instances].find(
      (one) => one.use.sessionId === sessionId && keyOf(one.server) === keyOf(server),
    )
    return own?.offer ?? (isTrusted(table, server) ? table.get(idOf(server)).offer : undefined)
  }

  /** Whether the user has refused, in that session, what it needs to start. */
  isDeclined(server: ServerDefinition, sessionId: string): boolean {
    return this.#declined.has(sessionId + keyOf(server))
  }

  failureOf(server: ServerDefinition): Problem | undefined {
    return this.#failures.get(keyOf(server))
  }

  logOf(server: ServerDefinition): ServerLog {
    const log = this.#logs.get(idOf(server)) ?? new ServerLog()
    this.#logs.set(idOf(server), log)
    return log
  }

  status(server: ServerDefinition): ServerStatus {
    const own = [...this.#instances].filter((one) => idOf(one.server) === idOf(server))
    const live = own.filter(({ connection }) => connection)
    const [failure, warning] = [this.failureOf(server), live[0]?.connection?.warning]
    const atRest = !this.isEnabled(server)
      ? 'disabled'
      : failure
        ? 'failed'
        : isTrusted(this.#context.table, server)
          ? 'stopped'
          : 'untrusted'
    return {
      name: server.name,
      state: live[0] ? 'running' : own[0] ? 'starting' : atRest,
      problem: warning ? { code: 'mcp-noisy', message: warning } : own[0] ? undefined : failure,
      sandboxed: server.config.sandboxEnabled === true,
      sessions: live.filter(({ use }) => use.sessionId).length,
      offer: this.offerOf(server),
    }
  }

  async start(server: ServerDefinition, use: Use): Promise<Connection> {
    const barred = whyBarred(this.#context, server)
    if (barred) throw new CoppiceError('mcp-barred', barred)
    const isOwn = (one: Instance) =>
      idOf(one.server) === idOf(server) &&
      one.use.sessionId === use.sessionId &&
      one.use.checkout.path === use.checkout.path
    const known = [...this.#instances].find((one) => isOwn(one) && keyOf(one.server) === keyOf(server))
    if (known) return known.opening
    // A turn keeps the definitions that it began with, so this one may be out of date.
    const current = this.#context.customizations.of(use.checkout).all('mcp-server')
    if (!current.some((one) => keyOf(one) === keyOf(server)))
      throw new CoppiceError(
        'mcp-barred',
        `The definition of ${server.name} has changed or gone. That counts from the next message.`,
      )
    void this.#end(isOwn)
    return this.#startInstance(server, use)
  }

  async request<Result>(
    server: ServerDefinition,
    use: Use,
    work: Work<Result>,
    onProgress?: (progress: Progress) => void,
  ): Promise<Result> {
    const attempt = async () => {
      const connection = await this.start(server, use)
      for (const one of this.#instances) one.isUsed ||= one.connection === connection
      return connection.request(
        use,
        this.#context.settings.get('coppice.limits.mcpSilenceSeconds'),
        work,
        onProgress,
      )
    }
    // A server that has forgotten the session has not acted on the request.
    return attempt().catch((error) => (error.code === 'mcp-expired' ? attempt() : Promise.reject(error)))
  }

  trust(server: ServerDefinition): void {
    trust(this.#stores, server)
  }

  /** In every session. It starts again when it is next used. */
  async stop(server: ServerDefinition): Promise<void> {
    this.#failures.delete(keyOf(server))
    await this.#end((one) => idOf(one.server) === idOf(server))
    this.emit('changed')
  }

  async setEnabled(server: ServerDefinition, enabled: boolean): Promise<void> {
    this.#context.table.change(idOf(server), { disabled: !enabled })
    await this.stop(server)
  }

  async resetOffer(server: ServerDefinition): Promise<void> {
    this.#context.table.change(idOf(server), { offer: undefined })
    await this.stop(server)
  }

  /** Its trust, its inputs and its sign-in. */
  async forget(server: ServerDefinition): Promise<void> {
    this.#context.table.change(idOf(server), { trusted: undefined, offer: undefined })
    await this.stop(server)
    await forgetInputs(this.#stores, server)
    await this.#stores.secrets.remove(loginAccountOf(server))
  }

  /** Ends a repository's servers whose definitions have changed or gone. */
  keepOnly(checkout: string, current: ServerDefinition[]): Promise<void> {
    const wanted = current.map((server) => keyOf(server))
    return this.#end(({ server, use }) => use.checkout.path === checkout && !wanted.includes(keyOf(server)))
  }

  /** With no session, all. */
  close(sessionId?: string): Promise<void> {
    return this.#end(({ use }) => !sessionId || use.sessionId === sessionId)
  }

  async #startInstance(server: ServerDefinition, use: Use): Promise<Connection> {
    const stopping = new AbortController()
    const signal = AbortSignal.any([use.signal, stopping.signal])
    const ask: Use['ask'] = async (request, reason, isNeeded) => {
      const answer = await use.ask(request, reason, () => !stopping.signal.aborted && isNeeded())
      if (answer.outcome === 'denied') this.#declined.add(use.sessionId + keyOf(server))
      return answer
    }
    const opening = this.#connect(
      server,
      { ...use, signal, ask },
      {
        onOffer: (offer) => this.#takeOffer(instance, offer),
        onLost: (problem) => {
          this.#fail(server, maskedProblem(problem))
          void this.#end((one) => one === instance)
        },
      },
    )
    const instance: Instance = { server, use, stopping, opening }
    this.#instances.add(instance)
    this.emit('changed')
    try {
      instance.connection = await opening
      this.#failures.delete(keyOf(server))
      return instance.connection
    } catch (error) {
      this.#instances.delete(instance)
      const problem = maskedProblem(error)
      if (!signal.aborted && problem.code !== 'mcp-declined') this.#fail(server, problem)
      throw error
    } finally {
      this.emit('changed')
    }
  }

  async #connect(
    server: ServerDefinition,
    use: Use,
    listeners: Pick<Launch, 'onOffer' | 'onLost'>,
  ): Promise<Connection> {
    const { settings, rules } = this.#context
    const log = this.logOf(server)
    await requireTrusted(this.#stores, server, use)
    const config = resolveConfig(server, use, await inputsFor(server, use, this.#stores, log))
    if (config.url) requireAllowedAddress(server.name, config.url, rules.forCheckout(use.checkout))
    const { Connection } = await import('./connection.ts')
    const connection = new Connection({
      name: server.name,
      config,
      root: use.root,
      log,
      stores: this.#stores,
      loginAccount: loginAccountOf(server),
      place: () =>
        config.sandboxEnabled
          ? this.#processes.sandboxed(server, config, use, log)
          : this.#processes.outside(),
      ...listeners,
    })
    await connection.open(use, settings.get('coppice.limits.mcpStartSeconds'))
    return connection
  }

  #takeOffer(instance: Instance, offer: Offer): void {
    const { table } = this.#context
    const { server } = instance
    const { tools: wanted = ['*'] } = server.config
    const tools = offer.tools.filter(({ name }) => wanted.includes('*') || wanted.includes(name))
    instance.offer = { ...offer, tools }
    if (!instance.isUsed && isTrusted(table, server)) table.change(idOf(server), { offer: instance.offer })
    this.emit('changed')
  }

  #fail(server: ServerDefinition, problem: Problem): void {
    this.#failures.set(keyOf(server), problem)
    this.logOf(server).add('output', problem.message)
  }

  async #end(isDue: (instance: Instance) => boolean): Promise<void> {
    const due = [...this.#instances].filter(isDue)
    if (due.length === 0) return
    for (const instance of due) {
      this.#instances.delete(instance)
      instance.stopping.abort(new CoppiceError('mcp-declined', `${instance.server.name} was stopped.`))
    }
    if (due.some(({ connection }) => !connection)) this.#stores.reconsider()
    await Promise.allSettled(due.map(async ({ opening }) => (await opening).close()))
    this.emit('changed')
  }
}
