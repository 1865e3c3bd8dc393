// An agent program gets the MCP servers through the host. So their keys and programs stay out of its sandbox, and each call meets the rules.

import { hash } from 'node:crypto'
import { join } from 'node:path'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import * as types from '@modelcontextprotocol/sdk/types.js'
import { asWord } from '#shared/customization.ts'
import { programsFolder } from '../../../../discovery/installation.ts'
import { ownNode } from '../../../base/own-node.ts'
import { maskedProblem, maskSecrets } from '../../../base/secrets/mask.ts'
import type { ServerDefinition } from '../../../extensions/customizations/servers.ts'
import type { Work } from '../../../extensions/mcp/connection.ts'
import { fromCall } from '../../../extensions/mcp/content.ts'
import { type Served, serveOnLoopback } from '../../../extensions/mcp/serve.ts'
import type { McpServers } from '../../../extensions/mcp/servers.ts'
import { fingerprintOf } from '../../../extensions/mcp/use.ts'
import { effectOf, toolsOfServer } from '../../tools/mcp-tools.ts'
import type { PermissionRequest, Turn } from '../harness.ts'
import { serverUseOf } from '../servers.ts'

const nameOf = ({ name }: ServerDefinition) =>
  asWord(name).replace(/[^\w-]+/g, (other) => (other === '.' ? '_' : hash('sha1', other).slice(0, 6)))

export const stampOf = (servers: ServerDefinition[]) =>
  servers.map((server) => server.name + fingerprintOf(server)).join()

export function overHttp(name: string, { port, authorization }: Served, path: string): acp.McpServer {
  return {
    type: 'http',
    name,
    url: `http://127.0.0.1:${port}${path}`,
    headers: [{ name: 'Authorization', value: authorization }],
  }
}

export class Gateway {
  readonly servers: ServerDefinition[]
  /** Between turns, nothing is served but the lists. */
  turn?: Turn
  readonly #mcp: McpServers
  #served?: Served
  /** The calls that the user allowed when the agent asked, with what they were shown. */
  readonly #allowed: { tool: string; shown: string }[] = []

  constructor(mcp: McpServers, servers: ServerDefinition[]) {
    this.#mcp = mcp
    this.servers = servers
  }

  /** Returns its port, if there is anything to serve. */
  async open(): Promise<number | undefined> {
    if (this.servers.length === 0) return undefined
    this.#served = await serveOnLoopback((path) => {
      const server = this.servers[Number(path.slice(1))]
      return server && this.#proxy(server)
    })
    return this.#served.port
  }

  /** As the agent knows them. Any other name could mean something else on a command line. */
  get named(): { name: string; tools: string[] }[] {
    return this.servers
      .map((server) => ({
        name: nameOf(server),
        tools: (this.#mcp.offerOf(server)?.tools ?? []).flatMap(({ name }) =>
          /^[\w-]+$/.test(name) ? name : [],
        ),
      }))
      .filter(({ name }) => !/^(shell|write|url|memory)$/.test(name))
  }

  close(): void {
    this.#served?.close()
  }

  describe(speaksHttp: boolean): acp.McpServer[] {
    const served = this.#served
    if (!served) return []
    const env = [{ name: 'COPPICE_MCP_AUTHORIZATION', value: served.authorization }]
    return this.servers.map((server, index) =>
      speaksHttp
        ? overHttp(nameOf(server), served, `/${index}`)
        : {
            name: nameOf(server),
            command: ownNode,
            args: [join(programsFolder, 'mcp-bridge.js'), `http://127.0.0.1:${served.port}/${index}`],
            env,
          },
    )
  }

  /** What to put to the user when the agent asks about one of these tools. Each agent spells its name in its own way. */
  recognize(
    names: (string | null | undefined)[],
    input: unknown,
  ): { permissionRequest?: PermissionRequest; allow(): void } | undefined {
    const plain = (text: string) =>
      text
        .replace(/^Tool: /, '')
        .replace(/^(.*) \((.*) MCP Server\)$/, '$2 $1')
        .replace(/^mcp[_.]+/, '')
        .replace(/[\W_]+/g, '_')
    const given = names.map((name) => plain(name ?? ''))
    for (const server of this.servers)
      for (const { name } of this.#mcp.offerOf(server)?.tools ?? []) {
        if (!given.includes(plain(`${nameOf(server)}_${name}`))) continue
        const wrapped = Object(input).server && Object(input).arguments
        const permissionRequest = input ? this.#permissionRequest(server, name, wrapped ?? input) : undefined
        // With no arguments to show, the user is asked when the call arrives.
        return {
          permissionRequest,
          allow: () =>
            permissionRequest &&
            this.#allowed.push({
              tool: permissionRequest.caller.name,
              shown: JSON.stringify(wrapped ?? input),
            }),
        }
      }
    return undefined
  }

  #permissionRequest(server: ServerDefinition, name: string, input: unknown): PermissionRequest {
    const tool = toolsOfServer(this.#mcp, server)?.find(({ reference }) => reference === name)
    const offered = this.#mcp.offerOf(server)?.tools.find((one) => one.name === name)
    if (!tool || !offered) throw new Error(`${server.name} has no tool named ${name}.`)
    return {
      effect: effectOf(server, offered, input),
      caller: { name: tool.name, source: tool.source, reference: name, subject: tool.subject(Object(input)) },
    }
  }

  async #call(
    server: ServerDefinition,
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<unknown> {
    const turn = this.#requireTurn()
    const permissionRequest = this.#permissionRequest(server, name, input)
    const index = this.#allowed.findIndex(
      ({ tool, shown }) => tool === permissionRequest.caller.name && shown === JSON.stringify(input),
    )
    if (index !== -1) this.#allowed.splice(index, 1)
    const { refusal } = index === -1 ? await turn.authorize(permissionRequest) : {}
    if (refusal) throw new Error(refusal.text)
    const result = await this.#pass(server, signal, (client, options) =>
      client.callTool({ name, arguments: input }, options),
    )
    const review = await turn.authorize({
      effect: { kind: 'result', content: fromCall(result).text },
      caller: permissionRequest.caller,
    })
    if (review.refusal) throw new Error(review.refusal.text)
    return result
  }

  #requireTurn(): Turn {
    if (this.turn && !this.turn.signal.aborted) return this.turn
    throw new Error('The turn is over.')
  }

  async #pass<Result>(server: ServerDefinition, signal: AbortSignal, work: Work<Result>): Promise<Result> {
    const use = serverUseOf(this.#requireTurn())
    const result = await this.#mcp.request(
      server,
      { ...use, signal: AbortSignal.any([use.signal, signal]) },
      work,
      () => {},
    )
    return JSON.parse(maskSecrets(JSON.stringify(result)))
  }

  #proxy(server: ServerDefinition): Server {
    const { tools = [], prompts = [], resources = [], instructions } = this.#mcp.offerOf(server) ?? {}
    const proxy = new Server(
      { name: nameOf(server), version: '1' },
      { instructions, capabilities: { tools: {}, prompts: {}, resources: {} } },
    )
    const isTemplate = ({ uri }: { uri: string }) => uri.includes('{')
    // Some agents take a read-only hint for leave not to ask. Coppice asks all the same.
    proxy.setRequestHandler(types.ListToolsRequestSchema, () => ({ tools }))
    proxy.setRequestHandler(types.ListPromptsRequestSchema, () => ({ prompts }))
    proxy.setRequestHandler(types.ListResourcesRequestSchema, () => ({
      resources: resources.filter((one) => !isTemplate(one)),
    }))
    proxy.setRequestHandler(types.ListResourceTemplatesRequestSchema, () => ({
      resourceTemplates: resources
        .filter(isTemplate)
        .map(({ uri, ...rest }) => ({ ...rest, uriTemplate: uri })),
    }))
    proxy.setRequestHandler(
      types.GetPromptRequestSchema,
      ({ params: { name, arguments: given } }, { signal }) =>
        this.#pass(server, signal, (client, options) =>
          client.getPrompt({ name, arguments: given }, options),
        ),
    )
    proxy.setRequestHandler(types.ReadResourceRequestSchema, ({ params: { uri } }, { signal }) =>
      this.#pass(server, signal, (client, options) => client.readResource({ uri }, options)),
    )
    proxy.setRequestHandler(types.CallToolRequestSchema, ({ params }, { signal }) =>
      this.#call(server, params.name, params.arguments ?? {}, signal).then(
        (result) => result as types.CallToolResult,
        (error) => ({
          isError: true,
          content: [{ type: 'text' as const, text: maskedProblem(error).message }],
        }),
      ),
    )
    return proxy
  }
}
