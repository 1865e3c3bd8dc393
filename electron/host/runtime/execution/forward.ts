import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { pipeline } from 'node:stream'
import type { Supervisor } from './supervisor.ts'

const forwarded = new WeakMap<Supervisor, Map<number, Promise<number>>>()

const visitors = new WeakMap<Supervisor, { open: number; leftAt: number }>()

/** Whether a page of the user's has been connected to it within that time. */
export function isVisited(sandbox: Supervisor, withinMs: number): boolean {
  const seen = visitors.get(sandbox)
  return seen !== undefined && (seen.open > 0 || performance.now() - seen.leftAt < withinMs)
}

/** A Linux sandbox has a network of its own. This lets the user reach one of its ports until the sandbox ends. */
export function forwardPort(sandbox: Supervisor, port: number): Promise<number> {
  const ports = forwarded.get(sandbox) ?? new Map<number, Promise<number>>()
  const listening = ports.get(port) ?? listen(sandbox, port)
  forwarded.set(sandbox, ports.set(port, listening))
  return listening
}

async function listen(sandbox: Supervisor, port: number): Promise<number> {
  const seen = visitors.get(sandbox) ?? { open: 0, leftAt: performance.now() }
  visitors.set(sandbox, seen)
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    seen.open++
    socket.once('close', () => Object.assign(seen, { open: seen.open - 1, leftAt: performance.now() }))
    socket.on('error', () => {})
    const inside = await sandbox.connect(port)
    if (inside) pipeline(socket, inside, socket, () => inside.destroy())
    else socket.destroy()
  })
  // The same number where it is free, so that addresses which the server prints are right.
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(() =>
    once(server.listen(0, '127.0.0.1'), 'listening'),
  )
  void sandbox.ended.then(() => server.close())
  return (server.address() as AddressInfo).port
}
