import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import sirv from 'sirv'
import { type WebSocket, WebSocketServer } from 'ws'
import { CoppiceError } from '#shared/problem.ts'
import { contentSecurityPolicy } from '#shared/shell-bridge.ts'
import { rendererFolder } from '../../../discovery/installation.ts'
import { hasToken, isFromOwnPage } from './authentication.ts'
import type { ApiContext } from './implementer.ts'
import { createHandler } from './router.ts'

const EASY_BACKLOG_BYTES = 1024 * 1024
const BACKLOG_CHECK_MS = 50
const MAX_BACKLOG_BYTES = 128 * 1024 * 1024

export interface Server {
  port: number
  hasClients(): boolean
  refuseRequests(): void
  close(): Promise<void>
}

/** Serves the page to anyone on this machine, and the contract only to those who have the token. */
export async function listen(
  port: number,
  token: string,
  context: Omit<ApiContext, 'caughtUp'>,
): Promise<Server> {
  let stopping = false
  const handler = createHandler(() => stopping)
  const sockets = new WebSocketServer({ noServer: true })
  const servePage = sirv(rendererFolder, { dev: true })

  const http = createServer((request, response) => {
    if (!isFromOwnPage(request)) return response.writeHead(403).end()
    if (request.url?.startsWith('/health?'))
      return response.writeHead(hasToken(request, token) ? 204 : 401).end()
    response.setHeader('Content-Security-Policy', contentSecurityPolicy(`ws://${request.headers.host}`))
    response.setHeader('X-Content-Type-Options', 'nosniff')
    servePage(request, response)
  })
  http.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {})
    if (!isFromOwnPage(request) || !hasToken(request, token))
      return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    sockets.handleUpgrade(request, socket, head, (websocket) =>
      handler.upgrade(droppedWhenBehind(websocket), {
        context: { ...context, caughtUp: () => caughtUp(websocket) },
      }),
    )
  })
  await once(http.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new CoppiceError(
      'port-unavailable',
      `Port ${port} cannot be used (${error.code}). Choose another, or leave out --port.`,
    )
  })

  return {
    port: (http.address() as AddressInfo).port,
    hasClients: () => sockets.clients.size > 0,
    refuseRequests() {
      stopping = true
    },
    async close() {
      for (const websocket of sockets.clients) websocket.terminate()
      http.closeAllConnections()
      await new Promise((resolve) => http.close(resolve))
    },
  }
}

async function caughtUp(websocket: WebSocket): Promise<void> {
  while (websocket.readyState === websocket.OPEN && websocket.bufferedAmount > EASY_BACKLOG_BYTES)
    await sleep(BACKLOG_CHECK_MS)
}

/** For the streams that do not wait. A client that is cut off resumes from its sequence number. */
function droppedWhenBehind(websocket: WebSocket): Pick<WebSocket, 'addEventListener' | 'send'> {
  websocket.on('error', () => websocket.terminate())
  return {
    addEventListener: websocket.addEventListener.bind(websocket),
    send: (data) =>
      websocket.bufferedAmount > MAX_BACKLOG_BYTES ? websocket.terminate() : websocket.send(data),
  }
}
