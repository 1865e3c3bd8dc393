// Prices, context sizes and capabilities, from the snapshot that `scripts/catalogue.js` puts beside the host.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Provider, ProviderKind } from '#shared/providers.ts'
import type { ModelFacts } from '#shared/spending.ts'
import { programsFolder } from '../../../discovery/installation.ts'
import { isLocalHost } from '../../runtime/policy/network.ts'
import { plainName } from './model-names.ts'

interface Catalogue {
  date: string
  providers: Record<string, { hosts: string[]; models: Record<string, ModelFacts> }>
}

const MAKERS = ['anthropic', 'openai', 'google']

/** Where each kind's models are looked for, in order. */
const SECTIONS: Partial<Record<ProviderKind, string[]>> = {
  anthropic: ['anthropic'],
  openai: ['openai'],
  google: ['google'],
  azure: ['azure', 'openai'],
  bedrock: ['amazon-bedrock'],
  vertex: ['google-vertex', 'google', 'anthropic'],
  openrouter: ['openrouter'],
}

const FREE = { price: { input: 0, output: 0 } }

let loaded: Catalogue | undefined
const catalogue = (): Catalogue =>
  (loaded ??= JSON.parse(readFileSync(join(programsFolder, 'catalogue.json'), 'utf8')) as Catalogue)

export const catalogueDate = () => catalogue().date

export const modelsIn = (section: string) => Object.keys(catalogue().providers[section]?.models ?? {})

const undated = (id: string) => plainName(id.replace(/[-@](\d{4}-?\d\d-?\d\d|latest)$/, ''))

/** By section. A model is looked up several times in each step. */
const byUndatedId = new Map<string, Map<string, ModelFacts>>()

function findIn(section: string, id: string): ModelFacts | undefined {
  const { models = {} } = catalogue().providers[section] ?? {}
  if (Object.hasOwn(models, id)) return models[id]
  // Reversed, so that the first of several dates wins.
  const index =
    byUndatedId.get(section) ??
    new Map(
      Object.entries(models)
        .map(([one, facts]) => [undated(one), facts] as const)
        .reverse(),
    )
  byUndatedId.set(section, index)
  return index.get(undated(id))
}

/** A maker's own section lacks its older models, which OpenRouter still lists. */
function findAmong(sections: string[], id: string): ModelFacts | undefined {
  const places = [
    ...sections.map((section) => [section, id] as const),
    ...sections.flatMap((section) =>
      MAKERS.includes(section) ? [['openrouter', `${section}/${id}`] as const] : [],
    ),
  ]
  return places.map((place) => findIn(...place)).find(Boolean)
}

/** One that only its maker serves, whoever passes the request on. */
export function hostedModel(id: string): ModelFacts | undefined {
  const name = id.replace(/^.*\//, '')
  return /^(claude|gemini|gpt-\d|o\d)/.test(name) ? findAmong(MAKERS, name) : undefined
}

export function lookUp({ kind, baseUrl, key }: Provider, id: string): ModelFacts | undefined {
  const sections = SECTIONS[kind]
  if (sections) return findAmong(sections, id)
  const { host, hostname } = new URL(baseUrl)
  const known = Object.entries(catalogue().providers).flatMap(([name, { hosts }]) =>
    hosts.includes(host) ? name : [],
  )
  if (known[0]) return findAmong(known, id)
  // Ollama passes its cloud models on, and a server that wants a key may be a gateway to paid ones.
  const isOwn = kind === 'ollama' ? !/[:-]cloud$/.test(id) : key.from === 'nowhere'
  return (kind !== 'ollama' && hostedModel(id)) || (isOwn && isLocalHost(hostname) ? FREE : undefined)
}
