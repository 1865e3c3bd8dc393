import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { pipeline } from 'node:stream'
import type { Settings } from '../../base/settings/settings.ts'
import { startSsh } from './ssh.ts'

const forwarded = new Map<string, Promise<number>>()

/** The address on this computer of what a remote machine serves on its loopback. */
export async function forwardUrl(settings: Settings, name: string, url: string): Promise<string> {
  const { hostname, port } = new URL(url)
  const connectTo = `${hostname === 'localhost' ? hostname : '127.0.0.1'}:${port}`
  const key = `${name} ${connectTo}`
  forwarded.set(key, forwarded.get(key) ?? listen(settings, name, connectTo))
  return `http://127.0.0.1:${await forwarded.get(key)}/`
}

/** Each connection has an ssh of its own, so the address outlasts a dropped link. */
async function listen(settings: Settings, name: string, connectTo: string): Promise<number> {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const ssh = startSsh(settings, name, { connectTo })
    ssh.on('error', () => socket.destroy()).stderr.resume()
    socket.on('close', () => ssh.kill())
    pipeline(socket, ssh.stdin, () => {})
    pipeline(ssh.stdout, socket, () => {})
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}
