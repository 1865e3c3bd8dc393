import { EventEmitter, once } from 'node:events'
import type { DatabaseSync, StatementSync } from 'node:sqlite'
import type { Addressed, EventOf, LoggedEvent, SessionEvent, SessionOrigin } from '#shared/events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { openSession, reduceSession, type Session } from '#shared/session.ts'
import { transaction } from './database.ts'
import type { Reserve } from './reserve.ts'

const NAMES_STORED_FILES = /^(checkpoint|review|local-files)\./

/** The append-only events of every session, and each session's state, saved in the same transaction. */
export class SessionLog extends EventEmitter<{ appended: [sessionId: string] }> {
  readonly #database: DatabaseSync
  readonly reserve: Reserve
  readonly #sessions = new Map<string, Session>()
  readonly #saveState: StatementSync
  readonly #saveEvent: StatementSync

  constructor(database: DatabaseSync, reserve: Reserve) {
    super()
    this.reserve = reserve
    this.setMaxListeners(0)
    this.#database = database
    this.#saveState = database.prepare(
      'INSERT INTO sessions VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET state = excluded.state',
    )
    this.#saveEvent = database.prepare('INSERT INTO events VALUES (?, ?, ?, ?, ?)')
    for (const { state } of database.prepare('SELECT state FROM sessions ORDER BY rowid').all()) {
      const session: Session = JSON.parse(String(state))
      this.#sessions.set(session.id, session)
    }
  }

  list(): Session[] {
    return [...this.#sessions.values()]
  }

  find(id: string): Session | undefined {
    return this.#sessions.get(id)
  }

  get(idOrPrefix: string): Session {
    const exact = this.#sessions.get(idOrPrefix)
    if (exact) return exact
    const [match, ...others] = this.list().filter(({ id }) => id.startsWith(idOrPrefix))
    if (match && others.length === 0) return match
    const problem = match
      ? `More than one session starts with "${idOrPrefix}"`
      : `There is no session "${idOrPrefix}"`
    throw new CoppiceError('session-not-found', `${problem}. \`coppice list\` shows their ids.`)
  }

  /** Resolves once the session is so. */
  async until(id: string, isSo: (session: Session) => boolean, signal?: AbortSignal): Promise<Session> {
    while (!isSo(this.get(id))) await once(this, 'appended', { signal })
    return this.get(id)
  }

  create(id: string, origin: SessionOrigin, events: SessionEvent[]): Session {
    const created = { type: 'session.created', ...origin, seq: 1, at: Date.now() } as const
    return this.#commit(openSession(id, created), [created], events)
  }

  append(id: string, ...events: Addressed[]): Session {
    return this.#commit(this.get(id), [], events)
  }

  /** Adds events that were read from another database, with the times that they had. */
  import(id: string, events: LoggedEvent[]): void {
    const [first, ...rest] = events
    const known = this.find(id)
    if (known) this.#commit(events.reduce(reduceSession, known), events, [])
    else if (first?.type === 'session.created')
      this.#commit(rest.reduce(reduceSession, openSession(id, first)), events, [])
  }

  /** The one way that events leave the log. */
  remove(id: string): void {
    this.#write(() => {
      this.#database.prepare('DELETE FROM events WHERE session_id = ?').run(id)
      this.#database.prepare('DELETE FROM sessions WHERE id = ?').run(id)
    })
    this.#sessions.delete(id)
    this.emit('appended', id)
  }

  events(id: string, after = 0, limit = -1): LoggedEvent[] {
    return this.#select('session_id = ? AND seq > ? ORDER BY seq LIMIT ?', id, after, limit)
  }

  eventsOfType<Type extends SessionEvent['type']>(
    id: string,
    ...types: Type[]
  ): LoggedEvent<EventOf<Type>>[] {
    return this.eventsOfTypeAfter(id, 0, ...types)
  }

  eventsOfTypeAfter<Type extends SessionEvent['type']>(
    id: string,
    seq: number,
    ...types: Type[]
  ): LoggedEvent<EventOf<Type>>[] {
    // Lost checkpoints still mark where a conversation was restored, but a reader of checkpoints alone wants their files.
    const wantsFiles = types.every((type) => NAMES_STORED_FILES.test(type))
    const after = Math.max(seq, (wantsFiles && this.find(id)?.workspace.checkpointsFrom) || 0)
    const where = 'session_id = ? AND type IN (SELECT value FROM json_each(?)) AND seq > ? ORDER BY seq'
    return this.#select(where, id, JSON.stringify(types), after) as LoggedEvent<EventOf<Type>>[]
  }

  /** At least `count` events from before `before`, back to where a message or a step's calls begin. */
  eventsBefore(id: string, before: number, count: number): LoggedEvent[] {
    const start = this.#database
      .prepare(
        `SELECT max(seq) AS seq FROM events WHERE session_id = ? AND type IN ('message.sent', 'model.replied') AND seq <= ?`,
      )
      .get(id, before - count)?.seq
    return this.#select(
      'session_id = ? AND seq >= ? AND seq < ? ORDER BY seq',
      id,
      Number(start ?? 0),
      before,
    )
  }

  #write(work: () => void): void {
    this.reserve.ensure(() => transaction(this.#database, work))
  }

  #select(where: string, ...values: (string | number)[]): LoggedEvent[] {
    const rows = this.#database
      .prepare(`SELECT seq, at, type, body FROM events WHERE ${where}`)
      .all(...values)
    return rows.map(({ body, ...columns }) => ({ ...columns, ...JSON.parse(String(body)) }))
  }

  #commit(start: Session, folded: LoggedEvent[], events: Addressed[]): Session {
    let session = start
    const logged = [...folded]
    for (const event of events) {
      const chat = event.chat ?? session.chat.id
      const entry = { ...event, ...(chat && { chat }), seq: session.seq + 1, at: Date.now() }
      logged.push(entry)
      session = reduceSession(session, entry)
    }
    this.#write(() => {
      this.#saveState.run(session.id, JSON.stringify(session))
      for (const { seq, at, type, ...body } of logged) {
        this.#saveEvent.run(session.id, seq, at, type, JSON.stringify(body))
      }
    })
    this.#sessions.set(session.id, session)
    this.emit('appended', session.id)
    return session
  }
}
