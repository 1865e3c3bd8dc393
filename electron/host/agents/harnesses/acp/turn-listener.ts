import { isDeepStrictEqual } from 'node:util'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { AgentOffer, Plan } from '#shared/target.ts'
import { shorten } from '#shared/words.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import type { Execution } from '../../../runtime/execution/execution.ts'
import type { Refusal, Turn } from '../harness.ts'
import type { Agent } from './agent.ts'
import { AgentOutput } from './agent-output.ts'
import { textOf } from './call.ts'
import { Calls } from './calls.ts'
import type { Services, UpdateSink } from './client.ts'
import { fileRequests } from './file-requests.ts'
import { PermissionRequests } from './permission-requests.ts'
import { ProjectPaths } from './project-paths.ts'
import { askForm } from './questions.ts'
import type { Steps } from './steps.ts'
import { TerminalRequests } from './terminal-requests.ts'

const entries = z.array(
  z.object({
    content: z.string(),
    status: z.enum(['pending', 'in_progress', 'completed']).catch('completed'),
  }),
)
/** Some agents keep their plan only as the argument of a tool. */
const todoList = z.object({ todos: entries })
const claudeLimit = z.object({
  '_claude/rateLimit': z.object({ status: z.literal('rejected'), resetsAt: z.number() }),
})
const codexNews = z.object({
  codex: z.object({
    threadStatus: z.object({ type: z.string() }).optional(),
    error: z.object({ message: z.string(), willRetry: z.boolean() }).optional(),
  }),
})

const FROM_MODEL = ['agent_thought_chunk', 'agent_message_chunk', 'tool_call']

const lastOffers = new WeakMap<Agent, AgentOffer>()

interface Hooks {
  /** It shows that it has taken the prompt up. */
  onWork(): void
  /** Its model has produced something, thoughts included. */
  onModel(): void
  onOptions(): void
}

/** The protocol can carry only a plain no. Anything more has to reach the agent in a new prompt. */
export const needsTelling = ({ by, feedback }: Refusal) => by !== 'user' || feedback !== undefined

/** Takes all that an agent sends during one turn. */
export class TurnListener implements UpdateSink {
  readonly services: Services
  readonly output: AgentOutput
  readonly calls: Calls
  readonly #turn: Turn
  readonly #agent: Agent
  readonly #hooks: Hooks
  readonly #terminals: TerminalRequests
  readonly #refusals: Refusal[] = []
  readonly #blocked = new Set<string>()
  #asking = 0
  #heardAt = performance.now()
  #limitEnd?: number
  /** A failure that it has reported as text, and not gone on from. */
  #reportedError?: string
  /** Codex tells of a failed request in an ordinary message, and only its status shows that it is one. */
  #isFaulted = false

  constructor(turn: Turn, agent: Agent, steps: Steps, execution: Execution, hooks: Hooks) {
    this.#turn = turn
    this.#agent = agent
    this.#hooks = hooks
    this.output = new AgentOutput(turn, agent.target.id)
    const project = new ProjectPaths(turn, agent)
    this.calls = new Calls(turn, this.output, steps, project, agent.containment, {
      onRan: ({ output }) => void execution.unshareIfInTheWay(turn.workspace, output).catch(() => {}),
      onBlocked: (text, feedback) => this.#noteBlocked(text, feedback),
    })
    const permits = new PermissionRequests(turn, this.calls, steps, agent, (refusal) =>
      this.#refusals.push(refusal),
    )
    this.#terminals = new TerminalRequests({ turn, execution, permits, calls: this.calls, steps }, agent)
    this.services = {
      permit: async (request) => {
        hooks.onWork()
        this.#asking++
        const answer = await permits.answer(request).finally(() => this.#asking--)
        // It is stopped before it tries something else.
        if (this.#asking === 0 && this.#refusals.some(needsTelling)) setImmediate(() => agent.cancel())
        return answer
      },
      elicit: (request) => askForm(turn, request),
      files: fileRequests(project, permits, steps),
      terminals: this.#terminals,
    }
  }

  get silentMs(): number {
    return performance.now() - this.#heardAt
  }

  /** When the agent says that its usage limit ends, apart from any message. */
  get limitEnd(): number | undefined {
    return this.#limitEnd
  }

  /** A failure that it has told of since `beginPrompt`, though it answered as if there were none. */
  get failure(): string | undefined {
    if (this.#reportedError) return this.#reportedError
    return this.#isFaulted ? this.output.answer.trim() || 'It gave no reason.' : undefined
  }

  beginPrompt(): void {
    this.#reportedError = undefined
    this.#isFaulted = false
  }

  /** Those that the agent has not been told the reason for. */
  takeRefusals(): Refusal[] {
    return this.#refusals.splice(0)
  }

  update(update: acp.SessionUpdate): void {
    this.#heardAt = performance.now()
    if (FROM_MODEL.includes(update.sessionUpdate)) this.#hooks.onModel()
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.#hear(update)
        break
      case 'agent_thought_chunk':
        this.output.think(update)
        break
      case 'tool_call':
      case 'tool_call_update':
        this.#call(update, update.sessionUpdate === 'tool_call')
        break
      case 'plan':
        this.#plan(stepsOf(update.entries))
        break
      case 'plan_update':
        if (update.plan.type === 'items') this.#plan(stepsOf(update.plan.entries))
        if (update.plan.type === 'markdown') this.#plan({ steps: [], text: update.plan.content })
        break
      case 'plan_removed':
        this.#plan({ steps: [] })
        break
      case 'usage_update':
        this.#meter(update)
        break
      case 'session_info_update':
        this.#standing(update)
        break
      case 'notice':
        this.#remark([update.title, update.description].filter(Boolean).join(': '))
        break
      case 'compaction_update':
        if (update.status === 'completed') this.#remark('The context was compacted')
        break
      case 'available_commands_update':
        this.publishOffer()
        break
      case 'config_option_update':
      case 'current_mode_update':
        this.#hooks.onOptions()
    }
  }

  /** What the sandbox has kept from its commands. Unless this is called, it goes with the next message. */
  takeBlocked(): string[] {
    const texts = [...this.#blocked]
    this.#blocked.clear()
    for (const text of texts)
      this.#turn.emit({ type: 'agent.noted', note: { key: text, text, retracts: true } })
    return texts
  }

  publishOffer(): void {
    const { offer } = this.#agent
    if (isDeepStrictEqual(offer, lastOffers.get(this.#agent))) return
    lastOffers.set(this.#agent, offer)
    this.#turn.emit({ type: 'agent.offered', offer })
  }

  #noteBlocked(text: string, feedback?: string): void {
    // What the user said in denying a host cannot wait until the agent has answered.
    if (feedback) {
      this.#refusals.push({ by: 'user', feedback, text })
      this.#agent.cancel()
    } else if (!this.#blocked.has(text)) {
      this.#blocked.add(text)
      this.#turn.emit({ type: 'agent.noted', note: { key: text, text } })
    }
  }

  #hear(chunk: acp.ContentChunk): void {
    const [, kind, text] =
      (this.#agent.target.recipe?.reportsInText && /^(Info|Error): (.*)/s.exec(textOf(chunk.content))) || []
    if (kind === 'Info') return
    this.#reportedError = text
    if (kind) return
    this.#hooks.onWork()
    this.output.say(chunk)
  }

  #call(update: acp.ToolCallUpdate, announced: boolean): void {
    this.#hooks.onWork()
    this.#reportedError = undefined
    const terminalId = update.content?.find((part) => part.type === 'terminal')?.terminalId
    if (terminalId) {
      const call = this.calls.take({ ...update, status: undefined, _meta: undefined }, announced)
      if (call) this.#terminals.link(call, terminalId)
    }
    const call = this.calls.take(update, announced)
    const todos = call?.state.status === 'completed' && todoList.safeParse(call.state.rawInput).data?.todos
    if (todos) this.#plan(stepsOf(todos))
  }

  #meter({ used, size, cost, _meta }: acp.UsageUpdate): void {
    const resetsAt = claudeLimit.safeParse(_meta).data?.['_claude/rateLimit'].resetsAt
    if (resetsAt) this.#limitEnd = resetsAt * 1000
    if (cost?.currency === 'USD')
      this.#agent.reportCost(cost.amount, this.#turn.latest().chat.meter?.cost?.amount)
    const spent = cost ? { amount: cost.amount, currency: cost.currency } : undefined
    this.#turn.emit({ type: 'agent.metered', context: { used, size }, cost: spent })
  }

  #standing({ _meta }: acp.SessionInfoUpdate): void {
    const { threadStatus, error } = codexNews.safeParse(_meta).data?.codex ?? {}
    if (threadStatus) this.#isFaulted = threadStatus.type === 'systemError'
    if (error?.willRetry) this.#remark(error.message)
  }

  #remark(text: string): void {
    this.output.close()
    this.#turn.emit({ type: 'turn.steered', text: shorten(maskSecrets(text), 300) })
  }

  #plan(plan: Plan): void {
    this.output.close()
    this.#turn.emit({ type: 'plan.updated', plan })
  }
}

const stepsOf = (steps: z.infer<typeof entries>): Plan => ({
  steps: steps.map(({ content, status }) => ({ text: content, status })),
})
