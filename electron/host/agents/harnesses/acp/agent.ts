import { setTimeout as sleep } from 'node:timers/promises'
import * as acp from '@agentclientprotocol/sdk/unstable'
import { CoppiceError } from '#shared/problem.ts'
import type { Usage } from '#shared/spending.ts'
import { type AgentCommand, type AgentOffer, type Containment, isPlanMode } from '#shared/target.ts'
import { shorten } from '#shared/words.ts'
import type { Launch, Supervisor } from '../../../runtime/execution/supervisor.ts'
import type { KnownTarget } from '../../targets/targets.ts'
import { clientFor, type UpdateSink } from './client.ts'
import { AgentConnection } from './connection.ts'
import type { Gateway } from './gateway.ts'
import { AgentOptions } from './options.ts'

const { initialize, session } = acp.methods.agent

const LONGEST_START_SECONDS = 120
const COMMANDS_WAIT_MS = 2000

/** An agent program and its one conversation. */
export class Agent {
  readonly target: KnownTarget
  readonly containment: Containment
  /** Where it has the project. */
  readonly cwd: string
  /** The worktree, as the agent knows it. */
  root: string
  readonly connection: AgentConnection
  readonly options = new AgentOptions()
  /** Serves what it sends. With none, it is refused everything. */
  sink?: UpdateSink
  conversationId = ''
  capabilities: acp.AgentCapabilities = {}
  /** Coppice's own, and the way to the user's. */
  offeredServers: acp.McpServer[] = []
  gateway?: Gateway
  readOnly = false
  /** Its running total, and how much of that has been added to the session's. */
  readonly dollars = { reported: 0, counted: 0 }
  #commands: AgentCommand[] = []
  #wasReopened = false
  #used: Usage = { inputTokens: 0, outputTokens: 0 }
  readonly #commandsSent = Promise.withResolvers<void>()

  constructor(
    target: KnownTarget,
    containment: Containment,
    where: Supervisor,
    launch: Launch,
    patience: number,
  ) {
    this.target = target
    this.containment = containment
    this.cwd = launch.cwd
    this.root = launch.cwd
    const client = clientFor(
      () => this.sink,
      (update) => this.#note(update),
    )
    this.connection = new AgentConnection(
      target,
      client,
      where,
      launch,
      Math.min(patience, LONGEST_START_SECONDS),
    )
  }

  get offer(): AgentOffer {
    const options = this.options.list().filter(({ id }) => id !== 'mode' || !this.target.recipe?.fixedMode)
    return { options, commands: this.#commands }
  }

  /** Those that it can speak to. */
  get servers(): acp.McpServer[] {
    return this.capabilities.mcpCapabilities?.http ? this.offeredServers : []
  }

  get canReopen(): boolean {
    return Boolean(this.capabilities.loadSession || this.capabilities.sessionCapabilities?.resume)
  }

  get planning(): boolean {
    return this.readOnly || this.options.list().some(({ id, value }) => isPlanMode(id, value))
  }

  async greet(): Promise<void> {
    const { protocolVersion, agentCapabilities } = await this.connection.ask((agent) =>
      agent.request(initialize, {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientCapabilities: {
          // The known agents manage by themselves, and Gemini cannot create a file through a client.
          fs: this.target.recipe ? {} : { readTextFile: true, writeTextFile: true },
          terminal: true,
          plan: {},
          session: { notices: {} },
          elicitation: { form: {} },
          // Asks for the output of the commands that the agent runs itself.
          _meta: { terminal_output: true },
        },
      }),
    )
    if (protocolVersion !== acp.PROTOCOL_VERSION)
      throw new CoppiceError(
        'agent-version',
        `${this.target.name} speaks version ${protocolVersion} of the Agent Client Protocol, and Coppice speaks ${acp.PROTOCOL_VERSION}. Update the older one.`,
      )
    this.capabilities = agentCapabilities ?? {}
  }

  async begin(cwd: string): Promise<void> {
    const opened = await this.connection.ask((agent) => agent.request(session.new, this.#about(cwd)))
    this.conversationId = opened.sessionId
    this.options.take(opened)
  }

  /** With `replay`, the conversation so far arrives at the sink. False if the agent cannot do it. */
  async reopen(cwd: string, sessionId: string, replay = false): Promise<boolean> {
    const { loadSession, sessionCapabilities } = this.capabilities
    const method = loadSession ? session.load : sessionCapabilities?.resume && !replay && session.resume
    if (!method) return false
    this.options.take(
      (await this.connection.ask((agent) => agent.request(method, { ...this.#about(cwd), sessionId }))) ?? {},
    )
    this.conversationId = sessionId
    this.#wasReopened = true
    return true
  }

  /** Agents send their commands a moment after they have opened a conversation, if they have any. */
  async commands(): Promise<AgentCommand[]> {
    await Promise.race([this.#commandsSent.promise, sleep(COMMANDS_WAIT_MS)])
    return this.#commands
  }

  set(option: string, value: string): Promise<void> {
    return this.options.set(this.connection, this.conversationId, option, value)
  }

  async prompt(prompt: acp.ContentBlock[]): Promise<{ stopReason: acp.StopReason; usage?: Usage }> {
    const { stopReason, usage } = await this.connection.ask((agent) =>
      agent.request(session.prompt, { sessionId: this.conversationId, prompt }),
    )
    if (!usage) return { stopReason }
    const cached = (usage.cachedReadTokens ?? 0) + (usage.cachedWriteTokens ?? 0)
    // Agents differ on whether the input counts what was cached. Their total tells.
    const counted = usage.totalTokens < usage.inputTokens + cached + usage.outputTokens
    const [before, now] = [
      this.#used,
      {
        inputTokens: usage.inputTokens + (counted ? 0 : cached),
        outputTokens: usage.outputTokens,
        cacheReadTokens: usage.cachedReadTokens ?? 0,
        cacheWriteTokens: usage.cachedWriteTokens ?? 0,
      },
    ]
    if (this.target.recipe?.totalsUsage) this.#used = now
    const since = (kind: keyof typeof now) => Math.max(0, now[kind] - (before[kind] ?? 0))
    return {
      stopReason,
      usage: {
        inputTokens: since('inputTokens'),
        outputTokens: since('outputTokens'),
        cacheReadTokens: since('cacheReadTokens') || undefined,
        cacheWriteTokens: since('cacheWriteTokens') || undefined,
      },
    }
  }

  /** `earlier` is the last total that the conversation had, perhaps under another process. */
  reportCost(total: number, earlier = 0): void {
    const { dollars } = this
    if (!dollars.reported && this.#wasReopened) dollars.counted = earlier
    if (total < dollars.counted) dollars.counted = 0
    dollars.reported = total
  }

  cancel(): void {
    this.connection.cancel(this.conversationId)
  }

  #about(cwd: string): acp.NewSessionRequest {
    const passed = this.gateway?.describe(this.capabilities.mcpCapabilities?.http === true) ?? []
    return {
      cwd,
      mcpServers: [...this.servers, ...passed],
      _meta: this.target.recipe?.meta?.(this.containment),
    }
  }

  #note(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'config_option_update') this.options.take(update)
    if (update.sessionUpdate === 'current_mode_update') this.options.noteValue('mode', update.currentModeId)
    if (update.sessionUpdate !== 'available_commands_update') return
    this.#commandsSent.resolve()
    this.#commands = update.availableCommands.map(({ name, description, input }) => ({
      name,
      description: shorten(description, 160),
      hint: input?.hint,
    }))
  }
}
