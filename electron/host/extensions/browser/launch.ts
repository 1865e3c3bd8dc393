import { chromium } from 'playwright-core'
import { messageOf } from '#shared/problem.ts'
import type { Environment } from '../../base/git/run.ts'
import type { NetworkFilter } from './network-filter.ts'
import { type BrowserProxy, startProxy } from './proxy.ts'
import { Tab } from './tab.ts'

export interface RunningBrowser {
  tab: Tab
  proxy: BrowserProxy
  close(): Promise<void>
}

const ACTION_MS = 15_000

/** There is one page, and a form's data would be lost on the way to it from a new one. */
const SUBMIT_HERE = `addEventListener('submit', ({ target, submitter }) => {
  if (target.getAttribute('target') === '_blank') target.setAttribute('target', '_self')
  if (submitter?.formTarget === '_blank') submitter.formTarget = '_self'
}, true)`

/** It is driven over a pipe, so it ends with the host however that ends. Its profile is new, and goes with it. */
export async function launchBrowser(
  program: string,
  env: Environment,
  filter: NetworkFilter,
): Promise<RunningBrowser> {
  const proxy = await startProxy((host, port) => filter.connect(host, port))
  const browser = await chromium
    .launch({
      executablePath: program,
      env,
      // Chromium's own sandbox refuses to start for root.
      chromiumSandbox: process.getuid?.() !== 0,
      proxy: { server: `socks5://127.0.0.1:${proxy.port}`, bypass: '<-loopback>' },
      args: ['--disable-quic', '--webrtc-ip-handling-policy=disable_non_proxied_udp'],
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error) => {
      proxy.close()
      throw new Error(
        `The browser did not start. The user can name another in coppice.browser.program. ${messageOf(error).split('\n')[0]}`,
      )
    })
  browser.on('disconnected', proxy.close)
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    acceptDownloads: false,
    serviceWorkers: 'block',
  })
  context.setDefaultTimeout(ACTION_MS)
  await context.addInitScript(SUBMIT_HERE)
  const page = await context.newPage()
  page.on('crash', () => browser.close())
  const tab = new Tab(page, await context.newCDPSession(page), filter)
  await tab.guard()
  return { tab, proxy, close: () => browser.close().catch(() => {}) }
}
