import { CoppiceError } from '#shared/problem.ts'
import { type Provider, providerDefaults } from '#shared/providers.ts'
import { START_AFRESH } from '#shared/wording.ts'
import { keychain } from '../../base/secrets/keychain.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { ProviderSetting } from '../../base/settings/schema.ts'

/** A provider with its key in hand. Never leaves the host. */
export interface Endpoint extends Provider {
  apiKey?: string
}

export function describeProvider(name: string, setting: ProviderSetting): Provider {
  const defaults = providerDefaults[setting.kind]
  const variable = setting.apiKeyEnv ?? defaults.keyVariable
  return {
    name,
    kind: setting.kind,
    baseUrl: (setting.baseUrl ?? defaults.baseUrl ?? '').replace(/\/+$/, ''),
    key: setting.keychain
      ? { from: 'keychain' }
      : variable
        ? { from: 'environment', variable }
        : { from: 'nowhere' },
  }
}

/** The address is part of the name, so that editing it cannot send a saved key somewhere new. */
export function keychainAccount({ name, baseUrl }: Provider): string {
  return `model ${name} at ${baseUrl}`
}

export async function withKey(provider: Provider): Promise<Endpoint> {
  const { key, name } = provider
  if (key.from === 'nowhere') return provider
  const apiKey =
    key.from === 'keychain'
      ? await keychain.read(keychainAccount(provider))
      : process.env[key.variable]?.trim()
  if (apiKey) return { ...provider, apiKey: rememberSecret(apiKey) }
  throw new CoppiceError(
    'model-key-missing',
    key.from === 'keychain'
      ? `The keychain has no key for ${name}. Connect it again in Settings.`
      : `${name} takes its key from ${key.variable}, which was not set when Coppice started. Export it, ${START_AFRESH}.`,
  )
}
