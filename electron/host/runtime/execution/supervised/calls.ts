import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { host } from './report.ts'

const LARGEST_BYTES = 200 * 1024 * 1024

/** Passes on to the host what commands ask of it. The secret is for macOS, where any program can reach the port. */
export async function acceptCalls(): Promise<void> {
  const secret = randomBytes(16).toString('hex')
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks: Buffer[] = []
    socket
      .on('data', (chunk: Buffer) =>
        socket.bytesRead > LARGEST_BYTES ? socket.destroy() : chunks.push(chunk),
      )
      .on('end', () => {
        const request = `${Buffer.concat(chunks)}`
        if (!request.startsWith(secret)) return socket.destroy()
        void host.answer(request.slice(secret.length)).then(
          (answer) => socket.end(answer),
          () => socket.destroy(),
        )
      })
      .on('error', () => {})
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  process.env.COPPICE_SUPERVISOR = `${(server.address() as AddressInfo).port}:${secret}`
}
