import { request as httpRequest } from 'node:http'
import { serve } from './loopback.ts'

export const wires = [
  { kind: 'anthropic', root: '/v1', path: '/v1/messages', header: 'x-api-key' },
  { kind: 'openai', root: '/v1', path: '/v1/responses', header: 'authorization' },
  {
    kind: 'google',
    root: '/v1beta',
    path: '/v1beta/models/scripted:streamGenerateContent?alt=sse',
    header: 'x-goog-api-key',
  },
  { kind: 'openai-compatible', root: '/v1', path: '/v1/chat/completions', header: 'authorization' },
]

/** Stands between Coppice and the scripted model, to watch requests and to spoil replies. */
export async function connectThroughRelay(world, { kind, root }, port) {
  const relay = { requests: [], fault: undefined }
  const server = await serve((request, response) => {
    relay.requests.push(request)
    if (relay.answer?.(request, response)) return
    if (typeof relay.fault === 'number') {
      const error = {
        type: 'error',
        code: relay.fault,
        status: 'FAILED',
        message: `No luck with ${request.headers[wires.find((wire) => wire.kind === kind).header]}`,
      }
      return response
        .writeHead(relay.fault, { 'content-type': 'application/json', 'retry-after-ms': '1' })
        .end(JSON.stringify({ type: 'error', error }))
    }
    const onward = httpRequest(
      world.model.url + request.url,
      { method: request.method, headers: request.headers },
      async (reply) => {
        const body = (await reply.toArray()).join('')
        response.writeHead(reply.statusCode, { 'content-type': reply.headers['content-type'] })
        const cut = body.slice(0, body.lastIndexOf('\n\n', body.indexOf('CUT')) + 2)
        if (relay.fault === 'reset') response.write(cut, () => setTimeout(() => response.destroy(), 100))
        else response.end(relay.fault === 'early end' ? cut : body)
      },
    )
    request.pipe(onward)
  }, port)
  world.onDispose(server.close)
  world.settings({
    'coppice.providers': { mock: { kind, baseUrl: server.url + root, apiKeyEnv: 'MODEL_KEY' } },
  })
  return relay
}
