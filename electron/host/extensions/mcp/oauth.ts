// The SDK does discovery, registration, PKCE and refresh. This keeps what it hands over, and asks the user.
import { randomBytes } from 'node:crypto'
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client'
import type { ApprovalRequest } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'
import type { ServerConfig } from '../customizations/servers.ts'
import type { ServerStores } from './server-stores.ts'
import { SharedSignIn } from './shared-sign-in.ts'
import type { Use } from './use.ts'

interface Login {
  url?: string
  /** Some providers accept only the very address that was registered. */
  port?: number
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
}

const KEEPING = 'Coppice keeps the token in the system keychain or, with none, until it is shut down.'

/** By account and address, so that no token passes from one address to another. */
const sharedSignIns = new Map<string, SharedSignIn>()

export class SignIn implements OAuthClientProvider {
  readonly clientMetadataUrl?: string
  /** Where the user has to go, once the server has asked for that. */
  pending?: URL
  readonly #account: string
  readonly #config: ServerConfig
  readonly #stores: ServerStores
  readonly #shared: SharedSignIn
  /** How many sign-ins had succeeded when this one was asked for. */
  #completedBefore = 0
  #port = 0
  #state = ''
  #verifier = ''
  #discovery?: OAuthDiscoveryState

  constructor(account: string, config: ServerConfig, stores: ServerStores) {
    this.#account = account
    this.#config = config
    this.#stores = stores
    const key = `${account} ${config.url}`
    this.#shared = sharedSignIns.get(key) ?? new SharedSignIn()
    sharedSignIns.set(key, this.#shared)
    this.clientMetadataUrl = config.oauth?.clientMetadataUrl
  }

  async prepare(): Promise<this> {
    this.#port =
      this.#config.oauth?.callbackPort ?? (await this.#read()).port ?? (await this.#shared.freePort())
    return this
  }

  fetch = (url: string | URL, init?: RequestInit): Promise<Response> => {
    const registers = String(url) === this.#discovery?.authorizationServerMetadata?.registration_endpoint
    const refreshes = init?.body instanceof URLSearchParams && init.body.has('refresh_token')
    return registers || refreshes ? this.#shared.fetchOnce(url, init) : fetch(url, init)
  }

  /** A token goes only to the address that it was got for. */
  async #read(): Promise<Login> {
    const login: Login = JSON.parse((await this.#stores.secrets.read(this.#account)) ?? '{}')
    for (const token of [login.tokens?.access_token, login.tokens?.refresh_token]) rememberSecret(token ?? '')
    return login.url === this.#config.url ? login : {}
  }

  async #save(change: Login): Promise<void> {
    const login = { port: this.#port, ...(await this.#read()), ...change, url: this.#config.url }
    await this.#stores.secrets.write(this.#account, JSON.stringify(login))
  }

  get redirectUrl(): string {
    return `http://127.0.0.1:${this.#port}/callback`
  }

  get clientMetadata() {
    return {
      client_name: 'Coppice',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
    }
  }

  state(): string {
    this.#state = randomBytes(16).toString('hex')
    return this.#state
  }

  async clientInformation(): Promise<StoredOAuthClientInformation | undefined> {
    const { client, port = this.#port } = await this.#read()
    const { clientId, clientSecret } = this.#config.oauth ?? {}
    this.#port = this.#config.oauth?.callbackPort ?? port
    return clientId
      ? { ...(client?.client_id === clientId && client), client_id: clientId, client_secret: clientSecret }
      : client
  }

  saveClientInformation = (client: StoredOAuthClientInformation) => this.#save({ client })
  tokens = async () => (await this.#read()).tokens
  saveTokens = (tokens: StoredOAuthTokens) => this.#save({ tokens })
  codeVerifier = () => this.#verifier
  discoveryState = () => this.#discovery

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier
  }

  /** The issuer must be the one that was asked. A server of the 2025-03-26 protocol names none, and may have its own under any path. */
  saveDiscoveryState(state: OAuthDiscoveryState): void {
    const {
      authorizationServerUrl: asked,
      authorizationServerMetadata: { issuer = asked } = {},
      resourceMetadata,
    } = state
    const plain = (url: string) => (resourceMetadata ? url.replace(/\/$/, '') : URL.parse(url)?.origin)
    if (plain(issuer) !== plain(asked))
      throw new Error(`The sign-in at ${asked} claims to be ${issuer}, so it was not used`)
    this.#discovery = state
  }

  redirectToAuthorization(url: URL): void {
    this.pending = url
    this.#completedBefore = this.#shared.completed
  }

  async invalidateCredentials(scope: string): Promise<void> {
    if (scope === 'all' || scope === 'discovery') this.#discovery = undefined
    if (scope === 'all' || scope === 'client') await this.#save({ client: undefined })
    if (scope === 'all' || scope === 'tokens') await this.#save({ tokens: undefined })
  }

  /** Has the user sign in, here or for another session. `finish` exchanges the code. */
  async complete(name: string, use: Use, finish: (answer: URLSearchParams) => Promise<void>): Promise<void> {
    const url = this.pending
    this.pending = undefined
    if (!url || !/^https?:$/.test(url.protocol))
      throw new CoppiceError('mcp-failed', `${name} wants you to sign in, but gave no web address for that.`)
    const answer = await this.#awaitReturn(name, url, use)
    if (this.#isDoneElsewhere()) return
    if (!answer?.has('code'))
      throw new CoppiceError(
        'mcp-declined',
        `${name} needs you to sign in, and ${answer ? `its provider refused: ${answer.get('error')}` : 'that was not done'}.`,
      )
    await finish(answer)
    this.#shared.succeeded()
    this.#stores.reconsider()
  }

  #isDoneElsewhere = () => this.#shared.completed > this.#completedBefore

  async #awaitReturn(name: string, url: URL, use: Use): Promise<URLSearchParams | undefined> {
    let answer: URLSearchParams | undefined
    const stopListening = await this.#shared
      .listen(this.#port, this.#state, (given) => {
        answer = given
        this.#stores.reconsider()
      })
      .catch(async () => {
        await this.#stores.secrets.remove(this.#account)
        throw new CoppiceError(
          'mcp-failed',
          `Port ${this.#port}, which the sign-in to ${name} returns to, is in use. Try again.`,
        )
      })
    const request: ApprovalRequest = {
      kind: 'form',
      server: name,
      message: 'Sign in to use it.',
      fields: [],
      url: url.href,
      signIn: true,
    }
    const isNeeded = () => !answer && !this.#isDoneElsewhere()
    try {
      // Only the browser's return answers it.
      while (isNeeded() && (await use.ask(request, KEEPING, isNeeded)).outcome === 'allowed');
    } finally {
      stopListening()
    }
    return answer
  }
}
