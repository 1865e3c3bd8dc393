export const providerKinds = [
  'anthropic',
  'openai',
  'google',
  'azure',
  'bedrock',
  'vertex',
  'openrouter',
  'ollama',
  'openai-compatible',
] as const

export type ProviderKind = (typeof providerKinds)[number]

/** Where each hosted API lives, and the variable that its own tools read the key from. */
export const providerDefaults: Record<ProviderKind, { baseUrl?: string; keyVariable?: string }> = {
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', keyVariable: 'ANTHROPIC_API_KEY' },
  openai: { baseUrl: 'https://api.openai.com/v1', keyVariable: 'OPENAI_API_KEY' },
  google: { baseUrl: 'https://generativelanguage.googleapis.com/v1beta', keyVariable: 'GEMINI_API_KEY' },
  azure: { keyVariable: 'AZURE_OPENAI_API_KEY' },
  bedrock: {},
  vertex: {},
  openrouter: { baseUrl: 'https://openrouter.ai/api/v1', keyVariable: 'OPENROUTER_API_KEY' },
  ollama: { baseUrl: 'http://127.0.0.1:11434' },
  'openai-compatible': {},
}

export const needsAddress = (kind: ProviderKind) => kind === 'azure' || kind === 'openai-compatible'

/** These have regions, and can use the login of the machine's own cloud tools. */
export const isCloud = (kind: ProviderKind) => kind === 'bedrock' || kind === 'vertex'

/** A provider as clients see it: where its key is kept, never the key. */
export interface Provider {
  name: string
  kind: ProviderKind
  baseUrl: string
  region?: string
  project?: string
  key: { from: 'keychain' } | { from: 'environment'; variable: string } | { from: 'nowhere' }
}
