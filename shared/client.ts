import { createORPCClient, mapEventIterator, ORPCError } from '@orpc/client'
import { RPCLink } from '@orpc/client/websocket'
import type { ContractRouterClient } from '@orpc/contract'
import type { contract } from './contract/index.ts'
import { CoppiceError } from './problem.ts'
import { MACHINE_HEADER } from './remote.ts'
import type { HostAddress } from './shell-bridge.ts'

export type HostClient = ContractRouterClient<typeof contract>

export interface Connection {
  client: HostClient
  /** The same client, except that a call which names no session or repository goes to that machine. */
  on(machine: string | undefined): HostClient
  closed: Promise<void>
  close(): void
}

export const isAsyncIteratorObject = (value: unknown): value is AsyncIteratorObject<unknown> =>
  Symbol.asyncIterator in Object(value)

type Procedures = Record<string, Record<string, (input: unknown, options: object) => Promise<unknown>>>

/** For code that passes on a call of any procedure. */
export async function callByPath(
  client: HostClient,
  [domain = '', name = '']: readonly string[],
  input: unknown,
  options: object,
): Promise<unknown> {
  return (client as unknown as Procedures)[domain]?.[name]?.(input, options)
}

export const disconnected = () =>
  new CoppiceError(
    'host-unreachable',
    'The connection to the Coppice host was lost. Nothing that was saved is gone.',
  )

/** Calls reject with a `CoppiceError`, whether the host refused them or the connection dropped. */
export async function connect(
  { port, token }: HostAddress,
  open = (url: string) => new WebSocket(url),
): Promise<Connection> {
  const websocket = open(`ws://127.0.0.1:${port}/rpc?token=${encodeURIComponent(token)}`)
  const closed = new Promise<void>((resolve) => websocket.addEventListener('close', () => resolve()))
  await new Promise((resolve, reject) => {
    websocket.addEventListener('open', resolve)
    websocket.addEventListener('error', () => reject(disconnected()))
  })
  const translate = (error: unknown): never => {
    if (error instanceof ORPCError) throw new CoppiceError(error.code, error.message, error.data?.detail)
    throw websocket.readyState === WebSocket.OPEN ? error : disconnected()
  }
  const withStreams = (result: unknown) =>
    isAsyncIteratorObject(result)
      ? mapEventIterator(result, { value: async (value) => value, error: async (error) => translate(error) })
      : result
  const link = new RPCLink<{ machine?: string }>({
    websocket,
    headers: ({ context }) => ({ [MACHINE_HEADER]: context.machine }),
    interceptors: [({ next }) => next().then(withStreams, translate)],
  })
  const on = (machine: string | undefined): HostClient =>
    createORPCClient({
      call: (path, input, options) => link.call(path, input, { ...options, context: { machine } }),
    })
  return { client: on(undefined), on, closed, close: () => websocket.close() }
}
