import { EventEmitter } from 'node:events'
import { LRUCache } from 'lru-cache'
import type { ProviderConnection } from '#shared/contract/models.ts'
import { AUTO } from '#shared/local-agent.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import type { ModelProfile } from '#shared/spending.ts'
import { costOf, type ModelFacts, type Spent } from '#shared/spending.ts'
import { TOUR_MODEL } from '#shared/tour.ts'
import { keychain } from '../../base/secrets/keychain.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { hostedModel, lookUp } from './catalogue.ts'
import { describeProvider, type Endpoint, keychainAccount, withKey } from './endpoint.ts'
import { KEY_ADVICE } from './failures.ts'
import { listModels } from './list-models.ts'
import { findNamed, type ListedModel, plainName } from './model-names.ts'

const UNDO_MS = 5 * 60_000
const LISTING_MS = 5000

/** Ollama takes a name without its `:latest`. */
const listedAs = (models: ListedModel[] = [], id: string) =>
  models.find((one) => [id, `${id}:latest`].includes(one.id))

export interface ModelChoice {
  endpoint: Endpoint
  modelId: string
  facts: ModelFacts
  silenceSeconds: number
}

export class Providers extends EventEmitter<{ changed: [] }> {
  readonly #settings: Settings
  /** By the provider's name. Each holds its key, so not for long. */
  readonly #undoing = new LRUCache<string, () => Promise<void>>({ ttl: UNDO_MS, ttlAutopurge: true })
  /** By the provider's name and address. */
  readonly #listed = new Map<string, ListedModel[]>()

  constructor(settings: Settings) {
    super()
    this.setMaxListeners(0)
    this.#settings = settings
  }

  list(): Provider[] {
    return Object.entries(this.#settings.get('coppice.providers')).map(([name, setting]) =>
      describeProvider(name, setting),
    )
  }

  async models(name: string, timeoutMs?: number): Promise<string[]> {
    const provider = this.#find(name)
    const listed = await listModels(await withKey(provider), timeoutMs)
    this.#listed.set(keychainAccount(provider), listed)
    this.emit('changed')
    return listed.map(({ id }) => id)
  }

  /** As last listed. A provider that has not been asked yet is, and with `again` any is. */
  async #known(provider: Provider, again = false): Promise<ListedModel[]> {
    const key = keychainAccount(provider)
    if (again || !this.#listed.has(key))
      await this.models(provider.name, LISTING_MS).catch((error) => {
        // A server that has not been started yet is asked again.
        if (!this.#listed.has(key) && !toProblem(error).detail?.includes('ECONNREFUSED'))
          this.#listed.set(key, [])
      })
    return this.#listed.get(key) ?? []
  }

  /** Asks no provider. `model` may also be an agent program's, as TARGET:ID. */
  factsOf(model: string): ModelFacts {
    const { price, contextTokens } = this.#settings.get('coppice.models')[model] ?? {}
    const [, name, separator, id = ''] = /^([\w.-]+)([/:])(.+)$/.exec(model) ?? []
    const provider = separator === '/' ? this.list().find((one) => one.name === name) : undefined
    const {
      id: _id,
      model: behind = id,
      ...listed
    } = (provider && listedAs(this.#listed.get(keychainAccount(provider)), id)) ?? {}
    const sources = [provider ? lookUp(provider, behind) : hostedModel(id), listed, { price, contextTokens }]
    return Object.fromEntries(
      sources.flatMap((facts) => Object.entries(facts ?? {}).filter(([, value]) => value !== undefined)),
    )
  }

  factsOfAll(models: string[]): Record<string, ModelFacts> {
    return Object.fromEntries(models.map((model) => [model, this.factsOf(model)]))
  }

  cost(spent: Spent = {}): number {
    return costOf(spent, this.factsOfAll(Object.keys(spent))).dollars
  }

  /** As `factsOf`, but its provider is asked if the size of its context is not known. */
  async learn(model: string): Promise<ModelFacts> {
    const provider = this.list().find(({ name }) => model.startsWith(`${name}/`))
    // Ollama's models come and go, and each request must name a size.
    if (provider && !this.factsOf(model).contextTokens)
      await this.#known(provider, provider.kind === 'ollama')
    return this.factsOf(model)
  }

  /** The provider's models that are known to take tools. */
  async catalogued(name: string): Promise<string[]> {
    const provider = this.#find(name)
    return (await this.#known(provider)).flatMap(({ id, model = id }) =>
      lookUp(provider, model)?.contextTokens ? `${name}/${id}` : [],
    )
  }

  /** Settings shared with VS Code name a model as its picker does, such as "Claude Sonnet 4.5 (copilot)". */
  async findByName(name: string): Promise<string | undefined> {
    if (plainName(name) === AUTO) return AUTO
    if (this.list().some((provider) => name.startsWith(`${provider.name}/`))) return name
    for (const provider of this.list()) {
      const found = findNamed(await this.#known(provider), name)
      if (found) return `${provider.name}/${found.id}`
    }
    return undefined
  }

  async findFirst(names: string[]): Promise<string | undefined> {
    for (const name of names) {
      const model = await this.findByName(name)
      if (model) return model
    }
    return undefined
  }

  setProfile(model: string, profile?: ModelProfile): void {
    if (profile && !/^[\w.-]+:./.test(model)) this.#parse(model)
    this.#settings.update(['coppice.models', model], profile)
  }

  /** What Auto picks among, the preferred first. */
  async autoCandidates(): Promise<string[]> {
    const profiles = this.#settings.get('coppice.models')
    const usable = (model: string) =>
      profiles[model]?.auto !== false &&
      model !== this.#settings.get('coppice.embeddingModel') &&
      this.list().some(({ name }) => model.startsWith(`${name}/`))
    const models = [
      ...new Set([...Object.keys(profiles), this.#settings.get('coppice.defaultModel') ?? '']),
    ].filter(usable)
    if (models.length > 0) return models
    throw new CoppiceError(
      'no-model',
      'Auto has no model to pick. Add some on the Spending page, or to "coppice.models".',
    )
  }

  async connect({ name, apiKey, apiKeyEnv, ...where }: ProviderConnection): Promise<string[]> {
    if (this.#settings.problem) throw this.#settings.problem
    const setting = apiKey ? { ...where, keychain: true } : { ...where, apiKeyEnv }
    const provider = describeProvider(name, setting)
    if (!provider.baseUrl)
      throw new CoppiceError(
        'model-address-missing',
        `Enter the server's address, such as ${where.kind === 'azure' ? 'https://NAME.openai.azure.com' : 'http://127.0.0.1:8080/v1'}.`,
      )
    const models = await listModels(
      apiKey ? { ...provider, apiKey: rememberSecret(apiKey) } : await withKey(provider),
    ).catch((error) => {
      // Whoever is connecting it need not be told to.
      error.message = error.message.replace(KEY_ADVICE, 'Enter a valid one.')
      throw error
    })
    if (apiKey) await keychain.write(keychainAccount(provider), apiKey)
    this.#settings.update(['coppice.providers', name], setting)
    this.#listed.set(keychainAccount(provider), models)
    return models.map(({ id }) => id)
  }

  async disconnect(name: string): Promise<void> {
    const provider = this.#find(name)
    const [setting, usual] = [
      this.#settings.get('coppice.providers')[name],
      this.#settings.get('coppice.defaultModel'),
    ]
    const wasDefault = usual?.startsWith(`${name}/`)
    const account = provider.key.from === 'keychain' ? keychainAccount(provider) : undefined
    const key = account && (await keychain.read(account))
    if (account) await keychain.remove(account)
    this.#settings.update(['coppice.providers', name], undefined)
    if (wasDefault) this.#settings.update(['coppice.defaultModel'], undefined)
    this.#undoing.set(name, async () => {
      if (account && key) await keychain.write(account, key)
      this.#settings.update(['coppice.providers', name], setting)
      if (wasDefault) this.#settings.update(['coppice.defaultModel'], usual)
    })
  }

  async undoDisconnect(name: string): Promise<void> {
    const undo = this.#undoing.get(name)
    if (!undo || name in this.#settings.get('coppice.providers'))
      throw new CoppiceError(
        'nothing-to-undo',
        `${name} cannot be brought back as it was. Connect it in Settings.`,
      )
    await undo()
    this.#undoing.delete(name)
  }

  setDefault(model: string): void {
    if (model !== AUTO) this.#parse(model)
    this.#settings.update(['coppice.defaultModel'], model)
  }

  /** The model that was asked for, else the default, else the only one there is. */
  async choose(asked?: string): Promise<string> {
    const model = asked ?? this.#settings.get('coppice.defaultModel')
    if (model) {
      if (model === AUTO) await this.autoCandidates()
      else if (model !== TOUR_MODEL) this.#parse(model)
      return model
    }
    const [only, ...others] = this.list()
    if (!only)
      throw (
        this.#settings.problem ??
        new CoppiceError(
          'no-model',
          `No model is connected. Connect one in Settings, or add "coppice.providers" to ${this.#settings.file}.`,
        )
      )
    const models = others.length === 0 ? await this.models(only.name) : []
    if (models.length === 1) return `${only.name}/${models[0]}`
    throw new CoppiceError(
      'no-model',
      `Choose a model in the picker, or a default one in Settings. On the command line, add --model ${only.name}/${models[0] ?? 'ID'}.`,
    )
  }

  async resolve(model: string): Promise<ModelChoice> {
    const { provider, modelId } = this.#parse(model)
    const facts = provider.kind === 'ollama' ? await this.learn(model) : this.factsOf(model)
    const silenceSeconds = this.#settings.get('coppice.limits.modelSilenceSeconds')
    return { endpoint: await withKey(provider), modelId, facts, silenceSeconds }
  }

  #parse(model: string): { provider: Provider; modelId: string } {
    if (model === TOUR_MODEL)
      throw new CoppiceError(
        'no-model',
        "The tour's model only follows its script. Pick a real model for this session first.",
      )
    const [, name, modelId] = /^([^/]+)\/(.+)$/.exec(model) ?? []
    if (name && modelId) return { provider: this.#find(name), modelId }
    throw new CoppiceError(
      'model-name-invalid',
      `"${model}" is not a model's name. Write it as PROVIDER/ID, such as local/qwen3.`,
    )
  }

  #find(name: string): Provider {
    const providers = this.list()
    const provider = providers.find((known) => known.name === name)
    if (provider) return provider
    const known =
      providers.length > 0 ? ` Connected: ${providers.map((other) => other.name).join(', ')}.` : ''
    throw (
      this.#settings.problem ??
      new CoppiceError(
        'provider-not-found',
        `No provider is named "${name}". Connect it in Settings.${known}`,
      )
    )
  }
}
