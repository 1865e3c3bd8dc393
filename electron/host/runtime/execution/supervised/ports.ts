import { request } from 'node:http'
import { connect, createServer, type Socket } from 'node:net'
import { pipeline } from 'node:stream'
import type { RequestOf } from '../protocol.ts'
import { report, reportOutput } from './report.ts'

export const sockets = new Map<number, Socket>()

/** Carries a connection from the host to a server in here. */
export function relayInward({ id, port }: RequestOf<'connect'>): void {
  const socket = connect({ port, host: 'localhost' }, () => report({ type: 'connected', id }))
  sockets.set(id, socket)
  socket.on('data', (data) => reportOutput(id, data))
  socket.on('error', () => {})
  socket.on('close', () => {
    sockets.delete(id)
    report({ type: 'exit', id, code: 0 })
  })
}

/** Makes a port in here lead to the same one on the machine. It goes by the proxy, so each connection is judged. */
export function relayOutward({ id, port }: RequestOf<'listen'>): void {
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
  listen('127.0.0.1')
    .on('listening', () => report({ type: 'exit', id, code: 0 }))
    .on('error', () => report({ type: 'exit', id, code: 1 }))
}
