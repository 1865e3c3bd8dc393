import { type ProviderKind, providerDefaults } from './providers.ts'

export interface Preset {
  title: string
  name: string
  kind: ProviderKind
  baseUrl: string
  /** Where its own tools read the key from. One with none needs no key. */
  keyVariable?: string
}

const hosted = (title: string, kind: ProviderKind): Preset => ({
  title,
  name: kind,
  kind,
  baseUrl: '',
  keyVariable: providerDefaults[kind].keyVariable,
})

const compatible = (title: string, name: string, baseUrl: string): Preset => ({
  title,
  name,
  kind: 'openai-compatible',
  baseUrl,
})

export const presets: [Preset, ...Preset[]] = [
  hosted('Anthropic', 'anthropic'),
  hosted('OpenAI', 'openai'),
  hosted('Google', 'google'),
  hosted('Azure', 'azure'),
  hosted('Bedrock', 'bedrock'),
  hosted('Vertex AI', 'vertex'),
  hosted('OpenRouter', 'openrouter'),
  hosted('Ollama', 'ollama'),
  compatible('llama.cpp', 'llama', 'http://127.0.0.1:8080/v1'),
  compatible('Other', 'local', ''),
]
