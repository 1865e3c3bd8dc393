import { once } from 'node:events'
import { createServer } from 'node:net'
import { CoppiceError } from '#shared/problem.ts'

// Below the range that systems hand out to outgoing connections, so a port that is free now tends to stay free.
const [FIRST, COUNT] = [20_000, 10_000]

let next = Math.floor(Math.random() * COUNT)

/** A port that nothing listens on and no session has. */
export async function freePort(taken: number[]): Promise<number> {
  for (let tried = 0; tried < COUNT; tried++) {
    const port = FIRST + (next++ % COUNT)
    if (!taken.includes(port) && (await isFree(port))) return port
  }
  throw new CoppiceError(
    'no-free-port',
    `No port from ${FIRST} to ${FIRST + COUNT - 1} is free. Delete some sessions.`,
  )
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1')
  return once(server, 'listening').then(
    () => new Promise((resolve) => server.close(() => resolve(true))),
    () => false,
  )
}
