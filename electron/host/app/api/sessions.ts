import { setTimeout as sleep } from 'node:timers/promises'
import { eventsOfChat } from '#shared/chats.ts'
import { viewOf } from '#shared/session.ts'
import { readImage } from '../../base/store/images.ts'
import { startFromAnywhere } from '../../delivery/landing/from-forge.ts'
import { startSplit } from '../../delivery/landing/split.ts'
import { renameBranch } from '../../sessions/lifecycle/branch-names.ts'
import { exportSession } from '../../sessions/lifecycle/export.ts'
import { searchSessions } from '../../sessions/lifecycle/search.ts'
import { closeChat, openChat } from '../../sessions/turns/chats.ts'
import { askOnTheSide } from '../../sessions/turns/side-question.ts'
import { api } from './implementer.ts'
import { everySession, gather, remoteNews, remotesOf } from './routing.ts'
import { wakeups } from './wakeups.ts'

const BOARD_BATCH_MS = 50
/** The more sessions change at once, the less often a window is made to draw them. */
const BOARD_MS_PER_SESSION = 5
const LONGEST_BOARD_BATCH_MS = 500
const EVENTS_PER_BATCH = 500

export const sessions = {
  start: api.sessions.start.handler(({ context, input }) => startFromAnywhere(context, input)),
  get: api.sessions.get.handler(({ context, input }) => context.log.get(input.id)),
  list: api.sessions.list.handler(async ({ context }) => {
    await Promise.all(remotesOf(context).map(({ tried }) => tried))
    return everySession(context).sort((a, b) => a.createdAt - b.createdAt)
  }),
  send: api.sessions.send.handler(({ context, input }) => context.messages.send(input)),
  lastMessage: api.sessions.lastMessage.handler(({ context: { log }, input }) => {
    const { id, chat } = viewOf(log.get(input.id), input.chat)
    return (chat.queue.at(-1) ?? eventsOfChat(log.eventsOfType(id, 'message.sent'), chat).at(-1)?.message)
      ?.text
  }),
  withdraw: api.sessions.withdraw.handler(({ context, input }) =>
    context.messages.withdraw(input.id, input.messageId),
  ),
  steer: api.sessions.steer.handler(({ context, input }) =>
    context.messages.hasten(input.id, input.messageId),
  ),
  image: api.sessions.image.handler(({ context: { log, layout }, input }) =>
    readImage(layout.session(log.get(input.id).id), input.name),
  ),
  retry: api.sessions.retry.handler(({ context, input }) => context.messages.retry(input.id, input.model)),
  answer: api.sessions.answer.handler(({ context, input }) => context.approvals.answer(input)),
  rename: api.sessions.rename.handler(({ context: { log }, input }) =>
    log.append(log.get(input.id).id, { type: 'session.renamed', title: input.title.replace(/\s+/g, ' ') }),
  ),
  renameBranch: api.sessions.renameBranch.handler(({ context, input }) =>
    renameBranch(context, input.id, { exactly: input.branch }),
  ),
  openChat: api.sessions.openChat.handler(({ context, input }) => openChat(context, input)),
  closeChat: api.sessions.closeChat.handler(({ context, input }) => closeChat(context, input.id, input.chat)),
  askAside: api.sessions.askAside.handler(({ context, input, signal }) =>
    askOnTheSide(context, input, signal),
  ),
  addRepository: api.sessions.addRepository.handler(({ context, input }) =>
    context.starter.addRepository(input.id, input.repositoryId),
  ),
  split: api.sessions.split.handler(({ context, input }) => startSplit(context, input)),
  pin: api.sessions.pin.handler(({ context: { log }, input }) =>
    log.append(log.get(input.id).id, { type: 'session.pinned', pinned: input.pinned }),
  ),
  search: api.sessions.search.handler(({ context, input, signal }) =>
    gather(context, searchSessions(context.log, input.query, signal), (client, options) =>
      client.sessions.search(input, options),
    ),
  ),
  export: api.sessions.export.handler(({ context, input }) => exportSession(context, input.id, input.format)),
  stop: api.sessions.stop.handler(async ({ context: { log, scheduler }, input }) => {
    await scheduler.stop(log.get(input.id).id)
    return log.get(input.id)
  }),

  watch: api.sessions.watch.handler(async function* ({ context, signal }) {
    using _polling = { [Symbol.dispose]: context.pullRequests.watch() }
    // A session's state is replaced, never changed, so one that has been sent is known by its identity.
    let sent = new Map<string, object>()
    for await (const _ of wakeups([context.log, ...remoteNews(context)], 'appended', signal)) {
      const [earlier, all] = [sent, everySession(context)]
      sent = new Map(all.map((session) => [session.id, session]))
      const changed = all.filter((session) => earlier.get(session.id) !== session)
      yield { changed, deleted: [...earlier.keys()].filter((id) => !sent.has(id)) }
      const pause = earlier.size > 0 ? changed.length * BOARD_MS_PER_SESSION : 0
      await sleep(Math.min(LONGEST_BOARD_BATCH_MS, Math.max(BOARD_BATCH_MS, pause)))
      await context.caughtUp()
    }
  }),

  earlier: api.sessions.earlier.handler(({ context: { log }, input }) => {
    const { id, seq } = log.get(input.id)
    return log.eventsBefore(id, input.before ?? seq + 1, EVENTS_PER_BATCH)
  }),

  events: api.sessions.events.handler(async function* ({ context: { log, caughtUp }, input, signal }) {
    const { id } = log.get(input.id)
    let after = input.after
    for await (const _ of wakeups([log], 'appended', signal, id)) {
      do {
        const events = log.events(id, after, EVENTS_PER_BATCH)
        after = events.at(-1)?.seq ?? after
        yield events
        await caughtUp()
      } while (!signal?.aborted && after < log.get(id).seq)
    }
  }),
}
