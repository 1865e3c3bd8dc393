import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { SPLIT_TOOL, tasksRequest } from '#shared/split.ts'
import type { InsightTable } from '../../../base/store/insight-table.ts'
import { serveOnLoopback } from '../../../extensions/mcp/serve.ts'
import { addInsightTools, said } from '../../../extensions/memory/insight-server.ts'
import { isMemoryOn } from '../../../extensions/memory/insights.ts'
import type { Turn } from '../harness.ts'
import type { ServerContext } from '../servers.ts'
import { addSkillTool } from './customizing.ts'
/** Coppice's own tools, for one agent program. `turn` gives the one that is under way. */
export const serveOwnTools = (context: ServerContext & { insights: InsightTable }, turn: () => Turn) =>
  serveOnLoopback(() => {
    const server = new McpServer({ name: 'coppice', version: '1' })
    const { session, rules } = turn()
    if (isMemoryOn(rules())) addInsightTools(server, context.insights, session.workspace.repositoryId, rules)
    addSkillTool(server, context, turn)
    server.registerTool(
      'start_sessions',
      { description: SPLIT_TOOL, inputSchema: tasksRequest },
      async (input) => said(await turn().tasks(input)),
    )
    return server
  })
