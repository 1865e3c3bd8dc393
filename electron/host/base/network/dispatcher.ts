import type { LookupFunction } from 'node:net'
import { Agent, type Dispatcher, getGlobalDispatcher, Pool, ProxyAgent, setGlobalDispatcher } from 'undici'
import { trustSystemCertificates } from './certificates.ts'
import { proxyFor } from './proxy.ts'

/** Goes by the user's proxy and the system's certificates. `lookup` is for the hosts that are reached directly. */
export function createDispatcher(lookup?: LookupFunction): Dispatcher {
  return new Agent({
    factory(origin) {
      const proxy = proxyFor(origin)
      // Reading them takes a while, so not before the first need.
      if ([origin, proxy].some((one) => `${one}`.startsWith('https:'))) trustSystemCertificates()
      // Many proxies make tunnels only to port 443.
      return proxy
        ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false })
        : new Pool(origin, { connect: { lookup }, autoSelectFamily: true })
    },
  })
}

/** For every `fetch` of this process, the libraries' included. */
export const routeRequests = () => setGlobalDispatcher(createDispatcher())

/** Options for a `fetch` that keeps its own time. It would otherwise be ended after five silent minutes. */
export const withNoTimeouts = (): object => ({
  dispatcher: getGlobalDispatcher().compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  ),
})
