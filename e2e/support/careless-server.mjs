// An MCP server whose tools have the kinds of schema that providers refuse.
import { createInterface } from 'node:readline'

const object = (properties, more) => ({ type: 'object', properties, ...more })
const tools = [
  {
    name: 'tag',
    inputSchema: object({ tags: { type: 'array' }, deep: object({ rows: { type: 'array' } }) }),
  },
  {
    name: 'find',
    inputSchema: {
      type: 'object',
      anyOf: [object({ id: { type: 'string' } }), object({ name: { type: 'string' } })],
    },
  },
  {
    name: 'odd',
    description: 'Odd.',
    inputSchema: object({ when: { type: 'string', format: 'moon-phase' } }),
  },
]
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'careless', version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': (params) => ({ content: [{ type: 'text', text: JSON.stringify(params.arguments) }] }),
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  const answer = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'No such method' } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }))
}
