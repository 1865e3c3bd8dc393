import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import * as sdk from '@modelcontextprotocol/client'
import type { Offer } from '#shared/mcp.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { version } from '../../../discovery/installation.ts'
import type { ServerConfig } from '../customizations/servers.ts'
import { explainFailure, explainSilence, isLost, warningOf } from './diagnosis.ts'
import { elicit } from './forms.ts'
import { SignIn } from './oauth.ts'
import { readOffer } from './offer.ts'
import type { ServerPlace } from './processes.ts'
import type { ServerLog } from './server-log.ts'
import type { ServerStores } from './server-stores.ts'
import { SupervisedTransport } from './stdio.ts'
import { logTraffic, remoteTransport, type ServerTransport } from './transports.ts'
import type { Use } from './use.ts'
import type { ResolvedConfig } from './variables.ts'

export interface Launch {
  name: string
  config: ResolvedConfig
  root: string
  log: ServerLog
  stores: ServerStores
  loginAccount: string
  place(): Promise<ServerPlace>
  onOffer(offer: Offer): void
  /** It has ended by itself. */
  onLost(problem: CoppiceError): void
}

export type Work<Result> = (client: sdk.Client, options: sdk.RequestOptions) => Promise<Result>

const MOST_SIGN_INS = 2
const LONGEST_TIMER_MS = 2 ** 31 - 1
const UNSUPPORTED_VERSION = -32022
const GOODBYE_MS = 1000

/** One running server, and the SDK's client for it. */
export class Connection {
  readonly #launch: Launch
  /** Those whose requests are under way. The server's questions go to the latest. */
  readonly #uses: Use[] = []
  #client?: sdk.Client
  #transport?: ServerTransport
  #signIn?: SignIn
  #isOpen = false
  #isProbing = false
  /** Why the requests that were under way have failed. */
  #ending?: CoppiceError
  #questions = 0
  #refreshed: Promise<unknown> = Promise.resolve()

  constructor(launch: Launch) {
    this.#launch = launch
  }

  /** What is amiss with one that works all the same. */
  get warning(): string | undefined {
    return warningOf(this.#transport)
  }

  async open(use: Use, seconds: number): Promise<void> {
    const { config, stores, loginAccount, onOffer } = this.#launch
    const hasOwnLogin = Object.keys(config.headers ?? {}).some((name) => /^authorization$/i.test(name))
    if (config.url && !hasOwnLogin) this.#signIn = await new SignIn(loginAccount, config, stores).prepare()
    try {
      onOffer(
        await this.#patiently(use, seconds, 'mcpStartSeconds', async (options) =>
          readOffer(await this.#connect(options), options),
        ),
      )
      this.#isOpen = true
    } catch (error) {
      await this.close()
      throw error
    }
  }

  async request<Result>(
    use: Use,
    seconds: number,
    work: Work<Result>,
    onProgress?: (progress: sdk.Progress) => void,
  ): Promise<Result> {
    const result = await this.#patiently(
      use,
      seconds,
      'mcpSilenceSeconds',
      (options) => work(this.#client as sdk.Client, options),
      onProgress,
    )
    // A call that changes the tools is followed by a step that should have the new ones.
    await this.#refreshed
    return result
  }

  async close(): Promise<void> {
    if (this.#isOpen)
      this.#ending ??= new CoppiceError(
        'mcp-failed',
        `${this.#launch.name} was stopped, by the user or by a change to its definition.`,
      )
    this.#isOpen = false
    const transport = this.#transport
    if (transport instanceof sdk.StreamableHTTPClientTransport)
      await Promise.race([
        transport.terminateSession().catch(() => {}),
        new Promise((done) => setTimeout(done, GOODBYE_MS).unref()),
      ])
    await transport?.close()
  }

  /** Older stdio servers end when they are asked their version, so those are greeted the old way first. */
  async #connect(options: sdk.RequestOptions): Promise<sdk.Client> {
    const { type } = this.#launch.config
    try {
      return await this.#connectBy(type, type === 'http' ? 'auto' : 'legacy', options)
    } catch (error) {
      const { code, status } = error as { code?: unknown; status?: number }
      if (type === 'stdio' && code === UNSUPPORTED_VERSION) return this.#connectBy(type, 'auto', options)
      if (type !== 'http' || ![400, 404, 405].includes(status ?? 0)) throw error
      return this.#connectBy('sse', 'legacy', options).catch((second) =>
        Promise.reject(this.#signIn?.pending ? second : error),
      )
    }
  }

  async #connectBy(
    type: ServerConfig['type'],
    mode: 'auto' | 'legacy',
    options: sdk.RequestOptions,
  ): Promise<sdk.Client> {
    const { config, log, place } = this.#launch
    await this.#transport?.close()
    const transport =
      type === 'stdio'
        ? new SupervisedTransport(await place(), config, log)
        : remoteTransport(type, config, this.#signIn)
    this.#transport = transport
    // The limit may have passed while the sandbox started.
    if (options.signal?.aborted) await transport.close()
    options.signal?.throwIfAborted()
    logTraffic(transport, log)
    this.#client = this.#newClient(mode)
    await this.#client.connect(transport, options)
    return this.#client
  }

  #newClient(mode: 'auto' | 'legacy'): sdk.Client {
    const { name, root, log, onOffer } = this.#launch
    const note = (...parts: unknown[]) => log.add('output', parts.map(messageOf).join(' '))
    const onChanged = () => {
      this.#refreshed = this.#refreshed
        .then(() => readOffer(client, {}))
        .then((offer) => this.#isOpen && onOffer(offer), note)
    }
    const changes = { autoRefresh: false, debounceMs: 0, onChanged }
    const client: sdk.Client = new sdk.Client(
      { name: 'coppice', version },
      {
        capabilities: { roots: {}, elicitation: { form: {}, url: {} } },
        versionNegotiation: { mode },
        listChanged: { tools: changes, prompts: changes, resources: changes },
        logger: { warn: note },
      },
    )
    client.setRequestHandler('roots/list', () => ({
      roots: [{ uri: pathToFileURL(root).href, name: basename(root) }],
    }))
    client.setRequestHandler('elicitation/create', async ({ params }, { mcpReq: { signal } }) => {
      const use = this.#uses.at(-1)
      if (!use) return { action: 'cancel' }
      signal.addEventListener('abort', this.#launch.stores.reconsider)
      this.#questions++
      return elicit(name, params, use, () => !signal.aborted && this.#uses.includes(use)).finally(
        () => this.#questions--,
      )
    })
    client.setNotificationHandler('notifications/message', ({ params: { level, data } }) =>
      note(`${level}:`, typeof data === 'string' ? data : JSON.stringify(data)),
    )
    client.onerror = (error) => {
      note(error)
      if (this.#isOpen && this.#launch.config.url) void this.#probe(client, error)
    }
    client.onclose = () => this.#isOpen && this.#lose(this.#diagnose(new Error('The connection was closed')))
    return client
  }

  /** A stream that breaks fails no request by itself, so those under way would wait for the limit. */
  async #probe(client: sdk.Client, error: Error): Promise<void> {
    if (error instanceof sdk.SseError)
      return this.#lose(new CoppiceError('mcp-failed', `The connection to ${this.#launch.name} was lost.`))
    if (this.#isProbing || 'status' in error) return
    this.#isProbing = true
    await client.ping().catch((cause) => this.#diagnose(cause))
    this.#isProbing = false
  }

  #lose(problem: CoppiceError): void {
    this.#ending ??= problem
    this.#launch.onLost(problem)
  }

  /** Runs `work` under a limit on silence, and again after a sign-in. The user's time to answer does not count. */
  async #patiently<Result>(
    use: Use,
    seconds: number,
    limit: string,
    work: (options: sdk.RequestOptions) => Promise<Result>,
    onProgress?: (progress: sdk.Progress) => void,
  ): Promise<Result> {
    const { name } = this.#launch
    for (let signIns = 0; ; signIns++) {
      const silence = new AbortController()
      const timer = setTimeout(
        () => (this.#questions > 0 ? timer.refresh() : silence.abort()),
        seconds * 1000,
      )
      const signal = AbortSignal.any([use.signal, silence.signal])
      const onprogress = (progress: sdk.Progress) => {
        timer.refresh()
        onProgress?.(progress)
      }
      this.#uses.push(use)
      try {
        signal.throwIfAborted()
        const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', reject))
        return await Promise.race([
          work({ signal, timeout: LONGEST_TIMER_MS, onprogress: onProgress && onprogress }),
          aborted,
        ])
      } catch (error) {
        use.signal.throwIfAborted()
        if (silence.signal.aborted) throw explainSilence(name, this.#transport, seconds, limit)
        const transport = this.#transport
        if (!this.#signIn?.pending || signIns === MOST_SIGN_INS || !transport || !('finishAuth' in transport))
          throw this.#diagnose(error)
        await this.#signIn
          .complete(name, use, (answer) => transport.finishAuth(answer))
          .catch((cause) => Promise.reject(this.#diagnose(cause)))
      } finally {
        clearTimeout(timer)
        this.#uses.splice(this.#uses.indexOf(use), 1)
        if (this.#questions > 0) this.#launch.stores.reconsider()
      }
    }
  }

  /** Also gives the connection up, if the error shows that it is lost. */
  #diagnose(error: unknown): CoppiceError {
    if (error instanceof CoppiceError) return error
    if (this.#ending && !(error instanceof sdk.SdkHttpError)) return this.#ending
    const problem = explainFailure(
      { ...this.#launch, transport: this.#transport, isOpen: this.#isOpen },
      error,
    )
    if (this.#isOpen && isLost(error)) this.#lose(problem)
    return problem
  }
}
