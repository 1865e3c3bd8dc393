// One connection to another machine's host. It runs over the input and output of ssh, so no port is opened.
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { Duplex } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket as NodeWebSocket } from 'ws'
import { connect, type HostClient } from '#shared/client.ts'
import { CoppiceError, messageOf } from '#shared/problem.ts'
import { GREETING_MARK, type Greeting, ITSELF } from '#shared/remote.ts'
import { version } from '../../../discovery/installation.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { explainEnding, startSsh, unreachable } from './ssh.ts'
import { requireSameSeries } from './versions.ts'

const OPENING_MS = 60_000
const KEPT_CHARACTERS = 2000
/** A ProxyCommand can hold ssh's standard error open after ssh has ended. */
const LAST_WORDS_MS = 200

const IN_LOGIN_SHELL = `exec "$SHELL" -lc 'coppice serve --stdio'`

export interface Link {
  client: HostClient
  /** Tells one running host from another. */
  token: string
  close(): void
}

export async function openLink(
  settings: Settings,
  { name, command }: { name: string; command?: string },
  signal?: AbortSignal,
): Promise<Link> {
  const ssh = startSsh(settings, name, { command: command ? `${command} serve --stdio` : IN_LOGIN_SHELL })
  const close = () => void ssh.kill()
  const deadline = setTimeout(close, OPENING_MS)
  signal?.addEventListener('abort', close)
  const ended = ending(name, ssh).finally(() => signal?.removeEventListener('abort', close))
  try {
    return { ...(await Promise.race([shakeHands(name, ssh), ended])), close }
  } catch (error) {
    close()
    throw error instanceof CoppiceError && error.code !== 'host-unreachable' ? error : unreachable(name)
  } finally {
    clearTimeout(deadline)
  }
}

async function shakeHands(name: string, ssh: ChildProcessWithoutNullStreams): Promise<Omit<Link, 'close'>> {
  const greeting: Greeting = JSON.parse(await readGreeting(ssh))
  requireSameSeries(name, version, greeting)
  const createConnection = () => Duplex.from({ readable: ssh.stdout, writable: ssh.stdin }) as Socket
  const { on } = await connect(greeting, (url) => {
    const websocket = new NodeWebSocket(url, { createConnection })
    ssh.once('exit', () => websocket.terminate())
    return websocket as unknown as WebSocket
  })
  return { client: on(ITSELF), token: greeting.token }
}

/** The user's profile may print anything before it. */
function readGreeting({ stdout }: ChildProcessWithoutNullStreams): Promise<string> {
  const lines = createInterface({ input: stdout })
  return new Promise((resolve) =>
    lines.on('line', (line) => {
      const [, greeting] = line.split(GREETING_MARK)
      if (!greeting) return
      lines.close()
      resolve(greeting)
    }),
  )
}

async function ending(name: string, ssh: ChildProcessWithoutNullStreams): Promise<never> {
  let said = ''
  ssh.stderr.setEncoding('utf8').on('data', (text) => {
    said = (said + text).slice(-KEPT_CHARACTERS)
  })
  const [status] = await once(ssh, 'exit').catch((error) => {
    const fix = 'Install OpenSSH, or name the program under "remote.SSH.path".'
    throw new CoppiceError('ssh-missing', `ssh could not be started. ${fix}`, messageOf(error))
  })
  await sleep(LAST_WORDS_MS)
  throw explainEnding(name, status, said.trim())
}
