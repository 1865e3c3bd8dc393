import { request as forward } from 'node:http'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { certificates } from './certificates.ts'
import { serve } from './loopback.ts'

export const PROXY_LOGIN = 'worker:p%40ss-word'

/**
 * Wants a login, and opens TLS with an authority of its own. `sites` has a loopback address for each host name, and
 * no other way leads to those names.
 */
export async function startCompanyProxy(world, sites) {
  const { authority, ...identity } = certificates(join(world.folder, 'company'), Object.keys(sites))
  const seen = new Set()
  const intercepting = createServer(identity, (request, response) => {
    const { method, headers, url } = request
    seen.add(headers.host)
    const onward = forward(
      sites[headers.host] + url,
      { method, headers: { ...headers, host: 'localhost' } },
      (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    )
    request.pipe(onward.on('error', () => response.destroy()))
  })
  const proxy = await serve((_request, response) => response.writeHead(403).end())
  const tunnels = new Set()
  proxy.server.on('connect', ({ headers }, socket) => {
    tunnels.add(socket.on('error', () => {}))
    if (headers['proxy-authorization'] !== `Basic ${btoa(decodeURIComponent(PROXY_LOGIN))}`)
      return socket.end(
        'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="company"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n',
      )
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    intercepting.emit('connection', socket)
  })
  world.onDispose(() => {
    for (const socket of tunnels) socket.destroy()
    return proxy.close()
  })
  return {
    authority,
    seen,
    host: `127.0.0.1:${proxy.port}`,
    url: `http://${PROXY_LOGIN}@127.0.0.1:${proxy.port}`,
  }
}
