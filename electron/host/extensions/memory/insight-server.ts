// The MCP server that gives an agent program the repository's insights. Each program has its own, with its own token.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import type { InsightTable } from '../../base/store/insight-table.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import { serveOnLoopback } from '../mcp/serve.ts'
import {
  describeInsight,
  insightInput,
  insightsInUse,
  isMemoryOn,
  RECORD_INSIGHT,
  recordInsight,
} from './insights.ts'
import { MemoryError } from './memory.ts'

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

export const serveInsights = (table: InsightTable, repositoryId: string, rules: () => Rules) =>
  serveOnLoopback(() => toolsFor(table, repositoryId, rules))
