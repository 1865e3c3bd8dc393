import type { Reference } from '#shared/attachments.ts'
import { asWord, type Diagnostic, type Kind } from '#shared/customization.ts'
import { AGENT } from '#shared/local-agent.ts'
import { CoppiceError } from '#shared/problem.ts'
import { followLinks } from '../../base/paths.ts'
import { type Agent, loadAgent } from './agents.ts'
import { type Hook, loadHookFile } from './hooks.ts'
import { type Instructions, loadInstructions, loadStanding } from './instructions.ts'
import { type Found, shortPath } from './locations.ts'
import { loadPrompt, loadSkill, type Prompt, type Skill } from './prompts.ts'
import { loadServerFile, type ServerDefinition } from './servers.ts'
import type { Origin, Source } from './source.ts'
import { loadToolSets, type ToolSet } from './toolsets.ts'

export type Customization = Agent | Instructions | Prompt | Skill | Hook | ToolSet | ServerDefinition

const LOADERS: Record<Kind, (source: Source) => Customization | Customization[]> = {
  agent: loadAgent,
  instructions: loadInstructions,
  prompt: loadPrompt,
  skill: loadSkill,
  hook: loadHookFile,
  toolset: loadToolSets,
  'mcp-server': loadServerFile,
}

/** Everything that customizes one repository, at one moment. */
export class Catalog {
  readonly items: Customization[] = []
  readonly sources = new Map<string, Source>()
  /** Hooks and servers that a session would lack without knowing. */
  readonly leftOut: Reference[] = []
  readonly #open: (path: string, origin: Origin) => Source
  readonly #read = new Set<string>()

  constructor(open: (path: string, origin: Origin) => Source) {
    this.#open = open
  }

  open(path: string, origin: Origin): Source {
    const source = this.#open(path, origin)
    this.sources.set(path, source)
    return source
  }

  get diagnostics(): Diagnostic[] {
    const unique = (all: Diagnostic[]) =>
      new Map(all.map((one) => [`${one.line} ${one.message}`, one])).values()
    return [...this.sources.values()].flatMap(({ diagnostics }) =>
      [...unique(diagnostics)].sort((a, b) => a.line - b.line),
    )
  }

  /** Of two with one name, the one that was loaded first is used. */
  load({
    kind,
    path,
    origin,
    standing,
    offBy,
    misplaced,
    off = offBy && `Turned off by ${offBy}.`,
  }: Found): void {
    // One folder is often a link to another.
    const identity = `${kind} ${followLinks(path)}`
    if (this.#read.has(identity) && !standing) return
    this.#read.add(identity)
    const source = this.open(path, origin)
    if (misplaced) {
      source.diagnostics.length = 0
      source.report('warning', 1, `This file is not read: ${misplaced}.`)
      return
    }
    const { text, value } = source.document
    const isUsable = standing ? text !== '' : value !== undefined
    const items = !isUsable ? [] : [standing ? loadStanding(source, standing) : LOADERS[kind](source)].flat()
    if (offBy === 'chat.useClaudeHooks' && items[0] && origin.scope === 'repository')
      source.report(
        'warning',
        ['hooks'],
        'Hooks in Claude’s files run only once chat.useClaudeHooks is true.',
      )
    const fault = source.diagnostics.find(
      ({ severity, message }) => severity === 'error' || message.includes('useClaudeHooks'),
    )
    const noun = kind === 'hook' ? 'A hook' : kind === 'mcp-server' && 'An MCP server'
    if (noun && fault && (!offBy || items[0]))
      this.leftOut.push({
        label: `${noun} in ${shortPath({ ...origin, path })}`,
        text: `Line ${fault.line}: ${fault.message}`,
        failed: true,
      })
    for (const item of items) this.add(Object.assign(item, { off: item.off ?? off }))
  }

  add(item: Customization): void {
    const isAlone =
      item.kind === 'hook' || item.kind === 'instructions' || (item.kind === 'mcp-server' && item.agent)
    const rival =
      !isAlone &&
      !item.off &&
      this.all(item.kind).find(
        (other) =>
          sameName(other.name, item.name) &&
          !('agent' in other && other.kind === 'mcp-server' && other.agent),
      )
    if (rival) {
      item.off = `${shortPath(rival)} has the same name, and is used instead.`
      // Coppice knows Agent, Ask and Plan by their spelling.
      if (item.scope === 'built-in') rival.name = item.name
      else if (rival.scope === item.scope && rival.claude === item.claude && item.kind !== 'mcp-server')
        this.sources.get(item.path)?.report('warning', ['name'], item.off)
    }
    this.items.push(item)
    if (item.kind === 'agent')
      for (const own of [...item.hooks, ...item.servers])
        this.add(Object.assign(own, { off: own.off ?? item.off, notes: [`Only for ${item.name}`] }))
  }

  /** Those that are in use. */
  all<Wanted extends Kind>(kind: Wanted): Extract<Customization, { kind: Wanted }>[] {
    return this.items.filter(
      (item): item is Extract<Customization, { kind: Wanted }> => item.kind === kind && !item.off,
    )
  }

  /** By its name, or by its file's, as handoffs often have it. */
  findAgent(name: string): Agent | undefined {
    const agents = this.all('agent')
    return (
      agents.find((agent) => sameName(agent.name, name)) ??
      agents.find(({ path }) =>
        ['.agent.md', '.chatmode.md', '.md'].some((end) => path.endsWith(`/${name}${end}`)),
      )
    )
  }

  agent(name = AGENT): Agent {
    const agent = this.findAgent(name)
    if (agent) return agent
    const names = this.all('agent').flatMap((one) => (one.userInvocable ? one.name : []))
    throw new CoppiceError(
      'agent-not-found',
      `There is no agent named "${name}". The agents are: ${names.join(', ')}.`,
    )
  }

  /** An agent's own server takes the place of another with its name. */
  serversOf(agent?: Agent): ServerDefinition[] {
    const own = agent?.servers.filter(({ off }) => !off) ?? []
    return [
      ...own,
      ...this.all('mcp-server').filter(
        (server) => !server.agent && !own.some(({ name }) => name === server.name),
      ),
    ]
  }

  hooksOf(agent?: Agent): Hook[] {
    return this.all('hook').filter((hook) => !hook.agent || agent?.hooks.includes(hook))
  }

  /** What `/name` runs. */
  command(name: string): Prompt | Skill | undefined {
    return this.commands.find((one) => one.name === name)
  }

  /** For `/server.prompt`, or the older `/mcp.server.prompt`. */
  serverPrompt(name: string, agent?: Agent): { server: ServerDefinition; prompt: string } | undefined {
    for (const server of this.serversOf(agent))
      for (const prefix of [`${asWord(server.name)}.`, `mcp.${asWord(server.name)}.`])
        if (name.startsWith(prefix)) return { server, prompt: name.slice(prefix.length) }
    return undefined
  }

  get commands(): (Prompt | Skill)[] {
    return [...this.all('prompt'), ...this.all('skill').filter(({ userInvocable }) => userInvocable)]
  }
}

const sameName = (first: string, second: string) => first.toLowerCase() === second.toLowerCase()
