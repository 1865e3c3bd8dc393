// Each session has a connection of its own to a server, and all of them have one login.
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { freePort } from '../../workspace/worktrees/ports.ts'

/** Long enough for every session that was refused at the same moment to ask. */
const REPLY_KEPT_MS = 10_000
const REPLY_TIMEOUT_MS = 60_000

/** What the sessions of one server share, so that the user signs in once however many of them start together. */
export class SharedSignIn {
  /** How many sign-ins have succeeded. */
  completed = 0
  #port?: Promise<number>
  #listening?: Promise<Server>
  /** By the `state` of each session's address. */
  readonly #waiting = new Map<string, (answer: URLSearchParams) => void>()
  readonly #replies = new Map<string, Promise<Response>>()

  freePort(): Promise<number> {
    this.#port ??= freePort([])
    return this.#port
  }

  /** For a request that must not be made twice: a second registration replaces the first, and a refresh token may work once. */
  async fetchOnce(url: string | URL, init?: RequestInit): Promise<Response> {
    const key = String(url)
    let reply = this.#replies.get(key)
    if (!reply) {
      reply = fetch(url, { ...init, signal: AbortSignal.timeout(REPLY_TIMEOUT_MS) })
      this.#replies.set(key, reply)
      const forget = () => this.#replies.get(key) === reply && this.#replies.delete(key)
      reply.then(({ ok }) => (ok ? setTimeout(forget, REPLY_KEPT_MS).unref() : forget()), forget)
    }
    return (await reply).clone()
  }

  succeeded(): void {
    this.completed++
    this.#replies.clear()
  }

  /** Takes the browser's return with this `state`, until the function that it returns is called. */
  async listen(
    port: number,
    state: string,
    onReturn: (answer: URLSearchParams) => void,
  ): Promise<() => void> {
    this.#waiting.set(state, onReturn)
    this.#listening ??= this.#serve(port)
    const server = await this.#listening.catch((error) => {
      this.#waiting.delete(state)
      this.#listening = this.#port = undefined
      throw error
    })
    return () => {
      this.#waiting.delete(state)
      if (this.#waiting.size > 0) return
      this.#listening = undefined
      server.close()
    }
  }

  async #serve(port: number): Promise<Server> {
    const server = createServer((request, response) => {
      const answer = URL.parse(request.url ?? '', 'http://127.0.0.1')?.searchParams
      const onReturn = this.#waiting.get(answer?.get('state') ?? '')
      if (!answer || !onReturn)
        return void response.writeHead(400).end('This is not the sign-in that Coppice waits for.')
      response.setHeader('connection', 'close').end('You can close this page and go back to Coppice.')
      onReturn(answer)
    })
    await once(server.listen(port, '127.0.0.1'), 'listening')
    return server
  }
}
