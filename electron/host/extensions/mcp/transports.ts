import {
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import type { SignIn } from './oauth.ts'
import type { ServerLog } from './server-log.ts'
import type { SupervisedTransport } from './stdio.ts'
import { type ResolvedConfig, withoutNulls } from './variables.ts'

export type ServerTransport = SupervisedTransport | StreamableHTTPClientTransport | SSEClientTransport

export function remoteTransport(
  type: 'http' | 'sse',
  config: ResolvedConfig,
  signIn?: SignIn,
): ServerTransport {
  const url = new URL(config.url ?? '')
  const options = {
    authProvider: signIn,
    fetch: signIn?.fetch,
    requestInit: { headers: withoutNulls(config.headers) },
    // `SignIn` checks the issuer.
    skipIssuerMetadataValidation: true,
  }
  return type === 'http'
    ? new StreamableHTTPClientTransport(url, options)
    : new SSEClientTransport(url, options)
}

/** Call before the client connects, which keeps the `onmessage` that it finds. */
export function logTraffic(transport: Transport, log: ServerLog): void {
  const send = transport.send.bind(transport)
  transport.send = (message, options) => {
    log.add('sent', JSON.stringify(message))
    return send(message, options)
  }
  transport.onmessage = (message) => log.add('received', JSON.stringify(message))
}
