import { hostAndPort } from '#shared/session.ts'
import type { Destination } from '../execution/sandbox.ts'
import { decideNetwork } from '../policy/decide.ts'
import type { Settings } from '../settings/settings.ts'
import type { SessionLog } from '../store/session-log.ts'
import type { Approvals } from './approvals.ts'

interface TurnState {
  signal: AbortSignal
  /** Resolves to why the host is refused, if it is. A burst of connections shares one question. */
  questions: Map<string, Promise<string | undefined>>
  blocked: Set<string>
}

/** Decides each connection that a session's sandbox tries to make. */
export class NetworkRequests {
  readonly #log: SessionLog
  readonly #settings: Settings
  readonly #approvals: Approvals
  readonly #turns = new Map<string, TurnState>()

  constructor(log: SessionLog, settings: Settings, approvals: Approvals) {
    this.#log = log
    this.#settings = settings
    this.#approvals = approvals
  }

  /** The user is asked only until `signal` aborts. Between turns, a host that needs approval is refused. */
  askDuring(sessionId: string, signal: AbortSignal): void {
    this.#turns.set(sessionId, { signal, questions: new Map(), blocked: new Set() })
    signal.addEventListener('abort', () => this.#turns.delete(sessionId))
  }

  takeBlocked(sessionId: string): string[] {
    const blocked = this.#turns.get(sessionId)?.blocked
    const hosts = [...(blocked ?? [])]
    blocked?.clear()
    return hosts
  }

  async mayReach(sessionId: string, destination: Destination): Promise<boolean> {
    const ruling = decideNetwork(destination, {
      mode: this.#settings.get('chat.agent.sandbox.enabled'),
      allowed: this.#settings.get('chat.agent.allowedNetworkDomains'),
      denied: this.#settings.get('chat.agent.deniedNetworkDomains'),
      grantedToSession: this.#log.get(sessionId).allowedHosts,
    })
    const turn = this.#turns.get(sessionId)
    if (ruling.decision === 'allow' || !turn) return ruling.decision === 'allow'
    const name = hostAndPort(destination)
    if (ruling.decision === 'ask' && !turn.questions.has(name)) {
      const asking = this.#approvals.ask(sessionId, ruling.request, ruling.reason, turn.signal)
      turn.questions.set(
        name,
        asking.then(({ outcome, feedback }) =>
          outcome === 'allowed' ? undefined : `The user denied it. ${feedback ?? ''}`.trim(),
        ),
      )
    }
    const refusal = ruling.decision === 'deny' ? ruling.reason : await turn.questions.get(name)
    if (refusal) turn.blocked.add(`${name} (${refusal})`)
    return !refusal
  }
}
