// The browser's only way to the network. It catches what the page's own checks cannot see, such as WebSockets.

import { once } from 'node:events'
import { request as plainRequest } from 'node:http'
import { request as secureRequest } from 'node:https'
import { type AddressInfo, connect, createServer, isIPv6 } from 'node:net'
import { type Duplex, pipeline } from 'node:stream'
import { urlToHttpOptions } from 'node:url'
import { Socks5Server } from '@pondwader/socks5-server'
import { trustSystemCertificates } from '../../base/network/certificates.ts'
import { proxyFor } from '../../base/network/proxy.ts'
import { publicLookup } from '../../runtime/policy/public-lookup.ts'

export interface BrowserProxy {
  port: number
  dropConnections(): void
  close(): void
}

/** `reach` refuses by giving nothing. */
export async function startProxy(
  reach: (host: string, port: number) => Promise<Duplex | undefined>,
): Promise<BrowserProxy> {
  const sockets = new Set<Duplex>()
  const socks = new Socks5Server().setConnectionHandler(async ({ destAddress, destPort, socket }, answer) => {
    const onward = await reach(destAddress, destPort).catch(() => undefined)
    answer(onward ? 'REQUEST_GRANTED' : 'CONNECTION_NOT_ALLOWED')
    if (onward) pipeline(socket, onward, socket, () => onward.destroy())
  })
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)))
    socks._handleConnection(socket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const dropConnections = () => {
    for (const socket of sockets) socket.destroy()
  }
  return {
    port: (server.address() as AddressInfo).port,
    dropConnections,
    close() {
      server.close()
      dropConnections()
    },
  }
}

export const authorityOf = (host: string, port: number) => `${isIPv6(host) ? `[${host}]` : host}:${port}`

export const usersProxy = (host: string, port: number) =>
  proxyFor(`${port === 443 ? 'https' : 'http'}://${authorityOf(host, port)}`)

export async function connectOut(host: string, port: number, mayBeLocal: boolean): Promise<Duplex> {
  const proxy = usersProxy(host, port)
  if (!proxy) {
    const socket = connect({
      host,
      port,
      autoSelectFamily: true,
      lookup: mayBeLocal ? undefined : publicLookup(),
    })
    await once(socket, 'connect')
    return socket
  }
  if (proxy.protocol === 'https:') trustSystemCertificates()
  const { auth, ...address } = urlToHttpOptions(proxy)
  const tunnel = (proxy.protocol === 'https:' ? secureRequest : plainRequest)({
    ...address,
    method: 'CONNECT',
    path: authorityOf(host, port),
    headers: auth ? { 'Proxy-Authorization': `Basic ${btoa(auth)}` } : {},
  })
  const [{ statusCode }, socket] = await once(tunnel.end(), 'connect')
  if (statusCode === 200) return socket
  socket.destroy()
  throw new Error(`The proxy answered with status ${statusCode}.`)
}
