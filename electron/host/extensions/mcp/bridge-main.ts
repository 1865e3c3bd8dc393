// A program. It lets an agent that speaks MCP only over stdio reach a server that the host serves over HTTP.
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'

const headers = {
  authorization: process.env.COPPICE_MCP_AUTHORIZATION,
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
}

createInterface({ input: process.stdin }).on('line', (line) =>
  request(process.argv[2] ?? '', { method: 'POST', headers }, async (response) => {
    const answer = await text(response)
    if (answer) process.stdout.write(`${answer}\n`)
  }).end(line),
)
