import type { SettingSource } from '#shared/settings.ts'
import { type SettingKey, type SettingValues, settingsSchema } from './schema.ts'

export interface Layer {
  source: SettingSource
  values: Partial<SettingValues>
}

const defaults: Layer = { source: 'default', values: settingsSchema.parse({}) }

const MERGED_BY_KEY: SettingKey[] = [
  'chat.tools.terminal.autoApprove',
  'chat.tools.edits.autoApprove',
  'chat.tools.urls.autoApprove',
  'chat.tools.eligibleForAutoApproval',
  'coppice.tools.ask',
  'chat.agentFilesLocations',
  'chat.modeFilesLocations',
  'chat.instructionsFilesLocations',
  'chat.promptFilesLocations',
  'chat.agentSkillsLocations',
  'chat.hookFilesLocations',
]

const FILE_SYSTEMS: SettingKey[] = [
  'chat.agent.sandbox.fileSystem.linux',
  'chat.agent.sandbox.fileSystem.mac',
]

const DENIED_DOMAINS = 'chat.agent.deniedNetworkDomains'

export const merges = (key: SettingKey) => [...MERGED_BY_KEY, ...FILE_SYSTEMS, DENIED_DOMAINS].includes(key)

export type Entry<Key extends SettingKey> = {
  name: string
  value: SettingValues[Key] extends Record<string, infer Value> ? Value : never
  source: SettingSource
}

function entriesIn<Key extends SettingKey>({ source, values }: Layer, key: Key): Entry<Key>[] {
  return Object.entries(values[key] ?? {}).map(([name, value]) => ({ name, value, source }))
}

/** The fields of a rule that can make it ask, each with the value that does. */
const ASKING_FIELDS: Record<string, boolean> = {
  approveRequest: false,
  approveResponse: false,
  beforeRun: true,
  beforeResult: true,
}

/** A rule less whatever it approves. Undefined if it asks about nothing. */
function askingPartOf(rule: boolean | null | Record<string, boolean>): unknown {
  if (rule === true || rule === null) return undefined
  if (rule === false || rule.approve === false) return rule
  const asking = Object.entries(rule).filter(([field, value]) => ASKING_FIELDS[field] === value)
  return asking.length > 0 ? Object.fromEntries(asking) : undefined
}

/** The settings at one moment. A later layer wins, and under the policy only the defaults and what asks or denies remain. */
export class Layers {
  readonly #layers: Layer[]

  constructor(layers: Layer[]) {
    this.#layers = [defaults, ...layers]
  }

  get<Key extends SettingKey>(key: Key): SettingValues[Key] {
    return this.#combine(key) as SettingValues[Key]
  }

  /** A map's entries, each with the layer that set it. One that is set again keeps its place. */
  entries<Key extends SettingKey>(key: Key): Entry<Key>[] {
    const all = this.#inForce(key).flatMap((layer) => entriesIn(layer, key))
    return [...new Map(all.map((entry) => [entry.name, entry])).values()]
  }

  /** The policy's alone, in its own order. Look here first, or another layer's rule could hide one of them. */
  policyEntries<Key extends SettingKey>(key: Key): Entry<Key>[] {
    return this.#layers.flatMap((layer) => (layer.source === 'policy' ? entriesIn(layer, key) : []))
  }

  sourceOf(key: SettingKey): SettingSource {
    return this.#layers.findLast(({ values }) => values[key] !== undefined)?.source ?? 'default'
  }

  isLocked(key: SettingKey): boolean {
    return this.sourceOf(key) === 'policy'
  }

  valueIn(source: SettingSource, key: SettingKey): unknown {
    return this.#layers.findLast((layer) => layer.source === source && key in layer.values)?.values[key]
  }

  #inForce(key: SettingKey): Layer[] {
    const setting = this.#layers.filter(({ values }) => values[key] !== undefined)
    if (!this.isLocked(key)) return setting
    return setting.flatMap((layer) => {
      if (layer.source === 'default' || layer.source === 'policy') return layer
      if (!MERGED_BY_KEY.includes(key)) return []
      const asking = Object.entries(layer.values[key] as object)
        .map(([name, rule]) => [name, askingPartOf(rule)])
        .filter(([, rule]) => rule !== undefined)
      return { ...layer, values: { [key]: Object.fromEntries(asking) } }
    })
  }

  #combine(key: SettingKey): unknown {
    const inForce = this.#inForce(key).map(({ values }) => values[key])
    // No layer takes back what another denies.
    const denied = (pick: (value: never) => string[] | undefined) => [
      ...new Set(this.#layers.flatMap(({ values }) => pick((values[key] ?? []) as never) ?? [])),
    ]
    if (key === DENIED_DOMAINS) return denied((domains) => domains)
    if (MERGED_BY_KEY.includes(key)) return Object.assign({}, ...inForce)
    if (!FILE_SYSTEMS.includes(key)) return inForce.at(-1)
    const lists = {
      denyRead: denied(({ denyRead }) => denyRead),
      denyWrite: denied(({ denyWrite }) => denyWrite),
    }
    return Object.assign(
      {},
      ...inForce,
      Object.fromEntries(Object.entries(lists).filter(([, paths]) => paths[0])),
    )
  }
}
