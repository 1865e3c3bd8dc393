import type { ProviderConnection } from '#shared/contract/models.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import { keychain } from '../secrets/keychain.ts'
import { rememberSecret } from '../secrets/mask.ts'
import type { Settings } from '../settings/settings.ts'
import { describeProvider, type Endpoint, keychainAccount, withKey } from './endpoint.ts'
import { listModels } from './list-models.ts'

export interface ModelChoice {
  endpoint: Endpoint
  modelId: string
}

export class Providers {
  readonly #settings: Settings

  constructor(settings: Settings) {
    this.#settings = settings
  }

  list(): Provider[] {
    return Object.entries(this.#settings.get('coppice.providers')).map(([name, setting]) =>
      describeProvider(name, setting),
    )
  }

  async models(name: string): Promise<string[]> {
    return listModels(await withKey(this.#find(name)))
  }

  async connect({ name, kind, baseUrl, apiKey, apiKeyEnv }: ProviderConnection): Promise<string[]> {
    if (this.#settings.problem) throw this.#settings.problem
    const setting = apiKey ? { kind, baseUrl, keychain: true } : { kind, baseUrl, apiKeyEnv }
    const provider = describeProvider(name, setting)
    if (!provider.baseUrl)
      throw new CoppiceError(
        'model-address-missing',
        "Enter the server's address, such as http://127.0.0.1:8080/v1.",
      )
    const models = await listModels(
      apiKey ? { ...provider, apiKey: rememberSecret(apiKey) } : await withKey(provider),
    )
    if (apiKey) await keychain.write(keychainAccount(provider), apiKey)
    this.#settings.update(['coppice.providers', name], setting)
    return models
  }

  async disconnect(name: string): Promise<void> {
    const provider = this.#find(name)
    if (provider.key.from === 'keychain') await keychain.remove(keychainAccount(provider))
    this.#settings.update(['coppice.providers', name], undefined)
    if (this.#settings.get('coppice.defaultModel')?.startsWith(`${name}/`))
      this.#settings.update(['coppice.defaultModel'], undefined)
  }

  setDefault(model: string): void {
    this.#parse(model)
    this.#settings.update(['coppice.defaultModel'], model)
  }

  /** The model that was asked for, else the default, else the only one there is. */
  async choose(asked?: string): Promise<string> {
    const model = asked ?? this.#settings.get('coppice.defaultModel')
    if (model) {
      this.#parse(model)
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
      `Choose a model, such as --model ${only.name}/${models[0] ?? 'ID'}, or set "coppice.defaultModel".`,
    )
  }

  async resolve(model: string): Promise<ModelChoice> {
    const { provider, modelId } = this.#parse(model)
    return { endpoint: await withKey(provider), modelId }
  }

  #parse(model: string): { provider: Provider; modelId: string } {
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
