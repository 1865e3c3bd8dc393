import { hash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { WINDOW_ORIGIN } from '#shared/shell-bridge.ts'

/** Refuses other sites' pages, including those whose name has been pointed at this machine. */
export function isFromOwnPage({ headers: { host = '', origin } }: IncomingMessage): boolean {
  // Any port, because an SSH tunnel may bring the host to another one.
  if (!/^(127\.0\.0\.1|localhost):\d+$/.test(host)) return false
  return origin === undefined || origin === WINDOW_ORIGIN || origin === `http://${host}`
}

export function hasToken(request: IncomingMessage, token: string): boolean {
  const given = URL.parse(request.url ?? '', 'http://host')?.searchParams.get('token') ?? ''
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'))
}
