// Which tools an agent has. The gate knows no others, so this is what makes Ask and Plan read-only.
import type { ToolKind } from '#shared/events.ts'
import { ASK, PLAN } from '#shared/local-agent.ts'
import type { Agent } from '../../../extensions/customizations/agents.ts'
import type { Catalog } from '../../../extensions/customizations/catalog.ts'
import { appliesAlways, type Instructions } from '../../../extensions/customizations/instructions.ts'
import type { ServerDefinition } from '../../../extensions/customizations/servers.ts'
import { expandSets, isListed, mayName } from '../../../extensions/customizations/tool-names.ts'
import type { McpServers } from '../../../extensions/mcp/servers.ts'
import { isMemoryOn } from '../../../extensions/memory/insights.ts'
import type { Rules } from '../../../runtime/policy/rules.ts'
import { builtInTools } from '../../tools/index.ts'
import { toolsOfServer } from '../../tools/mcp-tools.ts'
import { readFile } from '../../tools/read-file.ts'
import { readInstructions } from '../../tools/read-instructions.ts'
import { skillTool } from '../../tools/skill.ts'
import type { Tool } from '../../tools/tool.ts'

const DEEPEST = 5

const WRITING: ToolKind[] = ['create', 'edit', 'delete']

/** These speak to the user, or outlast the conversation. */
const PARENT_ONLY: ToolKind[] = ['question', 'todo', 'memory', 'insight', 'complete', 'split']

export interface Picks {
  /** A subagent may have none. */
  agent?: Agent
  /** A prompt file's, in place of the agent's. */
  tools?: string[]
  /** Those that the user has turned off. */
  without?: string[]
  /** Its own running servers may have other tools than were last seen. */
  sessionId?: string
}

export const isOnDemand = (one: Instructions) =>
  !one.standing && !appliesAlways(one) && Boolean(one.applyTo[0] || one.description)

export class Toolbox {
  readonly catalog: Catalog
  readonly agent?: Agent
  /** It is not meant to change code, so the user judges any command. */
  readonly readOnly: boolean
  readonly #mcp: McpServers
  readonly #rules: Rules
  readonly #names?: string[]
  readonly #barred: string[]
  readonly #without: string[]
  readonly #sessionId?: string
  readonly #depth: number
  /** It has no tool that this one lacks. */
  readonly #bound?: Toolbox

  constructor(
    mcp: McpServers,
    catalog: Catalog,
    rules: Rules,
    { agent, tools = agent?.tools, without = [], sessionId }: Picks,
    parent?: Toolbox,
  ) {
    const expand = (names: string[]) => expandSets(names, catalog.all('toolset'))
    const extra =
      agent?.name === PLAN ? rules.settings.get('github.copilot.chat.planAgent.additionalTools') : []
    this.catalog = catalog
    this.agent = agent
    this.readOnly = parent?.readOnly || agent?.name === ASK || agent?.name === PLAN
    this.#mcp = mcp
    this.#rules = rules
    this.#names = tools && expand([...tools, ...extra])
    this.#without = without
    this.#sessionId = sessionId
    this.#barred = expand([...without, ...(agent?.disallowedTools ?? [])])
    this.#depth = parent ? parent.#depth + 1 : 0
    // A custom agent brings its own tools, so an orchestrator needs none of them. Ask and Plan hand on only theirs.
    this.#bound = !agent || agent.scope === 'built-in' || parent?.readOnly ? parent : undefined
  }

  forSubagent(agent?: Agent): Toolbox {
    return new Toolbox(
      this.#mcp,
      this.catalog,
      this.#rules,
      { agent, without: this.#without, sessionId: this.#sessionId },
      this,
    )
  }

  /** Those whose tools it may have. */
  get servers(): ServerDefinition[] {
    return (this.#bound?.servers ?? this.catalog.serversOf(this.agent)).filter(
      (server) =>
        this.#mcp.isEnabled(server) &&
        ![server.name, `${server.name}/*`].some((name) => this.#barred.includes(name)) &&
        (this.#names?.some((name) => mayName(server.name, name)) ?? true),
    )
  }

  /** As they are now: a server may change its own. */
  get tools(): Tool[] {
    const all = [
      ...builtInTools,
      ...this.servers.flatMap((server) => toolsOfServer(this.#mcp, server, this.#sessionId) ?? []),
    ]
    return [...new Map(all.filter((tool) => this.#allows(tool)).map((tool) => [tool.name, tool])).values()]
  }

  /** The agents that it may run. */
  get subagents(): Agent[] {
    const names = this.agent?.agents
    if (!names)
      return this.#bound?.subagents ?? this.catalog.all('agent').filter(({ delegable }) => delegable)
    return names.flatMap((name) => this.catalog.findAgent(name) ?? [])
  }

  #allows(tool: Tool): boolean {
    const { kind } = tool
    const { catalog, agent } = this
    if (isListed(tool, this.#barred) || (this.#bound && !this.#bound.#allows(tool))) return false
    if (this.readOnly && WRITING.includes(kind)) return false
    if (this.#depth > 0 && PARENT_ONLY.includes(kind)) return false
    // With memory off, Plan still has to save its plan.
    if (!isMemoryOn(this.#rules) && (kind === 'insight' || (kind === 'memory' && agent?.name !== PLAN)))
      return false
    const mayNest =
      this.#depth < DEEPEST && this.#rules.settings.get('chat.subagents.allowInvocationsFromSubagents')
    if (kind === 'subagent' && (agent?.agents?.length === 0 || (this.#depth > 0 && !mayNest))) return false
    if (tool === skillTool && !catalog.all('skill').some(({ modelInvocable }) => modelInvocable)) return false
    if (tool === readInstructions && !catalog.all('instructions').some(isOnDemand)) return false
    // In VS Code these are files to read.
    return (
      !this.#names || isListed(tool, this.#names) || (kind === 'skill' && isListed(readFile, this.#names))
    )
  }
}
