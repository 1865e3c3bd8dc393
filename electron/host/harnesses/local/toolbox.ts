// Which tools an agent has. The gate knows no others, so this is what makes Ask and Plan read-only.
import type { ToolKind } from '#shared/events.ts'
import { type AgentDefinition, PLAN } from '#shared/local-agent.ts'
import { isMemoryOn } from '../../memory/insights.ts'
import type { Rules } from '../../policy/rules.ts'
import { builtInTools } from '../../tools/index.ts'
import { isNamedBy, type Tool } from '../../tools/tool.ts'

const DEEPEST = 5

const WRITING: ToolKind[] = ['create', 'edit', 'delete']

/** These speak to the user, or outlast the conversation. */
const PARENT_ONLY: ToolKind[] = ['question', 'todo', 'memory', 'insight', 'complete']

export const isReadOnly = (tools: Tool[]) => !tools.some(({ kind }) => WRITING.includes(kind))

const isListed = (tool: Tool, names?: string[]) => names?.some((name) => isNamedBy(tool, name)) ?? true

export function toolsOf(agent: AgentDefinition, rules: Rules): Tool[] {
  const isPlan = agent.name === PLAN
  const extra = isPlan ? rules.settings.get('github.copilot.chat.planAgent.additionalTools') : []
  // With memory off, Plan still has to save its plan.
  const off: ToolKind[] = isMemoryOn(rules) ? [] : isPlan ? ['insight'] : ['insight', 'memory']
  return builtInTools.filter(
    (tool) =>
      !off.includes(tool.kind) &&
      (isListed(tool, agent.tools) || (isListed(tool, extra) && !WRITING.includes(tool.kind))),
  )
}

/** Always some of its parent's. `depth` is 1 for a subagent of the session's own agent. */
export function subagentTools(
  parent: Tool[],
  agent: AgentDefinition | undefined,
  depth: number,
  { settings }: Rules,
): Tool[] {
  const mayNest = depth < DEEPEST && settings.get('chat.subagents.allowInvocationsFromSubagents')
  return parent.filter(
    (tool) =>
      isListed(tool, agent?.tools) &&
      !PARENT_ONLY.includes(tool.kind) &&
      (mayNest || tool.kind !== 'subagent'),
  )
}
