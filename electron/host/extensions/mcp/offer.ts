import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import type { Offer } from '#shared/mcp.ts'

const MOST_RESOURCES = 1000

/** A server whose prompts or resources cannot be listed still has its tools. */
export async function readOffer(client: Client, options: RequestOptions): Promise<Offer> {
  const has = client.getServerCapabilities() ?? {}
  const fresh = { ...options, cacheMode: 'refresh' } as const
  const none = () => undefined
  const [tools, prompts, resources, templates] = await Promise.all([
    has.tools && client.listTools(undefined, fresh),
    has.prompts && client.listPrompts(undefined, fresh).catch(none),
    has.resources && client.listResources(undefined, fresh).catch(none),
    has.resources && client.listResourceTemplates(undefined, fresh).catch(none),
  ])
  return {
    instructions: client.getInstructions(),
    tools: (tools?.tools ?? []).map(({ name, title, description, inputSchema, annotations }) => ({
      name,
      title,
      description,
      inputSchema,
      annotations,
    })),
    prompts: (prompts?.prompts ?? []).map(({ name, description, arguments: given }) => ({
      name,
      description,
      arguments: given,
    })),
    resources: [
      ...(templates?.resourceTemplates.map((one) => ({ ...one, uri: one.uriTemplate })) ?? []),
      ...(resources?.resources ?? []),
    ]
      .slice(0, MOST_RESOURCES)
      .map(({ name, uri, description }) => ({ name, uri, description })),
  }
}
