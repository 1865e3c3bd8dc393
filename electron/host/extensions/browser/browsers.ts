import { join } from 'node:path'
import pLimit, { type LimitFunction } from 'p-limit'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { commandEnvironment } from '../../runtime/execution/environment.ts'
import type { Servers } from '../../runtime/execution/servers.ts'
import type { RuleBook } from '../../runtime/policy/rule-book.ts'
import { findBrowser } from './find-browser.ts'
import type { RunningBrowser } from './launch.ts'
import { NetworkFilter } from './network-filter.ts'

interface BrowsersContext {
  settings: Settings
  rules: RuleBook
  layout: DataLayout
  servers: Servers
}

interface Browsing {
  filter: NetworkFilter
  inTurn: LimitFunction
  running?: Promise<RunningBrowser>
}

/** Each session's browser, which starts on first use and ends with the session's other processes. */
export class Browsers {
  readonly #context: BrowsersContext
  readonly #sessions = new Map<string, Browsing>()

  constructor(context: BrowsersContext) {
    this.#context = context
  }

  passageOf(sessionId: string): NetworkFilter {
    return this.#of(sessionId).filter
  }

  /** Only a call that `opens` a page may start it. An abort closes it, as a page need not ever answer. */
  use<Result>(
    sessionId: string,
    { opens, signal }: { opens: boolean; signal: AbortSignal },
    work: (browser: RunningBrowser) => Promise<Result>,
  ): Promise<Result> {
    const browsing = this.#of(sessionId)
    return browsing.inTurn(async () => {
      const program = findBrowser(this.#context.rules.forSession(sessionId).settings)
      if (!program)
        throw new Error('There is no browser: Chrome is not installed, or its tools are turned off.')
      let running = await browsing.running?.catch(() => undefined)
      if (!running || running.tab.page.isClosed()) {
        await running?.close()
        if (!opens) throw new Error('No page is open. Call open_browser_page first.')
        browsing.running = this.#launch(sessionId, program, browsing.filter)
        running = await browsing.running
      }
      signal.throwIfAborted()
      signal.addEventListener('abort', running.close)
      return work(running).finally(() => signal.removeEventListener('abort', running.close))
    })
  }

  /** Of one session, or of all. */
  async close(sessionId?: string): Promise<void> {
    const closing = [...this.#sessions].filter(([id]) => !sessionId || id === sessionId)
    for (const [id] of closing) this.#sessions.delete(id)
    await Promise.allSettled(closing.map(async ([, { running }]) => (await running)?.close()))
  }

  #of(sessionId: string): Browsing {
    const { servers, rules } = this.#context
    const browsing = this.#sessions.get(sessionId) ?? {
      filter: new NetworkFilter({ sessionId, servers, rules: () => rules.forSession(sessionId) }),
      inTurn: pLimit(1),
    }
    this.#sessions.set(sessionId, browsing)
    return browsing
  }

  async #launch(sessionId: string, program: string, filter: NetworkFilter): Promise<RunningBrowser> {
    const { settings, layout } = this.#context
    const own = join(layout.session(sessionId).state, 'browser')
    const env = { ...commandEnvironment(settings, 'sandbox'), XDG_CONFIG_HOME: own, XDG_CACHE_HOME: own }
    return (await import('./launch.ts')).launchBrowser(program, env, filter)
  }
}
