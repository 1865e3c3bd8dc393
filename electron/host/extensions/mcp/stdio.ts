import { createInterface } from 'node:readline'
import { PassThrough } from 'node:stream'
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client'
import { megabytes, shorten } from '#shared/words.ts'
import type { RunningProgram } from '../../runtime/execution/supervisor.ts'
import type { ServerPlace } from './processes.ts'
import type { ServerLog } from './server-log.ts'
import { type ResolvedConfig, withoutNulls } from './variables.ts'

const LONGEST_MESSAGE = 32 * 1024 * 1024
const MOST_JUNK_LINES = 1000
const KEPT_CHARACTERS = 2000

/** The SDK's own stdio transport would start the server as a child of the host, with no sandbox and nothing to end it. */
export class SupervisedTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  /** The SDK knows a stdio transport by these two. */
  readonly stderr = null
  readonly pid = null
  /** The end of what it printed on standard error. */
  printed = ''
  /** The first line on standard output that was no message. */
  junk?: string
  /** Completes "The server …", once it has ended by itself or had to be ended. */
  ending?: string
  readonly #place: ServerPlace
  readonly #config: ResolvedConfig
  readonly #log: ServerLog
  #program?: RunningProgram
  #gone?: Promise<void>
  #junkLines = 0

  constructor(place: ServerPlace, config: ResolvedConfig, log: ServerLog) {
    this.#place = place
    this.#config = config
    this.#log = log
  }

  async start(): Promise<void> {
    const { command = '', args = [], cwd, env } = this.#config
    const stdout = new PassThrough()
    let pending = 0
    createInterface({ input: stdout }).on('line', (line) => {
      pending = 0
      if (line.trim() && !this.ending) this.#take(line)
    })
    const program = this.#place.supervisor.open(
      { argv: [command, ...args], cwd, env: withoutNulls(env) },
      (data, stream) => {
        if (this.ending) return
        if (stream === 'stderr') {
          this.printed = `${this.printed}${data}`.slice(-KEPT_CHARACTERS)
          return this.#log.add('output', `${data}`.trimEnd())
        }
        pending += data.length
        if (pending > LONGEST_MESSAGE)
          this.#giveUp(`wrote a message past the limit of ${megabytes(LONGEST_MESSAGE)}, and was stopped`)
        else stdout.write(data)
      },
    )
    this.#program = program
    this.#gone = program.exited.then(async (status) => {
      this.ending ??=
        /spawn .*ENOENT/.test(this.printed) && status > 125
          ? `could not start, because \`${command}\` was not found`
          : `ended with status ${status}`
      // What it left behind goes too.
      program.kill()
      this.onclose?.()
      await this.#place.release()
    })
  }

  #take(line: string): void {
    let message: JSONRPCMessage
    try {
      message = deserializeMessage(line)
    } catch {
      this.junk ??= shorten(line, 200)
      this.#log.add('output', `Not a message, on standard output: ${line}`)
      if (++this.#junkLines > MOST_JUNK_LINES) this.#giveUp('flooded its standard output, and was stopped')
      return
    }
    this.#junkLines = 0
    this.onmessage?.(message)
  }

  #giveUp(ending: string): void {
    this.ending = ending
    this.#program?.kill()
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#program?.write(Buffer.from(serializeMessage(message)))
  }

  async close(): Promise<void> {
    this.#program?.write()
    this.#program?.kill()
    this.#gone ??= this.#place.release()
    await this.#gone
  }
}
