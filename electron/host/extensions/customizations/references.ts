// Checks the names that one customization gives of others.
import { commandsFor } from '#shared/local-agent.ts'
import type { Catalog, Customization } from './catalog.ts'
import type { Location } from './document.ts'
import type { ServerDefinition } from './servers.ts'
import { builtInName, expandSets, isNamedBy, mayName, type NamedTool } from './tool-names.ts'

export const TOOL_MENTION = /#tool:([\w./*-]*[\w*])/g

export interface Known {
  builtIn: NamedTool[]
  /** Undefined until the server has run. */
  toolsOf(server: ServerDefinition): NamedTool[] | undefined
  hasModel(name: string): Promise<boolean>
}

export async function checkReferences(catalog: Catalog, known: Known): Promise<void> {
  for (const item of catalog.items) {
    const source = catalog.sources.get(item.path)
    if (!source || item.scope === 'built-in' || item.kind === 'hook' || item.kind === 'mcp-server') continue
    const warn = (at: Location | number, message: string) => source.report('warning', at, message)
    const needAgent = (name: string | undefined, at: Location) =>
      name && !catalog.findAgent(name) && warn(at, `There is no agent named “${name}”.`)
    const needModel = async (names: string[], at: Location) => {
      if (names[0] && !(await Promise.all(names.map(known.hasModel))).includes(true))
        warn(
          at,
          `No provider has the model ${names.map((name) => `“${name}”`).join(' or ')}, so the session's model is used.`,
        )
    }
    const tools = toolChecker(catalog, item, known)
    const listAt =
      item.kind === 'toolset'
        ? [...(source.at([item.name]) ? [] : ['toolSets']), item.name, 'tools']
        : ['tools']
    if ('tools' in item)
      for (const [index, name] of (item.tools ?? []).entries())
        if (!tools.knows(name)) warn([...listAt, index], tools.fault(name))
    for (const [index, line] of source.document.text.split('\n').entries())
      for (const [, name = ''] of line.matchAll(TOOL_MENTION))
        if (!tools.knows(name)) warn(index + 1, tools.fault(name))
    if (tools.lacking.size > 0)
      item.notes = [
        ...(item.notes ?? []),
        `Tools of VS Code that Coppice lacks: ${[...tools.lacking].join(', ')}.`,
      ]
    if ('models' in item) await needModel(item.models, ['model'])
    if (item.kind === 'prompt') needAgent(item.agent, [source.at(['agent']) ? 'agent' : 'mode'])
    if (
      (item.kind === 'prompt' || item.kind === 'skill') &&
      commandsFor().some(({ name }) => name === item.name)
    )
      warn(['name'], `/${item.name} is a command of Coppice's own. Rename this one to run it.`)
    if (item.kind !== 'agent') continue
    for (const [index, name] of (item.agents ?? []).entries()) needAgent(name, ['agents', index])
    for (const name of item.skills ?? [])
      if (!catalog.all('skill').some((skill) => skill.name === name))
        warn(['skills'], `There is no skill named “${name}”.`)
    for (const [index, { agent, model }] of item.handoffs.entries()) {
      needAgent(agent, ['handoffs', index, 'agent'])
      await needModel(model ? [model] : [], ['handoffs', index, 'model'])
    }
    if (
      item.agents?.[0] &&
      item.tools &&
      !expandSets(item.tools, catalog.all('toolset')).some(
        (name) => name === '*' || builtInName(name)?.startsWith('agent'),
      )
    )
      warn(['agents'], 'It cannot run these subagents until “agent” is among its tools.')
  }
}

function toolChecker(catalog: Catalog, item: Customization, known: Known) {
  const servers = catalog.serversOf(item.kind === 'agent' ? item : undefined)
  const tools = [...known.builtIn, ...servers.flatMap((server) => known.toolsOf(server) ?? [])]
  const unseen = (name: string) =>
    servers.filter((server) => !known.toolsOf(server) && mayName(server.name, name))
  const lacking = new Set<string>()
  return {
    lacking,
    knows(name: string): boolean {
      if (tools.some((tool) => isNamedBy(tool, name))) return true
      if (item.name !== name && expandSets([name], catalog.all('toolset'))[0] !== name) return true
      if (builtInName(name)) return Boolean(lacking.add(name))
      return (
        servers.some((server) => server.name === name) || (/\/|^mcp__/.test(name) && unseen(name).length > 0)
      )
    },
    fault: (name: string) =>
      unseen(name).length > 0
        ? `The tool “${name}” is not known. It is ignored, unless an MCP server that has not run yet has it.`
        : `The tool “${name}” is not known, and is ignored. No built-in tool, tool set or MCP server has that name.`,
  }
}
