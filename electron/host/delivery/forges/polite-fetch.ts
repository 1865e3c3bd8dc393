import { LRUCache } from 'lru-cache'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { ForgeSite } from './forge.ts'
import { ForgeError, REQUEST_TIMEOUT_MS } from './forge.ts'

const MOST_KEPT = 2000
const UNSAID_WAIT_MS = 60_000

const kept = new LRUCache<string, { etag: string; body: ArrayBuffer; headers: Headers }>({ max: MOST_KEPT })
const limitedUntil = new Map<string, number>()

/** A fetch that asks only for what has changed, and asks nothing at all of a forge that has said to wait. */
export async function politeFetch(url: string, init: RequestInit = {}): Promise<Response> {
  const { host } = new URL(url)
  const headers = new Headers(init.headers)
  const client = `${host} ${headers.get('authorization')}`
  const requireAllowed = () => {
    const until = limitedUntil.get(client) ?? 0
    if (until <= Date.now()) return
    const time = new Date(until).toLocaleTimeString('en', { timeStyle: 'short' })
    throw new CoppiceError('forge-rate-limited', `${host} is limiting requests. Try again after ${time}.`)
  }
  requireAllowed()
  const key = `${client} ${url}`
  const isRead = (init.method ?? 'GET') === 'GET'
  const earlier = isRead ? kept.get(key) : undefined
  if (earlier) headers.set('if-none-match', earlier.etag)
  // Without this, fetch adds headers to a conditional request that tell the server to send it all again.
  const response = await fetch(url, {
    ...init,
    headers,
    cache: 'force-cache',
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  })
  const until = waitAskedBy(response)
  if (until) limitedUntil.set(client, until)
  if (response.status === 403 || response.status === 429) requireAllowed()
  if (earlier && response.status === 304) return new Response(earlier.body, { headers: earlier.headers })
  const etag = response.headers.get('etag')
  if (isRead && response.ok && etag && response.headers.get('content-type')?.includes('json')) {
    kept.set(key, { etag, body: await response.clone().arrayBuffer(), headers: response.headers })
  }
  return response
}

function waitAskedBy({ status, headers }: Response): number | undefined {
  const seconds = status >= 400 ? Number(headers.get('retry-after')) : 0
  if (seconds > 0) return Date.now() + seconds * 1000
  const limit = (name: string) => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`)
  if (limit('remaining') === '0') return Number(limit('reset')) * 1000
  return status === 429 ? Date.now() + UNSAID_WAIT_MS : undefined
}

/** As `politeFetch`, with a forge that does not answer as a `ForgeError`. */
export const askForge = (site: ForgeSite, url: string, init: RequestInit): Promise<Response> =>
  politeFetch(url, init).catch((error) => {
    throw error instanceof CoppiceError
      ? error
      : new ForgeError(site, undefined, messageOf(error.cause ?? error))
  })

export const MOST_PAGES = 50

export async function allPages<Item>(
  read: (page: number) => Promise<{ items: Item[]; more?: boolean }>,
): Promise<Item[]> {
  const all: Item[] = []
  for (let page = 1; page <= MOST_PAGES; page++) {
    const { items, more } = await read(page)
    all.push(...items)
    if (!more) break
  }
  return all
}
