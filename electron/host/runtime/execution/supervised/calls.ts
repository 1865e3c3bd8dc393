import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { sockets } from './ports.ts'
import { report } from './report.ts'

const LARGEST_BYTES = 200 * 1024 * 1024

/** Passes on to the host what commands ask of it. The secret is for macOS, where any program can reach the port. */
export async function acceptCalls(): Promise<void> {
  const secret = randomBytes(16).toString('hex')
  // Below zero, where the host's own numbers do not go.
  let nextId = -1
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const id = nextId--
    const chunks: Buffer[] = []
    socket
      .on('data', (chunk: Buffer) =>
        socket.bytesRead > LARGEST_BYTES ? socket.destroy() : chunks.push(chunk),
      )
      .on('end', () => {
        const request = `${Buffer.concat(chunks)}`
        if (!request.startsWith(secret)) return socket.destroy()
        sockets.set(id, socket)
        report({ type: 'call', id, data: request.slice(secret.length) })
      })
      .on('error', () => {})
      .on('close', () => sockets.delete(id))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  process.env.COPPICE_SUPERVISOR = `${(server.address() as AddressInfo).port}:${secret}`
}
