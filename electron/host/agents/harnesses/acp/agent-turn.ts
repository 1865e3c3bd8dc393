import { setTimeout as sleep } from 'node:timers/promises'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import pLimit from 'p-limit'
import type { ToolKind } from '#shared/events.ts'
import { PLAN } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Usage } from '#shared/spending.ts'
import { count } from '#shared/words.ts'
import type { Destination } from '../../../runtime/policy/network.ts'
import type { LoginUse } from '../../targets/login-queue.ts'
import { Autopilot } from '../autopilot.ts'
import { stayWithinCaps } from '../caps.ts'
import { Postponement, type Turn } from '../harness.ts'
import type { Agent } from './agent.ts'
import { attach } from './attach.ts'
import { Backlog } from './backlog.ts'
import { agentNameOf } from './customizing.ts'
import { explainError } from './errors.ts'
import type { LaunchContext, Launched } from './launch.ts'
import { applyChoices } from './modes.ts'
import { COMPLETE, promptFor, unanswered } from './prompt.ts'
import { Steps } from './steps.ts'
import { needsTelling, TurnListener } from './turn-listener.ts'
import { limitEnd } from './usage-limit.ts'

/** Agents save their conversation a moment after they have answered. */
const SAVING_MS = 200
const TOOL_PATIENCE = 6
const NETWORKED: ToolKind[] = ['command', 'fetch', 'other']
const MOST_REFUSED_PROMPTS = 20
const QUIET_MS = 3000
const LOOK_MS = 200
const DECLARED = /task complete[.!*_\s]*$/i

const AFTER_BLOCKS =
  'To your commands these looked missing or down. The user can allow them. If that changes your result, give it again in full and say what you lack. Otherwise repeat your conclusion in one line.'

const CUT_SHORT: Partial<Record<acp.StopReason, string>> = {
  max_tokens: "stopped at its model's length limit. Retry to let it go on.",
  max_turn_requests: 'stopped at its own limit on steps. Retry to let it go on.',
  refusal: 'refused to go on. Reword the message, or hand the session to another target.',
}

/** One turn of a running agent program. It alone points the program at the turn, and lets go of it afterwards. */
export class AgentTurn {
  /** The hosts that were refused without asking, because no call of the agent's explained them. */
  readonly unaskedHosts = new Set<string>()
  readonly #context: LaunchContext
  readonly #turn: Turn
  readonly #agent: Agent
  readonly #steps: Steps
  readonly #listener: TurnListener
  readonly #aligning = pLimit(1)
  readonly #realign = () => void this.#align().catch(() => {})
  #appliedMode?: string
  /** The last event of a prompt that the agent has not yet shown that it has taken up. */
  #promptedUpTo?: number

  constructor(context: LaunchContext, turn: Turn, { agent, place }: Launched, login: LoginUse) {
    this.#context = context
    this.#turn = turn
    this.#agent = agent
    this.#steps = new Steps(turn, place, agent.target.name)
    this.#listener = new TurnListener(turn, agent, this.#steps, context.execution, {
      onWork: () => this.#noteTold(),
      onModel: login.worked,
      onOptions: this.#realign,
    })
  }

  /** Whether the agent has been given the turn, and so has something to say if it is cancelled. */
  get isListening(): boolean {
    return this.#agent.sink === this.#listener
  }

  async run(): Promise<void> {
    const [turn, agent, listener] = [this.#turn, this.#agent, this.#listener]
    const { connection, gateway } = agent
    const { rules, targets } = this.#context
    const { patience } = connection
    if (gateway) gateway.turn = turn
    turn.hosts.askOnlyWhen((destination) => this.#isWorthAsking(destination))
    connection.patience = () => this.#patience(patience)
    await this.#steps.open()
    try {
      await connection.program.rest(false)
      if (!agent.conversationId) await attach(turn, agent)
      await this.#align()
      const backlog = agent.sink instanceof Backlog && agent.sink.pending ? agent.sink : undefined
      agent.sink = listener
      backlog?.handTo(listener)
      rules.on('changed', this.#realign)
      if (backlog) await this.#untilQuiet()
      if (!backlog || unanswered(turn).length > 0) await this.#converse()
    } finally {
      rules.off('changed', this.#realign)
      const backlog: Backlog = new Backlog(() => turn.wakeLater(() => backlog.pending && connection.alive))
      agent.sink = backlog
      connection.patience = patience
      listener.output.close()
      await Promise.all([
        this.#steps.close(listener.calls.writing()),
        sleep(SAVING_MS),
        targets.loginQueue(agent.target.id).renewalEnded(),
      ])
      await connection.program.rest(true)
    }
  }

  #isWorthAsking({ host }: Destination): boolean {
    const { recipe } = this.#agent.target
    if (recipe?.telemetryHosts?.includes(host)) return false
    // What a known agent reaches for between its calls is updates and the like.
    const isWanted = !recipe || this.#listener.calls.open.some(({ kind }) => NETWORKED.includes(kind))
    if (!isWanted) this.unaskedHosts.add(host)
    return isWanted
  }

  /** How many seconds it may be silent. */
  #patience(whileStarting: () => number): number {
    if (this.#turn.latest().chat.approvals.length > 0) return Number.POSITIVE_INFINITY
    if (!this.isListening) return whileStarting()
    const seconds = this.#turn.rules().settings.get('coppice.limits.agentSilenceSeconds')
    return this.#listener.calls.open.length > 0 ? seconds * TOOL_PATIENCE : seconds
  }

  /** Applies the picks and the level, one round at a time. A mode that the agent enters by itself becomes the pick. */
  #align(): Promise<void> {
    const [turn, agent] = [this.#turn, this.#agent]
    return this.#aligning(async () => {
      const mode = agent.options.get('mode')
      const hasChanged = this.#appliedMode && mode?.value !== this.#appliedMode
      const entered = hasChanged && mode?.choices.find(({ value }) => value === mode.value)
      if (entered && !entered.unasking)
        turn.emit({ type: 'agent.chosen', option: 'mode', value: entered.value })
      await applyChoices(agent, turn.latest().chat.choices ?? {}, turn.rules()).finally(() =>
        this.#listener.publishOffer(),
      )
      this.#appliedMode = agent.options.get('mode')?.value
    })
  }

  #noteTold(): void {
    const upTo = this.#promptedUpTo
    this.#promptedUpTo = undefined
    if (upTo !== undefined) this.#turn.emit({ type: 'agent.told', upTo })
  }

  /** The protocol marks no end to work that nobody prompted, so it is over once the agent has gone quiet. */
  async #untilQuiet(): Promise<void> {
    const [turn, listener] = [this.#turn, this.#listener]
    const isBusy = () =>
      listener.silentMs < QUIET_MS || listener.calls.open.length + turn.latest().chat.approvals.length > 0
    while (this.#agent.connection.alive && isBusy()) await sleep(LOOK_MS, undefined, { signal: turn.signal })
    listener.output.close()
  }

  /** Sends the user's message, and whatever Coppice has to add before the turn is really over. */
  async #converse(): Promise<void> {
    const [turn, agent, listener] = [this.#turn, this.#agent, this.#listener]
    const first = await promptFor(this.#context, turn, agent)
    const { upTo, before } = first
    this.#promptedUpTo = upTo
    if (before) await this.#send([{ type: 'text', text: before }])
    const autopilot = new Autopilot(turn, `end your answer with the line "${COMPLETE}"`)
    let { blocks } = first
    let knowsOfBlocks = false
    for (let refused = 0; ; ) {
      const stopReason = await this.#send(blocks)
      const refusals = listener.takeRefusals()
      const stopped = stopReason === 'cancelled' || agent.target.recipe?.stopsWhenDenied
      const isRefused = refusals.some((refusal) => stopped || needsTelling(refusal))
      // The protocol cannot add to a command's result, so the agent hears before its answer counts.
      const blocked = isRefused || knowsOfBlocks ? [] : listener.takeBlocked()
      let text: string | undefined
      if (isRefused) {
        if (++refused > MOST_REFUSED_PROMPTS)
          return turn.emit({
            type: 'turn.steered',
            text: `The turn was ended after ${count(refused, 'refusal')}`,
          })
        text = `[Coppice refused these calls.\n${refusals.map((refusal) => refusal.text).join('\n')}\nGo on with the task without them, or say what you lack.]`
      } else if (blocked[0]) {
        knowsOfBlocks = true
        this.#savePlan()
        turn.emit({ type: 'turn.steered', text: `Told ${agent.target.name} what the sandbox blocked` })
        text = `[${blocked.join('\n')}\n${AFTER_BLOCKS}]`
      } else {
        autopilot.complete = DECLARED.test(listener.output.answer.slice(-100))
        text = autopilot.reminder()
        // After the blocks, one line only says that the plan stands.
        if (!text)
          return knowsOfBlocks && !listener.output.answer.trim().includes('\n') ? undefined : this.#savePlan()
      }
      blocks = [{ type: 'text', text }]
    }
  }

  #savePlan(): void {
    const text = this.#listener.output.answer.replace(DECLARED, '').trim()
    if (agentNameOf(this.#turn) === PLAN && text)
      this.#turn.emit({ type: 'plan.updated', plan: { steps: [], text } })
  }

  get #model(): string {
    const { target, options } = this.#agent
    return `${target.id}:${options.get('model')?.value.replace(/\[.*\]$/, '') ?? 'default'}`
  }

  /** Adds a prompt's tokens, and what the agent has said of its cost since the last one. */
  #count(tokens?: Usage): void {
    const { dollars: running } = this.#agent
    const dollars = running.reported - running.counted || undefined
    running.counted = running.reported
    if (!tokens && !dollars) return
    const usage = { inputTokens: 0, outputTokens: 0, ...tokens, dollars }
    this.#context.spending.add(this.#model, usage)
    this.#turn.emit({ type: 'agent.metered', model: this.#model, usage })
  }

  async #send(blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    const [turn, agent, listener] = [this.#turn, this.#agent, this.#listener]
    const { name } = agent.target
    turn.signal.throwIfAborted()
    await stayWithinCaps(
      this.#context,
      turn,
      {},
      agent.target.recipe?.reportsCost || agent.dollars.reported ? undefined : this.#model,
    )
    listener.beginPrompt()
    try {
      const { stopReason, usage } = await agent.prompt(blocks).finally(() => listener.output.close())
      turn.signal.throwIfAborted()
      this.#count(usage)
      if (listener.failure) throw explainError(agent.target, { message: listener.failure })
      this.#noteTold()
      for (const call of listener.calls.open) listener.calls.finish(call)
      if (CUT_SHORT[stopReason]) throw new CoppiceError('agent-stopped', `${name} ${CUT_SHORT[stopReason]}`)
      return stopReason
    } catch (error) {
      this.#count()
      const failed = error instanceof CoppiceError && error.code === 'agent-failed' && !turn.signal.aborted
      const until = failed ? limitEnd(error.message) : undefined
      if (!until) throw error
      const exact = listener.limitEnd && listener.limitEnd > Date.now() ? listener.limitEnd : undefined
      throw new Postponement(exact ?? until, `${name} has reached its usage limit.`)
    }
  }
}
