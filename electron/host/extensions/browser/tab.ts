import { setTimeout as sleep } from 'node:timers/promises'
import type { CDPSession, Page } from 'playwright-core'
import { messageOf } from '#shared/problem.ts'
import type { Effect } from '../../runtime/policy/effect.ts'
import type { Authorize, NetworkFilter } from './network-filter.ts'

const LOAD_MS = 30_000
/** Long enough for a click to have begun a navigation or a request. */
const REACTION_MS = 300
const ANSWER_MS = 5000
const MOST_MESSAGES = 200

/** The one page of a session's browser. Every address that it goes to is judged first, redirects included. */
export class Tab {
  readonly page: Page
  readonly messages: string[] = []
  /** What has happened that the agent has not been told. */
  readonly notes = new Set<string>()
  readonly #cdp: CDPSession
  readonly #filter: NetworkFilter
  readonly #judging = new Set<Promise<unknown>>()
  /** Set during a call, which is when the user can be asked. */
  #authorize?: Authorize
  #approved?: string
  #popup?: string
  #refusal?: unknown
  #loading = false

  constructor(page: Page, cdp: CDPSession, filter: NetworkFilter) {
    this.page = page
    this.#cdp = cdp
    this.#filter = filter
    page.on('console', (message) => this.#log(`${message.type()}: ${message.text()}`))
    page.on('pageerror', (error) => this.#log(`uncaught: ${error.stack || error.message}`))
    page.on('response', (response) => {
      const isPage = response.request().isNavigationRequest() && response.frame() === page.mainFrame()
      if (isPage && response.status() >= 400) this.notes.add(`The server answered HTTP ${response.status()}.`)
    })
    page.on('popup', (popup) => popup.close().catch(() => {}))
    page.on('dialog', (dialog) => {
      this.#log(`${dialog.type()} dialog, accepted: ${dialog.message()}`)
      dialog.accept().catch(() => {})
    })
  }

  async guard(): Promise<void> {
    const cdp = this.#cdp
    const mainFrame = (await cdp.send('Page.getFrameTree')).frameTree.frame.id
    cdp.on('Fetch.requestPaused', async ({ requestId, request, resourceType, frameId }) => {
      const isPage = resourceType === 'Document' && frameId === mainFrame
      const judged = this.#judge(new URL(request.url), isPage)
      if (isPage) this.#judging.add(judged)
      const answer = (await judged)
        ? cdp.send('Fetch.continueRequest', { requestId })
        : cdp.send('Fetch.failRequest', { requestId, errorReason: isPage ? 'Aborted' : 'BlockedByClient' })
      await answer.catch(() => {})
      this.#judging.delete(judged)
    })
    cdp.on('Page.windowOpen', ({ url }) => {
      if (this.#authorize && /^https?:/.test(url)) this.#popup = url
    })
    for (const event of ['Page.frameStartedLoading', 'Page.frameStoppedLoading'] as const)
      cdp.on(event, ({ frameId }) => {
        if (frameId === mainFrame) this.#loading = event === 'Page.frameStartedLoading'
      })
    await cdp.send('Page.enable')
    await cdp.send('Fetch.enable')
  }

  /** `effect` has been allowed. */
  async open(effect: Effect & { kind: 'url' }, authorize: Authorize, signal: AbortSignal): Promise<void> {
    await this.#filter.visit(effect, authorize)
    this.#approved = effect.url.href.replace(/#.*/, '')
    await this.act(authorize, signal, async () => this.#go(effect.url.href))
  }

  /** Does something on the page, and waits for wherever that leads. */
  async act(
    authorize: Authorize,
    signal: AbortSignal,
    action: (page: Page) => Promise<unknown>,
  ): Promise<void> {
    this.#authorize = authorize
    this.#refusal = this.#popup = undefined
    try {
      await action(this.page)
      await this.#settle(signal)
      // There is one page, so a link to a new one is followed here.
      if (this.#popup) {
        this.#go(this.#popup)
        await this.#settle(signal)
      }
      if (this.#refusal) throw this.#refusal
    } finally {
      this.#authorize = this.#approved = undefined
    }
  }

  isStuck(): Promise<boolean> {
    const answered = () => false
    return Promise.race([
      this.page.evaluate('0').then(answered, answered),
      sleep(ANSWER_MS, true, { ref: false }),
    ])
  }

  /** With no time limit of its own, since it may wait for the user. */
  #go(url: string): void {
    this.#loading = true
    this.page.goto(url, { timeout: 0, waitUntil: 'commit' }).then(
      // Only the fragment has changed.
      (response) => {
        if (!response) this.#loading = false
      },
      (error) => {
        this.#loading = false
        this.#refusal ??= new Error(
          `The page did not load: ${/net::\w+/.exec(messageOf(error))?.[0].replace('net::ERR_SOCKS_CONNECTION_FAILED', 'nothing answers there') ?? 'it was interrupted'}.`,
        )
      },
    )
  }

  async #settle(signal: AbortSignal): Promise<void> {
    for (let waited = 0; waited < LOAD_MS; waited += REACTION_MS) {
      await Promise.all(this.#judging)
      const wasLoading = this.#loading
      await sleep(REACTION_MS, undefined, { signal })
      if (!wasLoading && !this.#loading && this.#judging.size === 0) return
    }
    // A page answers nothing while it waits for the next one.
    this.#cdp.send('Page.stopLoading').catch(() => {})
    this.#loading = false
    this.notes.add(`Loading had not ended after ${LOAD_MS / 1000} seconds, and was stopped.`)
  }

  async #judge(url: URL, isPage: boolean): Promise<boolean> {
    const authorize = this.#authorize
    try {
      if (!/^https?:$/.test(url.protocol)) return false
      if (isPage && url.href === this.#approved) return true
      if (isPage && authorize) {
        const effect = await this.#filter.effectOf(url)
        await authorize(effect)
        await this.#filter.visit(effect, authorize)
        return true
      }
      if (await this.#filter.admits(url)) return true
      if (this.notes.size < 20) this.notes.add(`The page was kept from ${url.origin}, which is not approved.`)
    } catch (error) {
      this.#refusal = error
    }
    return false
  }

  #log(text: string): void {
    if (this.messages.push(text.slice(0, 2000)) > MOST_MESSAGES) this.messages.shift()
  }
}
