import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { eventsOfChat } from '#shared/chats.ts'
import { currentEvents } from '#shared/current-events.ts'
import { eventTable } from '#shared/event-table.ts'
import type { LoggedEvent, SessionEvent } from '#shared/events.ts'
import { invalidInput } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { viewOf } from '#shared/session.ts'
import { rootOf } from '#shared/workspace.ts'
import { newId } from '../../base/store/ids.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Memory } from '../../extensions/memory/memory.ts'
import { findCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import { listPins, pinCommits } from '../../workspace/checkpoints/pins.ts'
import { checkoutGit, requireTrust } from '../../workspace/worktrees/repositories.ts'
import type { Starter } from './start.ts'

interface Context {
  log: SessionLog
  layout: DataLayout
  repositories: RepositoryTable
  memory: Memory
  starter: Starter
}

export async function forkSession(
  context: Context,
  idOrPrefix: string,
  checkpointId: string,
): Promise<Session> {
  const { log } = context
  const { id: forkedAt, files, turn, chat } = findCheckpoint(log, log.get(idOrPrefix).id, checkpointId)
  const parent = viewOf(log.get(idOrPrefix), chat)
  if (parent.parts || parent.partOf) throw invalidInput('A session in several repositories cannot be forked.')
  const repository = context.repositories.get(parent.workspace.repositoryId)
  requireTrust(repository)
  if (repository.plain)
    throw invalidInput(`${repository.name} has no commits, so there can be no worktree to fork into.`)
  const all = log.events(parent.id)
  const end = all.findIndex(
    (event) => event.type === 'checkpoint.created' && event.checkpoint.id === forkedAt,
  )
  const current = currentEvents(all.slice(0, end + 1))
  const own = new Set(eventsOfChat(current, parent.chat))
  const inherited = current.flatMap((event) =>
    eventTable[event.type].inherited && (own.has(event) || eventTable[event.type].owner !== 'chat')
      ? { ...event, chat: undefined }
      : [],
  )
  const id = newId()
  const git = checkoutGit(repository)
  context.memory.copySession(parent.id, id)
  const plan = context.memory.planOf(parent.id)
  await pinCommits(git, id, await listPins(git, parent.id))
  const { images } = context.layout.session(parent.id)
  if (existsSync(images)) await cp(images, context.layout.session(id).images, { recursive: true })
  const { title, permissions } = parent
  const { model, effort, target, choices } = parent.chat
  const { container, baseRef, baseCommit, origin, folder } = parent.workspace
  const kept = { model, effort, target, choices, container, permissions, baseRef, baseCommit, folder }
  const text = `This session is a fork, with a worktree of its own. Paths under ${rootOf(parent.workspace)} no longer apply.`
  return context.starter.launch(repository, id, { title: forkTitle(log, title), ...kept }, [
    ...renumbered(inherited),
    // Its messages may name a model for their agent, which the user has since replaced.
    ...(parent.chat.agentModel ? [] : [{ type: 'model.changed' as const, model }]),
    ...(plan ? [{ type: 'plan.saved' as const, text: plan }] : []),
    { type: 'session.forked', title, origin: origin ?? files, files, turn },
    { type: 'agent.noted', note: { key: 'forked', text } },
  ])
}

function forkTitle(log: SessionLog, parent: string): string {
  const taken = new Set(log.list().map(({ title }) => title))
  const stem = parent.replace(/ \(fork( \d+)?\)$/, '')
  let title = `${stem} (fork)`
  for (let number = 2; taken.has(title); number++) title = `${stem} (fork ${number})`
  return title
}

/** A summary names an event by its number, and a fork numbers them afresh, after its own first. */
function renumbered(events: LoggedEvent[]): SessionEvent[] {
  return events.map((event) =>
    event.type === 'conversation.compacted'
      ? { ...event, keptFrom: events.findIndex(({ seq }) => seq >= event.keptFrom) + 2 }
      : event,
  )
}
