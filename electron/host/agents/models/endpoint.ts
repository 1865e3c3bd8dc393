import { CoppiceError } from '#shared/problem.ts'
import { type Provider, type ProviderKind, providerDefaults } from '#shared/providers.ts'
import { START_AFRESH } from '#shared/wording.ts'
import { keychain } from '../../base/secrets/keychain.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { ProviderSetting } from '../../base/settings/schema.ts'

/** A provider with its key in hand. Never leaves the host. */
export interface Endpoint extends Provider {
  apiKey?: string
}

/** These two also speak OpenAI's API, but on it one does not cache and the other cuts prompts. */
export function kindAt(address: string): ProviderKind {
  const { hostname, port } = URL.parse(address) ?? {}
  return hostname === 'openrouter.ai' ? 'openrouter' : port === '11434' ? 'ollama' : 'openai-compatible'
}

function placeOf({ kind, region: given, project }: ProviderSetting) {
  const { AWS_REGION, AWS_DEFAULT_REGION, GOOGLE_CLOUD_LOCATION } = process.env
  if (kind === 'bedrock') {
    const region = given ?? (AWS_REGION || AWS_DEFAULT_REGION || 'us-east-1')
    return { region, baseUrl: `https://bedrock-runtime.${region}.amazonaws.com` }
  }
  if (kind !== 'vertex') return undefined
  const region = given ?? (GOOGLE_CLOUD_LOCATION || 'global')
  const host = ['us', 'eu'].includes(region)
    ? `aiplatform.${region}.rep`
    : `${region}-aiplatform`.replace(/^global-/, '')
  return { region, project, baseUrl: `https://${host}.googleapis.com` }
}

export function describeProvider(name: string, setting: ProviderSetting): Provider {
  const defaults = providerDefaults[setting.kind]
  const variable = setting.apiKeyEnv ?? defaults.keyVariable
  const place = placeOf(setting)
  const baseUrl = (setting.baseUrl ?? place?.baseUrl ?? defaults.baseUrl ?? '').replace(/\/+$/, '')
  return {
    name,
    kind: setting.kind === 'openai-compatible' ? kindAt(baseUrl) : setting.kind,
    ...place,
    baseUrl,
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

/** The portal shows an Azure resource's address in several forms. */
export const azureRoot = ({ baseUrl }: Endpoint) => `${baseUrl.replace(/\/openai(\/.*)?$/, '')}/openai`
