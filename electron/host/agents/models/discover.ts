// Ways to a model that are already on this machine.

import type { FoundProvider } from '#shared/contract/models.ts'
import { presets } from '#shared/presets.ts'
import { needsAddress } from '#shared/providers.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { kindAt } from './endpoint.ts'
import { listModels } from './list-models.ts'

const SERVER_TIMEOUT_MS = 3000

/** Only the variables' names leave the host, and no provider is contacted. */
export function keysInEnvironment(): FoundProvider[] {
  return presets.flatMap(({ title, name, kind, baseUrl, keyVariable }) =>
    keyVariable && process.env[keyVariable]?.trim() && !needsAddress(kind)
      ? { title, connection: { name, kind, baseUrl: baseUrl || undefined, apiKeyEnv: keyVariable } }
      : [],
  )
}

export async function localServers(settings: Settings): Promise<FoundProvider[]> {
  const found = settings.get('coppice.localModelServers').map(async (address) => {
    const baseUrl = address.replace(/\/+$/, '')
    const [{ host }, kind] = [new URL(baseUrl), kindAt(baseUrl)]
    const { title = host, name = host.replace(/[^\w.-]+/g, '-') } =
      presets.find((preset) => (kind === 'ollama' ? preset.kind === kind : preset.baseUrl === baseUrl)) ?? {}
    const connection = { name, kind, baseUrl }
    return listModels({ ...connection, key: { from: 'nowhere' } }, SERVER_TIMEOUT_MS).then(
      () => [{ title, connection }],
      () => [],
    )
  })
  return (await Promise.all(found)).flat()
}
