import { PassThrough, Readable } from 'node:stream'
import { setImmediate as nextTick } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import * as acp from '@agentclientprotocol/sdk/unstable'
import { CoppiceError } from '#shared/problem.ts'
import { count } from '#shared/words.ts'
import type { Launch, RunningProgram, Supervisor } from '../../../runtime/execution/supervisor.ts'
import type { KnownTarget } from '../../targets/targets.ts'
import { explainError, notSignedIn } from './errors.ts'

const KEPT_CHARACTERS = 4000
/** Programs print banners and stray log lines. Garbage is what no message follows, or a flood of it. */
const GARBAGE_GRACE_SECONDS = 10
const MOST_GARBAGE_LINES = 200

const ANSWER_TO_GARBAGE = /^\{"jsonrpc":"2.0","id":null,"error"/

const tail = (text: string) => text.slice(-KEPT_CHARACTERS)

/** A running agent program. However it goes wrong, each waiting request fails with the cause and its stderr. */
export class AgentConnection {
  readonly program: RunningProgram
  /** The seconds that it may stay silent while it owes an answer. */
  patience: () => number
  readonly #target: KnownTarget
  readonly #wire: acp.ClientConnection
  readonly #failed = Promise.withResolvers<CoppiceError>()
  #alive = true
  #stderr = ''
  #stdout = ''
  #waiting = 0
  #silentSeconds = 0
  #garbageLines = 0

  constructor(
    target: KnownTarget,
    client: acp.ClientApp,
    where: Supervisor,
    launch: Launch,
    patience: number,
  ) {
    this.#target = target
    this.patience = () => patience
    const output = new PassThrough()
    const input = Readable.toWeb(output) as ReadableStream<Uint8Array>
    this.program = where.open(launch, (data, stream) => {
      if (stream === 'stderr') this.#stderr = tail(this.#stderr + data)
      else if (this.#alive) {
        this.#stdout = tail(this.#stdout + data.subarray(-KEPT_CHARACTERS))
        output.write(data)
      }
    })
    const { readable, writable } = acp.ndJsonStream(
      new WritableStream({ write: (data) => this.#write(data) }),
      input,
    )
    this.#wire = client.connect({ writable, readable: readable.pipeThrough(this.#inOrder()) })
    // Counted in ticks, so that a computer's sleep is not taken for the agent's silence.
    const watch = setInterval(() => this.#tick(), 1000).unref()
    void this.program.exited.then(async (status) => {
      clearInterval(watch)
      output.end()
      await this.#wire.closed
      this.#fail('agent-crashed', `ended unexpectedly, with status ${status}`)
    })
    void this.#wire.closed.then(() => {
      if (this.#wire.signal.reason?.name === 'MessageTooLargeError')
        this.#fail('agent-garbled', 'sent a message that is too large to read')
    })
  }

  get alive(): boolean {
    return this.#alive && !this.#wire.signal.aborted
  }

  async ask<Result>(request: (agent: acp.ClientContext) => Promise<Result>): Promise<Result> {
    this.#waiting++
    this.#silentSeconds = 0
    try {
      return await request(this.#wire.agent)
    } catch (error) {
      if (error instanceof acp.RequestError) throw explainError(this.#target, error, this.#printed)
      throw this.#wire.signal.aborted ? await this.#failed.promise : error
    } finally {
      this.#waiting--
    }
  }

  cancel(sessionId: string): void {
    this.#wire.agent.notify(acp.methods.agent.session.cancel, { sessionId }).catch(() => {})
  }

  end(): Promise<unknown> {
    this.#fail('agent-ended', 'was ended')
    return this.program.exited
  }

  get #printed(): string | undefined {
    return stripVTControlCharacters(this.#stderr).trim() || undefined
  }

  /** The library starts each handler without waiting for the last, so an answer could overtake the updates before it. */
  #inOrder() {
    return new TransformStream<acp.AnyMessage, acp.AnyMessage>({
      transform: (message, controller) => {
        if (message.jsonrpc !== '2.0') return this.#garbled()
        this.#silentSeconds = 0
        this.#garbageLines = 0
        controller.enqueue(message)
        return nextTick()
      },
    })
  }

  #write(data: Uint8Array): void {
    if (ANSWER_TO_GARBAGE.test(Buffer.from(data.subarray(0, 64)).toString())) this.#garbled()
    else this.program.write(data)
  }

  #garbled(): void {
    if (this.#target.recipe?.login.lacking?.test(this.#stdout)) this.#failWith(notSignedIn(this.#target))
    if (this.#garbageLines === 0) this.#silentSeconds = 0
    if (++this.#garbageLines === MOST_GARBAGE_LINES) this.#failAsGarbled()
  }

  #failAsGarbled(): void {
    this.#fail('agent-garbled', 'printed something that is not the Agent Client Protocol', this.#stdout)
  }

  #tick(): void {
    const patience = this.patience()
    this.#silentSeconds = this.#waiting > 0 && Number.isFinite(patience) ? this.#silentSeconds + 1 : 0
    if (this.#garbageLines > 0 && this.#silentSeconds > Math.min(patience, GARBAGE_GRACE_SECONDS))
      this.#failAsGarbled()
    else if (this.#silentSeconds > patience)
      this.#fail('agent-hung', `said nothing for ${count(patience, 'second')}, so it was ended`)
  }

  #fail(code: string, what: string, stdout = ''): void {
    const detail = [this.#printed, stripVTControlCharacters(stdout).trim()].filter(Boolean).join('\n\n')
    const message = `${this.#target.name} ${what}. Its work so far is kept, and Retry starts it again.`
    this.#failWith(new CoppiceError(code, message, detail || undefined))
  }

  #failWith(error: CoppiceError): void {
    if (!this.#alive) return
    this.#alive = false
    this.#failed.resolve(error)
    this.#wire.close()
    void this.program.rest(false).then(this.program.kill)
  }
}
