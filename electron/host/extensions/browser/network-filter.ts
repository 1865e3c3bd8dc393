import { lookup } from 'node:dns/promises'
import type { Duplex } from 'node:stream'
import type { Servers } from '../../runtime/execution/servers.ts'
import { decide } from '../../runtime/policy/decide.ts'
import type { Effect } from '../../runtime/policy/effect.ts'
import { canonicalHost, decideHost, isLocalHost, isLoopback } from '../../runtime/policy/network.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import { portOf, refusedByFilter } from '../../runtime/policy/urls.ts'
import { authorityOf, connectOut, usersProxy } from './proxy.ts'

export type Authorize = (effect: Effect) => Promise<void>

export interface FilterContext {
  sessionId: string
  servers: Servers
  rules(): Rules
}

const keyOf = (host: string, port: number) => authorityOf(canonicalHost(host), port)

/**
 * Where a session's browser may go. A page may be the agent's own work, so what it loads from elsewhere
 * could carry data out: only addresses that need no approval are let through.
 */
export class NetworkFilter {
  readonly #context: FilterContext
  /** Whether each host that has been let through may have a private address. */
  readonly #open = new Map<string, boolean>()
  /** The origins of the pages that were approved. */
  readonly #visited = new Set<string>()

  constructor(context: FilterContext) {
    this.#context = context
  }

  async effectOf(url: URL): Promise<Effect & { kind: 'url' }> {
    return { kind: 'url', url, contained: (await this.#contained(url.hostname, portOf(url))) !== undefined }
  }

  /** For a page whose `effect` has been allowed. */
  async visit({ url, contained }: Effect & { kind: 'url' }, authorize: Authorize): Promise<void> {
    this.#visited.add(url.origin)
    if (contained) return
    const [host, port] = [canonicalHost(url.hostname), portOf(url)]
    const isPlain = isLocalHost(host)
    const found = isPlain || usersProxy(host, port) ? [] : await lookup(host, { all: true }).catch(() => [])
    const resolvesLocally = found.some(({ address }) => isLocalHost(address))
    if (resolvesLocally) await authorize({ kind: 'url', url, resolvesLocally })
    this.#open.set(keyOf(host, port), isPlain || resolvesLocally)
  }

  /** For what is loaded with nobody to ask. */
  async admits(url: URL): Promise<boolean> {
    const rules = this.#context.rules()
    if (refusedByFilter(url, rules)) return false
    if (this.#visited.has(url.origin)) return true
    const effect = await this.effectOf(url)
    const [host, port] = [canonicalHost(url.hostname), portOf(url)]
    const caller = { name: 'open_browser_page', source: 'browser', subject: url.href }
    const rulings = [
      await decide(effect, caller, rules),
      decideHost({ host, port }, { ...rules, agent: undefined }),
    ]
    if (!rulings.some(({ decision }) => decision === 'allow')) return false
    if (!effect.contained && !this.#open.has(keyOf(host, port)))
      this.#open.set(keyOf(host, port), isLocalHost(host))
    return true
  }

  async connect(host: string, port: number): Promise<Duplex | undefined> {
    if (refusedByFilter(new URL(`http://${keyOf(host, port)}`), this.#context.rules())) return undefined
    const contained = await this.#contained(host, port)
    if (contained) return contained()
    const mayBeLocal = this.#open.get(keyOf(host, port))
    return mayBeLocal === undefined ? undefined : connectOut(canonicalHost(host), port, mayBeLocal)
  }

  forget(): void {
    this.#open.clear()
    this.#visited.clear()
  }

  async #contained(host: string, port: number) {
    const { servers, sessionId } = this.#context
    return isLoopback(host) ? servers.contained(sessionId, port) : undefined
  }
}
