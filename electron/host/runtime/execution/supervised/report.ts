// The supervisor's end of its link to the host: one JSON value a line, on its standard streams.
import { EventEmitter } from 'node:events'
import { createInterface } from 'node:readline'
import { createBirpc } from 'birpc'
import type { SupervisorCalls, SupervisorReports } from '../protocol.ts'

const fromHost = new EventEmitter()

export const host = createBirpc<SupervisorReports, Partial<SupervisorCalls>>(
  {},
  {
    post: (message) => void process.stdout.write(`${JSON.stringify(message)}\n`),
    on: (receive) => void fromHost.on('message', receive),
    eventNames: ['ready', 'output', 'exited'],
    timeout: -1,
  },
)

/** No call is read until now. */
export function serve(calls: SupervisorCalls, onClose: () => void): void {
  Object.assign(host.$functions, calls)
  createInterface({ input: process.stdin })
    .on('line', (line) => fromHost.emit('message', JSON.parse(line)))
    .on('close', onClose)
  void host.ready()
}

export function reportOutput(
  id: number,
  data: Buffer | string,
  stream: 'stdout' | 'stderr' = 'stdout',
): void {
  if (data.length > 0) void host.output(id, stream, Buffer.from(data).toString('base64'))
}

export const reportExit = (id: number, code: number) => void host.exited(id, code)

export function reportFailure(id: number, error: unknown): void {
  reportOutput(id, `It could not be started. ${error}`, 'stderr')
  reportExit(id, 127)
}
