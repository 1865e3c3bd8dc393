// Serves MCP to one agent program, on loopback and behind a token of its own.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'

export interface Served {
  port: number
  authorization: string
  close(): void
}

/** Each request gets a server of its own, by its path. */
export async function serveOnLoopback(
  serverAt: (path: string) => Pick<Server, 'connect' | 'close'> | undefined,
): Promise<Served> {
  const authorization = `Bearer ${randomBytes(24).toString('hex')}`
  const http = createServer((request, response) => {
    const [given, wanted] = [Buffer.from(request.headers.authorization ?? ''), Buffer.from(authorization)]
    if (given.length !== wanted.length || !timingSafeEqual(given, wanted))
      return void response.writeHead(401).end()
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end()
    const server = serverAt(request.url ?? '')
    if (!server) return void response.writeHead(404).end()
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true })
    response.once('close', () => void server.close())
    server
      .connect(transport)
      .then(() => transport.handleRequest(request, response))
      .catch(() => response.destroy())
  })
  await once(http.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    port: (http.address() as AddressInfo).port,
    authorization,
    close: () => http.close().closeAllConnections(),
  }
}
