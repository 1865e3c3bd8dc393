// What the composer offers for the Local target: agents, slash commands and tools.

import type { ListedAgent, ListedCommand } from '#shared/contract/agents.ts'
import { asWord, type ToolChoices } from '#shared/customization.ts'
import { shorten } from '#shared/words.ts'
import { definitionOf } from '../../agents/harnesses/local/request.ts'
import { Toolbox } from '../../agents/harnesses/local/toolbox.ts'
import type { Providers } from '../../agents/models/providers.ts'
import { tokensIn } from '../../agents/models/tokens.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import { expandSets, isListed } from '../../extensions/customizations/tool-names.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { modelOfAgent } from '../turns/addressing.ts'

interface Context {
  settings: Settings
  repositories: RepositoryTable
  rules: RuleBook
  customizations: Customizations
  mcp: McpServers
  providers: Providers
}

const catalogIn = ({ customizations, repositories }: Context, repositoryId: string) =>
  customizations.of(repositories.get(repositoryId))

/** Coppice's own come first. */
export function listAgents(context: Context, repositoryId: string): Promise<ListedAgent[]> {
  const catalog = catalogIn(context, repositoryId)
  const agents = catalog
    .all('agent')
    .sort((a, b) => Number(b.scope === 'built-in') - Number(a.scope === 'built-in'))
  return Promise.all(
    agents.map(async (agent) => {
      const { hooks: _hooks, servers: _servers, ...rest } = agent
      const handoffs = agent.handoffs.map(async (one) => ({
        ...one,
        agent: catalog.findAgent(one.agent)?.name ?? one.agent,
        model: one.model && (await context.providers.findByName(one.model)),
      }))
      return {
        ...rest,
        model: (await modelOfAgent(context, repositoryId, agent)).model,
        handoffs: await Promise.all(handoffs),
      }
    }),
  )
}

export function listCommands(context: Context, repositoryId: string): ListedCommand[] {
  const catalog = catalogIn(context, repositoryId)
  const ofServers = catalog.serversOf().flatMap((server) =>
    ((context.mcp.isEnabled(server) && context.mcp.offerOf(server)?.prompts) || []).map(
      ({ name, description = '', arguments: wanted = [] }) => ({
        name: `${asWord(server.name)}.${asWord(name)}`,
        description,
        hint: wanted.map((one) => `${one.name}=`).join(' '),
        arguments: wanted.map((one) => one.name),
        completes: { server: server.name, ref: { type: 'ref/prompt' as const, name } },
      }),
    ),
  )
  return [
    ...catalog.commands.map(({ name, description = '', argumentHint }) => ({
      name,
      description: shorten(description, 200),
      hint: argumentHint,
    })),
    ...ofServers,
  ]
}

export function listTools(context: Context, repositoryId: string, agent?: string): ToolChoices {
  const catalog = catalogIn(context, repositoryId)
  const rules = context.rules.forCheckout(context.repositories.get(repositoryId))
  const { tools: all, servers } = new Toolbox(context.mcp, catalog, rules, { agent: catalog.agent(agent) })
  const tools = all.filter((tool) => (tool.isOffered?.(rules) ?? true) && tool.kind !== 'complete')
  const sets = catalog.all('toolset')
  return {
    tools: tools.map((tool) => ({
      name: tool.name,
      label: tool.isMcp ? tool.reference : tool.name,
      description: shorten(tool.description, 300),
      group: tool.source,
      tokens: tokensIn(JSON.stringify(definitionOf(tool))),
    })),
    servers: servers.map((server) => ({
      name: server.name,
      known: context.mcp.offerOf(server) !== undefined,
    })),
    sets: sets.map(({ name }) => ({
      name,
      tools: tools.flatMap((tool) => (isListed(tool, expandSets([name], sets)) ? tool.name : [])),
    })),
  }
}
