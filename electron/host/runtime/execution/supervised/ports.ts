import { type EventEmitter, once } from 'node:events'
import { request } from 'node:http'
import { connect, createServer, type Socket } from 'node:net'
import { pipeline } from 'node:stream'
import { reportExit, reportOutput } from './report.ts'

const emits = (emitter: EventEmitter, event: string) =>
  once(emitter, event).then(
    () => true,
    () => false,
  )

export const sockets = new Map<number, Socket>()

/** Carries a connection from the host to a server in here. */
export function relayInward(id: number, port: number): Promise<boolean> {
  const socket = connect({ port, host: 'localhost' })
  sockets.set(id, socket)
  socket.on('data', (data) => reportOutput(id, data))
  socket.on('error', () => {})
  socket.on('close', () => {
    sockets.delete(id)
    reportExit(id, 0)
  })
  return emits(socket, 'connect')
}

/** Makes a port in here lead to the same one on the machine. It goes by the proxy, so each connection is judged. */
export function relayOutward(port: number): Promise<boolean> {
  const proxy = new URL(process.env.HTTP_PROXY ?? '')
  const login = btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`))
  const tunnel = (inside: Socket) =>
    request({
      host: '127.0.0.1',
      port: proxy.port,
      method: 'CONNECT',
      path: `localhost:${port}`,
      headers: { 'Proxy-Authorization': `Basic ${login}` },
    })
      .on('connect', ({ statusCode }, outside, head) => {
        inside.write(statusCode === 200 ? head : '')
        if (statusCode === 200) pipeline(inside, outside, inside, () => outside.destroy())
        else for (const socket of [inside, outside]) socket.destroy()
      })
      .on('error', () => inside.destroy())
      .end()
  const listen = (host: string) =>
    createServer({ allowHalfOpen: true }, (inside) => tunnel(inside.on('error', () => {}))).listen(port, host)
  listen('::1').on('error', () => {})
  return emits(
    listen('127.0.0.1').on('error', () => {}),
    'listening',
  )
}
