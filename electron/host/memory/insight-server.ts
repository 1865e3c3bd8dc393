// The MCP server that gives an agent program the repository's insights. Each program has its own, with its own token.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import type { Rules } from '../policy/rules.ts'
import type { InsightTable } from '../store/insight-table.ts'
import {
  describeInsight,
  insightInput,
  insightsInUse,
  isMemoryOn,
  RECORD_INSIGHT,
  recordInsight,
} from './insights.ts'
import { MemoryError } from './memory.ts'

export interface InsightServer {
  port: number
  authorization: string
  close(): void
}

const said = (text: string) => ({ content: [{ type: 'text' as const, text }] })

function toolsFor(table: InsightTable, repositoryId: string, rules: () => Rules): McpServer {
  const server = new McpServer({ name: 'coppice', version: '1' })
  const description =
    'List what earlier sessions have learned about this repository. Each fact has just been checked against the lines that it cites.'
  server.registerTool('list_insights', { description, annotations: { readOnlyHint: true } }, async () => {
    const facts = await insightsInUse(table, repositoryId, rules())
    return said(facts.map(describeInsight).join('\n') || 'There are no insights.')
  })
  server.registerTool(
    'record_insight',
    { description: RECORD_INSIGHT, inputSchema: insightInput },
    async (input) => {
      if (!isMemoryOn(rules())) throw new MemoryError('Memory is turned off.')
      await recordInsight(table, repositoryId, rules(), input)
      return said('Recorded.')
    },
  )
  return server
}

export async function serveInsights(
  table: InsightTable,
  repositoryId: string,
  rules: () => Rules,
): Promise<InsightServer> {
  const authorization = `Bearer ${randomBytes(24).toString('hex')}`
  const http = createServer((request, response) => {
    const [given, wanted] = [Buffer.from(request.headers.authorization ?? ''), Buffer.from(authorization)]
    if (given.length !== wanted.length || !timingSafeEqual(given, wanted))
      return void response.writeHead(401).end()
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end()
    const server = toolsFor(table, repositoryId, rules)
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true })
    response.once('close', () => void server.close())
    server
      .connect(transport)
      .then(() => transport.handleRequest(request, response))
      .catch(() => response.destroy())
  })
  await once(http.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    port: (http.address() as AddressInfo).port,
    authorization,
    close: () => http.close().closeAllConnections(),
  }
}
