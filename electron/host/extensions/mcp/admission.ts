// What keeps a server from starting, whether or not the user trusts it.
import { CoppiceError } from '#shared/problem.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { ServerTable } from '../../base/store/server-table.ts'
import { byDomainLists } from '../../runtime/policy/network.ts'
import type { Rules } from '../../runtime/policy/rules.ts'
import { portOf } from '../../runtime/policy/urls.ts'
import type { ServerDefinition } from '../customizations/servers.ts'
import { idOf } from './use.ts'

export const isEnabled = (table: ServerTable, server: ServerDefinition) => !table.get(idOf(server)).disabled

export function whyBarred(
  { settings, table }: { settings: Settings; table: ServerTable },
  server: ServerDefinition,
): string | undefined {
  if (settings.get('chat.mcp.access') !== 'all') return 'MCP servers are turned off by chat.mcp.access.'
  if (!isEnabled(table, server)) return `${server.name} is disabled. Enable it under Customize.`
  if (
    settings.get('coppice.mcp.requireSandbox') &&
    server.config.type === 'stdio' &&
    !server.config.sandboxEnabled
  )
    return `${server.name} was not started, because coppice.mcp.requireSandbox is set. Add "sandboxEnabled": true to its definition.`
  return undefined
}

export function requireAllowedAddress(name: string, address: string, rules: Rules): void {
  const url = URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol))
    throw new CoppiceError('mcp-failed', `The url of ${name} is not an http or https address.`)
  const ruling = byDomainLists({ host: url.hostname, port: portOf(url) }, rules)
  if (ruling?.decision === 'deny')
    throw new CoppiceError('mcp-barred', `${name} is at ${url.host}. ${ruling.reason}`)
}
