export const providerKinds = ['anthropic', 'openai', 'google', 'openai-compatible'] as const

export type ProviderKind = (typeof providerKinds)[number]

/** Where each hosted API lives, and the variable that its own tools read the key from. */
export const providerDefaults: Record<ProviderKind, { baseUrl?: string; keyVariable?: string }> = {
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', keyVariable: 'ANTHROPIC_API_KEY' },
  openai: { baseUrl: 'https://api.openai.com/v1', keyVariable: 'OPENAI_API_KEY' },
  google: { baseUrl: 'https://generativelanguage.googleapis.com/v1beta', keyVariable: 'GEMINI_API_KEY' },
  'openai-compatible': {},
}

/** A provider as clients see it: where its key is kept, never the key. */
export interface Provider {
  name: string
  kind: ProviderKind
  baseUrl: string
  key: { from: 'keychain' } | { from: 'environment'; variable: string } | { from: 'nowhere' }
}
