// A program. It runs in the sandbox, as git's remote helper, as a filter or before rm, and asks the host.
import { connect } from 'node:net'
import { createInterface } from 'node:readline'
import { buffer, json } from 'node:stream/consumers'
import type { HostAnswer, HostCall } from './call.ts'

function fail(message: string): never {
  process.stderr.write(`${message}\n`)
  process.exit(1)
}

async function ask(call: HostCall): Promise<Buffer> {
  const [port, secret] = (process.env.COPPICE_SUPERVISOR ?? '').split(':')
  const socket = connect(Number(port), '127.0.0.1').end(secret + JSON.stringify(call))
  const answer = (await json(socket).catch(() => ({ error: 'Coppice did not answer.' }))) as HostAnswer
  return 'error' in answer ? fail(answer.error) : Buffer.from(answer.output, 'base64')
}

/** See gitremote-helpers(7). What the host fetches arrives through the objects that the sandbox borrows. */
async function helpGit(remote: string): Promise<void> {
  const reply = (text: string) => process.stdout.write(`${text}\n`)
  let wanted: string[][] = []
  for await (const line of createInterface({ input: process.stdin })) {
    const [command, ...words] = line.split(' ')
    if (command === 'capabilities') reply('option\nfetch\npush\nobject-format\n')
    else if (command === 'option') reply(/^(depth|deepen)/.test(words[0] ?? '') ? 'unsupported' : 'ok')
    else if (line === 'list for-push')
      fail(
        "Nothing is pushed from a session. Commit on the session's branch, and the user opens a pull request from Coppice.",
      )
    else if (command === 'list') reply(`${await ask({ kind: 'list', remote })}`)
    else if (command === 'fetch') wanted.push(words)
    else if (wanted[0]) {
      const lazily = wanted.every(([object, name]) => object === name)
      await ask({ kind: 'fetch', remote, objects: wanted.map(([object = '']) => object), lazily })
      wanted = []
      reply('')
    } else return
  }
}

const [kind, first = '', second = ''] = process.argv.slice(2)
if (kind === 'remote') await helpGit(first).finally(() => process.stdin.destroy())
else if (kind === 'remove') await ask({ kind, path: first })
else if (kind === 'clean' || kind === 'smudge') {
  const input = (await buffer(process.stdin)).toString('base64')
  process.stdout.write(await ask({ kind, filter: first, path: second, input }))
}
