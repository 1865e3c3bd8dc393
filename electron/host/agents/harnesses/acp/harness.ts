import { setTimeout as sleep } from 'node:timers/promises'
import { targetOf } from '#shared/chat.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import type { ServerDefinition } from '../../../extensions/customizations/servers.ts'
import type { Harness, Turn } from '../harness.ts'
import { AgentTurn } from './agent-turn.ts'
import { containmentOf, placeFor } from './containment.ts'
import { isReadOnly } from './customizing.ts'
import { stampOf } from './gateway.ts'
import { type LaunchContext, type Launched, launch, serversFor } from './launch.ts'
import { unanswered } from './prompt.ts'

const CANCEL_GRACE_MS = 2000
const MOST_LOST_RENEWALS = 3

/** Runs the turns of sessions whose target is an agent program. Each keeps its program from turn to turn. */
export class AcpHarness implements Harness {
  readonly #context: LaunchContext
  readonly #launched = new Map<string, Launched>()

  constructor(context: LaunchContext) {
    this.#context = context
  }

  async runTurn(turn: Turn): Promise<void> {
    // Agents answer this with a conversation under another id, which could not be loaded again.
    if (/^\/(clear|new|reset)$/.test(unanswered(turn).at(-1)?.text.trim() ?? ''))
      return turn.emit({ type: 'conversation.cleared' })
    const logins = this.#context.targets.loginQueue(targetOf(turn.session.chat))
    for (let lostRenewals = 0; ; ) {
      // This may wait for the user, so it comes before the queue.
      const servers = await serversFor(this.#context, turn)
      using login = await logins.enter(turn.signal)
      const launched = await this.#agentFor(turn, servers)
      launched.current.turn = turn
      const { connection, target } = launched.agent
      const agentTurn = new AgentTurn(this.#context, turn, launched, login)
      const stop = async () => {
        launched.agent.cancel()
        if (agentTurn.isListening) await sleep(CANCEL_GRACE_MS, undefined, { ref: false })
        await logins.renewalEnded()
        if (!done) void connection.end()
      }
      let done = false
      turn.signal.addEventListener('abort', stop)
      try {
        turn.signal.throwIfAborted()
        return await agentTurn.run()
      } catch (error) {
        if (turn.signal.aborted) throw error
        if (launched.wasReplaced()) {
          turn.emit({
            type: 'turn.steered',
            text: `The sandbox's rules changed, so ${target.name} starts again`,
          })
          continue
        }
        // It reads its login and its settings only when it starts.
        await connection.end()
        // Sessions that are already working can still reach the login's expiry together.
        const mayHaveLost = toProblem(error).code === 'agent-login' && lostRenewals++ < MOST_LOST_RENEWALS
        if (mayHaveLost && (await login.wasRenewed())) continue
        throw namingBlockedHosts(error, [...agentTurn.unaskedHosts], target.id)
      } finally {
        done = true
        turn.signal.removeEventListener('abort', stop)
        launched.reach.cannotResume = !launched.agent.canReopen
        // Checks and git hooks use the same sandbox, and must be able to write.
        if (launched.agent.readOnly) await connection.end().then(() => launched.gone)
      }
    }
  }

  async #agentFor(turn: Turn, servers: ServerDefinition[]): Promise<Launched> {
    const { id } = turn.session
    const target = this.#context.targets.get(targetOf(turn.session.chat))
    const running = this.#launched.get(id)
    if (running?.agent.connection.alive) {
      const { agent, place } = running
      const fits =
        stampOf(agent.gateway?.servers ?? []) === stampOf(servers) &&
        agent.conversationId === turn.latest().chat.conversation?.id &&
        agent.readOnly === isReadOnly(this.#context, turn) &&
        agent.containment === containmentOf(target, turn.rules()) &&
        place === (await this.#context.execution.places.get(turn.workspace, placeFor(agent.containment)))
      if (fits) return running
    }
    await running?.agent.connection.end()
    await running?.gone
    const launched = await launch(this.#context, turn, target.id, servers)
    this.#launched.set(id, launched)
    void launched.gone.then(() => this.#launched.get(id) === launched && this.#launched.delete(id))
    return launched
  }
}

const CONNECTING = /connect|network|fetch|proxy|sending request|forbidden|\b403\b|timed? ?out|ENOTFOUND/i

function namingBlockedHosts(error: unknown, hosts: string[], target: string): unknown {
  const { code, message, detail } = toProblem(error)
  if (hosts.length === 0 || !['agent-failed', 'agent-hung'].includes(code)) return error
  const hint = `The sandbox blocked ${listed(hosts)}. If it needs that, add it to "hosts" of ${target} in coppice.targets.`
  // Agents look for updates on every start, so a blocked host explains only a failure to connect.
  return code === 'agent-hung' || CONNECTING.test(message)
    ? new CoppiceError(code, `${message.replace(/\.?$/, '.')} ${hint}`, detail)
    : new CoppiceError(code, message, [hint, detail].filter(Boolean).join('\n'))
}
