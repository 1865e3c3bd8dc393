import type { ProviderKind } from '#shared/providers.ts'

export interface Preset {
  title: string
  name: string
  kind: ProviderKind
  baseUrl: string
  needsKey: boolean
}

export const presets: [Preset, ...Preset[]] = [
  { title: 'Anthropic', name: 'anthropic', kind: 'anthropic', baseUrl: '', needsKey: true },
  { title: 'OpenAI', name: 'openai', kind: 'openai', baseUrl: '', needsKey: true },
  { title: 'Google', name: 'google', kind: 'google', baseUrl: '', needsKey: true },
  {
    title: 'OpenRouter',
    name: 'openrouter',
    kind: 'openai-compatible',
    baseUrl: 'https://openrouter.ai/api/v1',
    needsKey: true,
  },
  {
    title: 'Ollama',
    name: 'ollama',
    kind: 'openai-compatible',
    baseUrl: 'http://127.0.0.1:11434/v1',
    needsKey: false,
  },
  {
    title: 'llama.cpp',
    name: 'llama',
    kind: 'openai-compatible',
    baseUrl: 'http://127.0.0.1:8080/v1',
    needsKey: false,
  },
  { title: 'Other', name: 'local', kind: 'openai-compatible', baseUrl: '', needsKey: false },
]
