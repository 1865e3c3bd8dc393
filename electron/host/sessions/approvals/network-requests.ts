import type { Blocked } from '#shared/permissions.ts'
import { hostAndPort } from '#shared/permissions.ts'
import type { Verdict } from '../../agents/harnesses/harness.ts'
import { decide } from '../../runtime/policy/decide.ts'
import type { Destination } from '../../runtime/policy/network.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import type { Authorizer } from './authorizer.ts'

interface TurnState {
  signal: AbortSignal
  /** The connections of one command share one verdict, and one audit entry, for each host. */
  verdicts: Map<string, Promise<Verdict>>
  /** The user is not asked again in this turn about a host that they have denied. */
  denied: Map<string, Verdict>
  /** By host. */
  blocked: Map<string, Blocked>
  mayAsk(destination: Destination): boolean
}

const stateFor = (signal: AbortSignal): TurnState => ({
  signal,
  verdicts: new Map(),
  denied: new Map(),
  blocked: new Map(),
  mayAsk: () => true,
})

/** Decides each connection that a session's sandbox tries to make. */
export class NetworkRequests {
  readonly #rules: RuleBook
  readonly #authorizer: Authorizer
  readonly #turns = new Map<string, TurnState>()

  constructor(rules: RuleBook, authorizer: Authorizer) {
    this.#rules = rules
    this.#authorizer = authorizer
  }

  /** The user is asked only until `signal` aborts. Between turns, a host that needs approval is refused. */
  askDuring(sessionId: string, signal: AbortSignal): void {
    this.#turns.set(sessionId, stateFor(signal))
    signal.addEventListener('abort', () => this.#turns.delete(sessionId))
  }

  askOnlyWhen(sessionId: string, mayAsk: TurnState['mayAsk']): void {
    const turn = this.#turns.get(sessionId)
    if (turn) turn.mayAsk = mayAsk
  }

  /** Until the command is over. */
  allowOnce(sessionId: string, destination: Destination): void {
    this.#turns.get(sessionId)?.verdicts.set(hostAndPort(destination), Promise.resolve({ once: true }))
  }

  /** Whether the command that is ending came to the proxy for a port of this machine. */
  hasJudged(sessionId: string, port: number): boolean {
    const { verdicts, blocked } = this.#turns.get(sessionId) ?? {}
    return ['localhost', '127.0.0.1'].some(
      (host) => verdicts?.has(`${host}:${port}`) || blocked?.has(`${host}:${port}`),
    )
  }

  /** Call when a command is over. */
  takeBlocked(sessionId: string): Blocked[] {
    const turn = this.#turns.get(sessionId)
    const hosts = [...(turn?.blocked.values() ?? [])]
    turn?.blocked.clear()
    for (const [name, verdict] of turn?.verdicts ?? []) void verdict.then(() => turn?.verdicts.delete(name))
    return hosts
  }

  async mayReach(sessionId: string, destination: Destination): Promise<boolean> {
    const name = hostAndPort(destination)
    const permissionRequest = {
      effect: { kind: 'host', destination },
      caller: { name: 'network', subject: name },
    } as const
    const judge = async () =>
      (await decide(permissionRequest.effect, permissionRequest.caller, this.#rules.forSession(sessionId)))
        .decision
    const turn = this.#turns.get(sessionId) ?? stateFor(AbortSignal.abort())
    this.#turns.set(sessionId, turn)
    const decision = await judge()
    const asks = decision === 'ask'
    // An agent program's own traffic, such as a look for updates, is no news to its model.
    const isUnwanted = decision !== 'allow' && !turn.mayAsk(destination)
    if (asks && isUnwanted) return false
    const denial = asks ? turn.denied.get(name) : undefined
    const block = (reason: string, feedback?: string) =>
      turn.blocked.set(name, { permit: { kind: 'host', ...destination }, reason, feedback })
    if (asks) block('The user has been asked, and has not answered yet.')
    if (!denial && !turn.verdicts.has(name))
      turn.verdicts.set(name, this.#authorizer.authorize(sessionId, permissionRequest, turn.signal))
    const verdict = denial ?? (await turn.verdicts.get(name)) ?? {}
    // Judged again, because a grant may have been given or revoked since the shared verdict.
    const now = await judge()
    turn.blocked.delete(name)
    if (now === 'allow' || (now === 'ask' && verdict.once)) return true
    if (now === 'ask' && verdict.refusal) turn.denied.set(name, verdict)
    if (!isUnwanted) block(verdict.refusal?.text ?? 'It is no longer allowed.', verdict.refusal?.feedback)
    return false
  }
}
