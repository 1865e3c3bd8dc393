import { EventEmitter } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { HostClient } from '#shared/client.ts'
import type { RemoteStatus } from '#shared/contract/host.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { type Link, openLink } from './link.ts'
import { unreachable } from './ssh.ts'

const FIRST_WAIT_MS = 500
const LONGEST_WAIT_MS = 30_000

/** Stays linked to one machine, and keeps what it last heard of its overview and sessions. */
export class Remote extends EventEmitter<{ changed: []; appended: [] }> {
  readonly name: string
  readonly command?: string
  readonly sessions = new Map<string, Session>()
  status: RemoteStatus
  link?: Link
  /** Resolves once an attempt has worked or failed. */
  tried = Promise.resolve()
  readonly #settings: Settings
  #running = new AbortController()

  constructor(settings: Settings, name: string, command?: string) {
    super()
    this.setMaxListeners(0)
    this.#settings = settings
    this.name = name
    this.command = command
    this.status = { name, command, state: 'connecting', links: 0 }
  }

  connect(): void {
    this.#running.abort()
    this.#running = new AbortController()
    this.link = undefined
    this.#report({ state: 'connecting' })
    this.tried = new Promise(
      (resolve) => void this.#stayLinked(this.#running.signal, resolve).finally(resolve),
    )
  }

  close(): void {
    this.#running.abort()
    this.link = undefined
    this.#report({ state: 'refused' })
  }

  requireLink(): Link {
    if (this.link) return this.link
    const { code, message, detail } = this.status.problem ?? unreachable(this.name)
    // It is still true once the link is back, when the error may yet be on show.
    throw new CoppiceError(code, `That was not sent to ${this.name}. ${message}`, detail)
  }

  /** Marks a session as this machine's. A reply can bring one before the watch does. */
  adopt(session: Session): Session {
    const marked = { ...session, machine: this.name }
    if (session.seq > (this.sessions.get(session.id)?.seq ?? 0)) this.sessions.set(session.id, marked)
    return marked
  }

  async #stayLinked(signal: AbortSignal, tried: () => void): Promise<void> {
    for (let wait = FIRST_WAIT_MS; !signal.aborted; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      const problem = await openLink(this.#settings, this, signal)
        .then((link) =>
          this.#mirror(link, () => {
            wait = FIRST_WAIT_MS
            tried()
          }),
        )
        .then(
          () => unreachable(this.name),
          (error) => error,
        )
        .then(toProblem)
      if (signal.aborted) return
      this.link = undefined
      // Logins that keep failing get an address banned.
      const state = problem.code === 'remote-unreachable' ? 'lost' : 'refused'
      this.#report({ state, problem })
      tried()
      if (state === 'refused') return
      await sleep(wait, undefined, { signal }).catch(() => {})
    }
  }

  /** Ends when the link does. */
  async #mirror(link: Link, ready: () => void): Promise<void> {
    const heard = [Promise.withResolvers<void>(), Promise.withResolvers<void>()] as const
    void Promise.all(heard.map(({ promise }) => promise)).then(() => {
      this.link = link
      this.#report({ state: 'connected', problem: undefined, links: this.status.links + 1 })
      ready()
    })
    await Promise.race([
      this.#mirrorOverview(link.client, heard[0].resolve),
      this.#mirrorSessions(link.client, heard[1].resolve),
    ]).catch(() => {})
    link.close()
  }

  async #mirrorOverview(client: HostClient, heard: () => void): Promise<void> {
    for await (const overview of await client.host.watch()) {
      this.#report({ overview })
      heard()
    }
  }

  async #mirrorSessions(client: HostClient, heard: () => void): Promise<void> {
    let isWhole = true
    for await (const { changed, deleted } of await client.sessions.watch()) {
      if (isWhole) this.sessions.clear()
      isWhole = false
      for (const session of changed) this.adopt(session)
      for (const id of deleted) this.sessions.delete(id)
      this.emit('appended')
      heard()
    }
  }

  #report(change: Partial<RemoteStatus>): void {
    this.status = { ...this.status, ...change }
    this.emit('changed')
  }
}
