// How a turn comes by its MCP servers, on any target.
import type { Reference } from '#shared/attachments.ts'
import { maskedProblem } from '../../base/secrets/mask.ts'
import type { Catalog } from '../../extensions/customizations/catalog.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import type { ServerDefinition } from '../../extensions/customizations/servers.ts'
import type { McpServers } from '../../extensions/mcp/servers.ts'
import type { Use } from '../../extensions/mcp/use.ts'
import type { Outlook, Turn } from './harness.ts'

export interface ServerContext {
  customizations: Customizations
  mcp: McpServers
}

const checkoutOf = (turn: Outlook) => ({
  path: turn.workspace.worktree.repository.path,
  trusted: turn.rules().folders.checkout !== undefined,
})

/** Read anew for each turn, which is how a change applies with no restart. */
export function catalogOf({ customizations, mcp }: ServerContext, turn: Outlook): Catalog {
  const checkout = checkoutOf(turn)
  const catalog = customizations.of({ ...checkout, folder: turn.workspace.folder })
  void mcp.keepOnly(checkout.path, catalog.all('mcp-server'))
  return catalog
}

export const serverUseOf = (turn: Turn): Use => ({
  checkout: checkoutOf(turn),
  sessionId: turn.session.id,
  root: turn.workspace.worktree.path,
  signal: turn.signal,
  ask: (request, reason, isNeeded) =>
    turn.ask(request, reason, () => turn.rules().level !== 'autopilot' && isNeeded()),
})

export const undiscovered = (mcp: McpServers, sessionId: string, servers: ServerDefinition[]) =>
  servers.filter((server) => !mcp.offerOf(server, sessionId) && !mcp.isDeclined(server, sessionId))

/** Starts those whose tools are not known yet. Returns those that had to be left out. */
export async function discover(
  { mcp }: ServerContext,
  turn: Turn,
  servers: ServerDefinition[],
): Promise<Reference[]> {
  const tried = undiscovered(mcp, turn.session.id, servers).map(async (server) => {
    const earlier = mcp.failureOf(server)
    // One that hangs is waited for once, not by every turn.
    const problem =
      earlier?.code === 'mcp-silent'
        ? earlier
        : await mcp.start(server, serverUseOf(turn)).then(() => undefined, maskedProblem)
    const advice =
      problem?.code === 'mcp-failed' || problem?.code === 'mcp-silent'
        ? ' Its output is under Customize, where you can start it again.'
        : ''
    return problem
      ? { label: `MCP server ${server.name}`, text: problem.message + advice, failed: true as const }
      : []
  })
  const leftOut = (await Promise.all(tried)).flat()
  turn.signal.throwIfAborted()
  return leftOut
}
