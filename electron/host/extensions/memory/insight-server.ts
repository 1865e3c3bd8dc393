// The MCP tools that give an agent program the repository's insights.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import type { InsightTable } from '../../base/store/insight-table.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import {
  describeInsight,
  insightInput,
  insightsInUse,
  isMemoryOn,
  RECORD_INSIGHT,
  recordInsight,
} from './insights.ts'
import { MemoryError } from './memory.ts'

export const said = (text: string) => ({ content: [{ type: 'text' as const, text }] })

export function addInsightTools(
  server: McpServer,
  table: InsightTable,
  repositoryId: string,
  rules: () => Rules,
): void {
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
}
