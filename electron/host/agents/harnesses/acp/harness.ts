import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { targetOf } from '#shared/chat.ts'
import type { ToolKind } from '#shared/events.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import type { ServerDefinition } from '../../../extensions/customizations/servers.ts'
import type { LoginUse } from '../../targets/login-queue.ts'
import type { Harness, Turn } from '../harness.ts'
import type { Agent } from './agent.ts'
import { attach } from './attach.ts'
import { Backlog } from './backlog.ts'
import { containmentOf, placeFor } from './containment.ts'
import { exchange, listen } from './exchange.ts'
import { stampOf } from './gateway.ts'
import { type LaunchContext, type Launched, launch, serversFor } from './launch.ts'
import { applyChoices } from './modes.ts'
import { unanswered } from './prompt.ts'
import { Reception } from './reception.ts'
import { Steps } from './steps.ts'

const CANCEL_GRACE_MS = 2000
/** Agents save their conversation a moment after they have answered. */
const SAVING_MS = 200
const TOOL_PATIENCE = 6
const MOST_LOST_RENEWALS = 3
const NETWORKED: ToolKind[] = ['command', 'fetch', 'other']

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
      const { connection, target } = launched.agent
      const stop = async () => {
        launched.agent.cancel()
        if (launched.agent.desk instanceof Reception) await sleep(CANCEL_GRACE_MS, undefined, { ref: false })
        await logins.renewalEnded()
        if (!done) void connection.end()
      }
      let done = false
      const unasked = new Set<string>()
      turn.signal.addEventListener('abort', stop)
      try {
        turn.signal.throwIfAborted()
        return await this.#work(turn, launched, login, unasked)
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
        throw namingBlockedHosts(error, [...unasked], target.id)
      } finally {
        done = true
        turn.signal.removeEventListener('abort', stop)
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

  async #work(turn: Turn, { agent, place }: Launched, login: LoginUse, unasked: Set<string>): Promise<void> {
    const { execution, rules, targets } = this.#context
    const { connection, target } = agent
    if (agent.gateway) agent.gateway.turn = turn
    const steps = new Steps(turn, place, target.name)
    const reception = new Reception(turn, agent, steps, execution)
    const align = aligner(turn, agent, reception)
    const realign = () => void align().catch(() => {})
    const { patience } = connection
    turn.hosts.askOnlyWhen(({ host }) => {
      const { recipe } = target
      if (recipe?.telemetryHosts?.includes(host)) return false
      // What a known agent reaches for between its calls is updates and the like.
      const isWanted = !recipe || reception.calls.open.some(({ kind }) => NETWORKED.includes(kind))
      if (!isWanted) unasked.add(host)
      return isWanted
    })
    connection.patience = () =>
      turn.latest().chat.approvals.length > 0 ? Number.POSITIVE_INFINITY : patience()
    await steps.open()
    try {
      await connection.program.rest(false)
      if (!agent.conversationId) await attach(turn, agent)
      await align()
      const backlog = agent.desk instanceof Backlog && agent.desk.pending ? agent.desk : undefined
      agent.desk = reception
      reception.onModel = login.worked
      backlog?.handTo(reception)
      reception.onOptions = realign
      rules.on('changed', realign)
      connection.patience = () => patienceDuring(turn, reception)
      if (backlog) await listen(turn, agent, reception)
      if (!backlog || unanswered(turn).length > 0) await exchange(turn, agent, reception)
    } finally {
      rules.off('changed', realign)
      const backlog: Backlog = new Backlog(() => turn.wakeLater(() => backlog.pending && connection.alive))
      agent.desk = backlog
      connection.patience = patience
      reception.speech.close()
      await Promise.all([
        steps.close(reception.calls.writing()),
        sleep(SAVING_MS),
        targets.loginQueue(target.id).renewalEnded(),
      ])
      await connection.program.rest(true)
    }
  }
}

function patienceDuring(turn: Turn, { calls }: Reception): number {
  if (turn.latest().chat.approvals.length > 0) return Number.POSITIVE_INFINITY
  const seconds = turn.rules().settings.get('coppice.limits.agentSilenceSeconds')
  return calls.open.length > 0 ? seconds * TOOL_PATIENCE : seconds
}

/** Applies the picks and the level, one round at a time. A mode that the agent enters by itself becomes the pick. */
function aligner(turn: Turn, agent: Agent, reception: Reception): () => Promise<void> {
  let applied: string | undefined
  const oneAtATime = pLimit(1)
  const round = async () => {
    const mode = agent.options.get('mode')
    const entered =
      applied && mode?.value !== applied && mode?.choices.find(({ value }) => value === mode.value)
    if (entered && !entered.unasking)
      turn.emit({ type: 'agent.chosen', option: 'mode', value: entered.value })
    await applyChoices(agent, turn.latest().chat.choices ?? {}, turn.rules()).finally(() =>
      reception.publishOffer(),
    )
    applied = agent.options.get('mode')?.value
  }
  return () => oneAtATime(round)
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
