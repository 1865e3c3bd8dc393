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
  return { port: address.port, url: `http://127.0.0.1:${address.port}`, close }
}

export async function freePort() {
  const { port, close } = await serve()
  await close()
  return port
}
