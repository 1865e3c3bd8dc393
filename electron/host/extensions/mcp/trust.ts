import { CoppiceError } from '#shared/problem.ts'
import type { ServerTable } from '../../base/store/server-table.ts'
import { shortPath } from '../customizations/locations.ts'
import { commandLineOf, type ServerDefinition } from '../customizations/servers.ts'
import type { ServerStores } from './server-stores.ts'
import { fingerprintOf, idOf, type Use } from './use.ts'

export const isTrusted = (table: ServerTable, server: ServerDefinition) =>
  table.get(idOf(server)).trusted === fingerprintOf(server)

export function trust({ table, reconsider }: ServerStores, server: ServerDefinition): void {
  if (isTrusted(table, server)) return
  table.change(idOf(server), { trusted: fingerprintOf(server), offer: undefined })
  reconsider()
}

/** All of what would run. A value that looks like a key is left out, because questions are stored. */
export function describeDefinition({ config }: ServerDefinition): string {
  const { type, command, args, url, ...rest } = config
  const hide = (key: string, value: unknown) =>
    typeof value === 'string' && /key|token|secret|passw|authorization/i.test(key) && !value.includes('$')
      ? '…'
      : value
  const lines = Object.entries(rest).flatMap(([key, value]) => {
    const json = JSON.stringify(value, hide)
    return json && json !== '{}' ? `${key}: ${json}` : []
  })
  return [commandLineOf(config), ...lines].join('\n')
}

export async function requireTrusted(
  stores: ServerStores,
  server: ServerDefinition,
  use: Use,
): Promise<void> {
  const { table } = stores
  if (isTrusted(table, server)) return
  const { type, sandboxEnabled } = server.config
  const reason = [
    `It is defined in ${shortPath(server)}${table.get(idOf(server)).trusted ? ', and has changed since you trusted it' : ''}.`,
    type !== 'stdio'
      ? 'It is sent the arguments of its calls, and any header above.'
      : sandboxEnabled
        ? 'It runs in a sandbox with the rules above, and its calls do not ask.'
        : 'It runs outside the sandbox, and can do anything that you can.',
  ].join(' ')
  const request = { kind: 'server', server: server.name, definition: describeDefinition(server) } as const
  const { outcome } = await use.ask(request, reason, () => !isTrusted(table, server))
  if (outcome === 'allowed') trust(stores, server)
  if (!isTrusted(table, server))
    throw new CoppiceError(
      'mcp-declined',
      `${server.name} is not trusted, so it was not started. Start it under Customize to trust it.`,
    )
}
