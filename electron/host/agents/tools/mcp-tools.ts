import { hash } from 'node:crypto'
import { z } from 'zod'
import { claimsOf, type McpTool, type Offer } from '#shared/mcp.ts'
import { CoppiceError } from '#shared/problem.ts'
import { shorten } from '#shared/words.ts'
import { saveImage } from '../../base/store/images.ts'
import type { ServerDefinition } from '../../extensions/customizations/servers.ts'
import { describeProgress, fromCall } from '../../extensions/mcp/content.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import type { Effect } from '../../runtime/policy/effect.ts'
import { portableSchema } from '../models/tool-schemas.ts'
import { saveIfLong } from './long-result.ts'
import { defineTool, type Tool, type ToolContext, ToolError } from './tool.ts'

const LONGEST_NAME = 64
const LONGEST_DESCRIPTION = 4000
const MOST_IMAGES = 8

/** Providers take at most 64 letters, digits, `_` and `-`. One that had to change gets a mark, to stay distinct. */
function nameFor(server: string, tool: string): string {
  const whole = `mcp_${server}_${tool}`
  const plain = whole.replace(/[^\w-]/g, '_')
  return plain === whole && plain.length <= LONGEST_NAME
    ? plain
    : `${plain.slice(0, LONGEST_NAME - 7)}_${hash('sha1', whole).slice(0, 6)}`
}

export const effectOf = (server: ServerDefinition, tool: McpTool, input: unknown): Effect => ({
  kind: 'mcp',
  sandboxed: server.config.sandboxEnabled === true,
  input,
  claims: claimsOf(tool),
})

function adapt(server: ServerDefinition, tool: McpTool): Tool {
  return defineTool({
    name: nameFor(server.name, tool.name),
    source: server.name,
    reference: tool.name,
    isMcp: true,
    kind: 'other',
    description: shorten(tool.description ?? tool.title ?? '', LONGEST_DESCRIPTION),
    input: z.record(z.string(), z.unknown()),
    schema: portableSchema(tool.inputSchema),
    subject: (input) =>
      `${server.name}/${tool.name} ${Object.keys(input)[0] ? shorten(JSON.stringify(input), 500) : ''}`.trim(),
    async prepare(input, context) {
      const { mcp, use, onOutput, workspace, settings } = context
      return {
        effect: effectOf(server, tool, input),
        async run() {
          const result = await mcp
            .request(
              server,
              use,
              (client, options) => client.callTool({ name: tool.name, arguments: input }, options),
              (progress) => onOutput(`${describeProgress(progress)}\n`),
            )
            .catch((error) => {
              // The agent may manage without it.
              throw error instanceof CoppiceError
                ? new ToolError([error.message, error.detail].filter(Boolean).join('\n'))
                : error
            })
          const { text, images } = fromCall(result)
          const small = images
            .filter(({ data }) => data.length * 0.75 <= settings.get('coppice.limits.imageBytes'))
            .slice(0, MOST_IMAGES)
          const { output, note } = await fitted(text, context)
          return {
            ok: !result.isError,
            output: output || 'It returned nothing.',
            note:
              [note, small.length < images.length && 'Some images were past the limits, and are left out.']
                .filter(Boolean)
                .join(' ') || undefined,
            images: small[0] && small.map((image) => saveImage(workspace.folders, image)),
          }
        },
      }
    },
  })
}

async function fitted(text: string, context: ToolContext): Promise<{ output: string; note?: string }> {
  const long = await saveIfLong(context, text, context.resultLimit, 'txt')
  if (!long) return { output: text }
  return {
    output: `${long.head}\n…\n${long.tail}`,
    note: `The middle is left out. All of it is in ${long.file}`,
  }
}

const adapted = new WeakMap<Offer, Tool[]>()

/** Undefined until the server has run once. */
export function toolsOfServer(
  servers: McpServers,
  server: ServerDefinition,
  sessionId?: string,
): Tool[] | undefined {
  const offer = servers.offerOf(server, sessionId)
  if (!offer) return undefined
  const tools = adapted.get(offer) ?? offer.tools.map((tool) => adapt(server, tool))
  adapted.set(offer, tools)
  return tools
}
