import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'

export async function serve(handler, port = 0) {
  const server = createServer(handler)
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const address = server.address()
  const close = () => {
    server.closeAllConnections()
    return new Promise((resolve) => server.close(resolve))
  }
  return { port: address.port, url: `http://127.0.0.1:${address.port}`, close, server }
}

// Below the sessions' ports, and below those that the system may give to any connection at any moment.
const [FIRST_PORT, PORTS] = [10_000, 4000]

/** A port that stays free until a server takes it. Holding its twin, `PORTS` higher, keeps other test workers off it. */
export async function freePort() {
  const tryOn = (port) => serve(undefined, port).catch(() => undefined)
  for (let tries = 0; tries < 100; tries++) {
    const port = FIRST_PORT + randomInt(PORTS)
    const twin = await tryOn(port + PORTS)
    twin?.server.unref()
    const probe = twin && (await tryOn(port))
    if (!probe) continue
    await probe.close()
    return port
  }
  throw new Error(`No free port was found from ${FIRST_PORT} on.`)
}

/** Stands for the whole web: it is the world's proxy, and answers for every host name itself. */
export async function serveAsWeb(world, handler) {
  const requested = []
  const web = await serve((request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`)
    requested.push(url.href)
    handler(url, response)
  })
  web.server.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    web.server.emit('connection', socket)
  })
  Object.assign(world.env, { HTTP_PROXY: web.url, HTTPS_PROXY: web.url, NO_PROXY: '127.0.0.1,localhost' })
  world.onDispose(web.close)
  return requested
}
