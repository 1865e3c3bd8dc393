import type { InsightTable } from '../../../base/store/insight-table.ts'
import type { Served } from '../../../extensions/mcp/serve.ts'
import { describeInsight, insightsInUse } from '../../../extensions/memory/insights.ts'
import type { Turn } from '../harness.ts'
import { overHttp } from './gateway.ts'

const NAME = 'coppice'

/** Each agent spells the tool of an MCP server in its own way. One that does not name the server is asked about. */
const OWN_TOOL =
  /^(mcp[_.]+)?coppice[-_./]+(list_insights|record_insight|load_skill)$|^(list_insights|load_skill) \(coppice MCP Server\)$/

export const isOwnTool = (name?: string | null) => OWN_TOOL.test(name ?? '')

export const describeServer = (served: Served) => overHttp(NAME, served, '/mcp')

/** One that cannot reach the server, as from a container, is told the facts themselves. */
export async function insightsBriefing(
  table: InsightTable,
  turn: Turn,
  isServed: boolean,
): Promise<string | undefined> {
  const facts = await insightsInUse(table, turn.session.workspace.repositoryId, turn.rules())
  if (facts.length === 0) return undefined
  return isServed
    ? `[Earlier sessions have recorded insights about this repository. Get them with list_insights, of the ${NAME} MCP server.]`
    : `[Earlier sessions recorded these insights about this repository:\n${facts.map(describeInsight).join('\n')}]`
}
