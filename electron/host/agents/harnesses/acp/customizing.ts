// Coppice's agents, skills and user memory, for an agent program that does not read them itself.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { z } from 'zod'
import { AGENT, ASK, PLAN } from '#shared/local-agent.ts'
import { shorten } from '#shared/words.ts'
import { filesNamedIn } from '../../../extensions/customizations/bodies.ts'
import { openSkill } from '../../../extensions/customizations/skills.ts'
import { expandSets, isListed } from '../../../extensions/customizations/tool-names.ts'
import { said } from '../../../extensions/memory/insight-server.ts'
import { builtInTools } from '../../tools/index.ts'
import type { Turn } from '../harness.ts'
import { blockOf } from '../notes.ts'
import { catalogOf, type ServerContext } from '../servers.ts'
import type { Agent } from './agent.ts'

const CHANGING = builtInTools.filter(({ kind }) => ['create', 'edit', 'delete', 'command'].includes(kind))

/** The built-in agents' files speak of the Local agent's tools. */
const BUILT_IN = new Map([
  [AGENT, 'You may now change files and run commands.'],
  [ASK, 'Answer the question from the code, with the path and line for each claim. The files are read-only.'],
  [
    PLAN,
    'Research the task and plan it. The files are read-only, and the user starts the work. Your final answer is the whole plan, in Markdown: a title, then Summary, numbered Steps and Verification.',
  ],
])

export const agentNameOf = (turn: Turn) => turn.latest().chat.agent ?? AGENT

/** Its tools are its own, so a list of them can only say whether it changes anything. */
export function isReadOnly(context: ServerContext, turn: Turn): boolean {
  const catalog = catalogOf(context, turn)
  const { name, tools, disallowedTools = [] } = catalog.agent(agentNameOf(turn))
  const [has, lacks] = [tools ?? ['*'], disallowedTools].map((names) =>
    expandSets(names, catalog.all('toolset')),
  )
  return (
    name === ASK ||
    name === PLAN ||
    !CHANGING.some((tool) => isListed(tool, has ?? []) && !isListed(tool, lacks ?? []))
  )
}

/** Nothing, if the agent is the one that it was last `told` of. */
export async function agentBriefing(
  context: ServerContext,
  turn: Turn,
  told = AGENT,
): Promise<string | undefined> {
  if (agentNameOf(turn) === told) return undefined
  const [agent, rules] = [catalogOf(context, turn).agent(agentNameOf(turn)), turn.rules()]
  const text = (agent.scope === 'built-in' && BUILT_IN.get(agent.name)) || agent.instructions
  const files = await filesNamedIn(
    text,
    agent,
    rules,
    rules.settings.get('chat.includeReferencedInstructions'),
  )
  return [
    `[The user has made you the ${agent.name} agent${told === AGENT ? '' : `, in place of ${told}`}. Follow these instructions from here on.]`,
    ...[{ label: agent.name, text, binding: true as const }, ...files.filter(({ failed }) => !failed)].map(
      blockOf,
    ),
  ].join('\n')
}

const skillsOf = (context: ServerContext, turn: Turn) =>
  catalogOf(context, turn)
    .all('skill')
    .filter(({ modelInvocable }) => modelInvocable)

/** An agent lists the skills that it has read itself among its commands. */
export async function skillsBriefing(
  context: ServerContext,
  turn: Turn,
  agent: Agent,
): Promise<string | undefined> {
  const all = skillsOf(context, turn)
  if (!all[0] || !agent.servers[0]) return undefined
  const own = (await agent.commands()).map(({ name }) => name.replace(/^\$/, ''))
  const lines = all.flatMap(({ name, description = '' }) =>
    own.includes(name) ? [] : `- ${name}: ${shorten(description.replace(/\s+/g, ' '), 1024)}`,
  )
  return (
    lines[0] &&
    `[Before a task that one of these skills covers, get it with load_skill, of the coppice MCP server:\n${lines.join('\n')}]`
  )
}

export function addSkillTool(server: McpServer, context: ServerContext, turn: () => Turn): void {
  const about = {
    description: 'Load one of the skills that Coppice has listed, then follow it.',
    inputSchema: { name: z.string() },
  }
  server.registerTool('load_skill', about, async ({ name }) => {
    const skill = skillsOf(context, turn()).find((one) => one.name === name)
    if (!skill) throw new Error(`No skill is named ${name}.`)
    return said(
      await openSkill(skill, '', { catalog: catalogOf(context, turn()), rules: turn().rules(), tools: [] }),
    )
  })
}
