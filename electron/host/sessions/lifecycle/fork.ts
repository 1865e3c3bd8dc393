import { existsSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { currentEvents } from '#shared/current-events.ts'
import type { LoggedEvent, SessionEvent } from '#shared/events.ts'
import type { Session } from '#shared/session.ts'
import { newId } from '../../base/store/ids.ts'
import { findCheckpoint } from '../../workspace/checkpoints/checkpoints.ts'
import { listPins, pinCommits } from '../../workspace/checkpoints/pins.ts'
import { checkoutGit, requireTrust } from '../../workspace/worktrees/repositories.ts'
import { launch, type StartContext } from './start.ts'

// Approvals are left out, because a grant stays with the session that was given it.
const INHERITED: SessionEvent['type'][] = [
  'message.sent',
  'text.streamed',
  'reasoning.streamed',
  'model.replied',
  'tool.started',
  'tool.finished',
  'tool.edited',
  'turn.steered',
  'turn.ended',
  'checkpoint.created',
  'checkpoints.restarted',
  'agent.noted',
  'agent.told',
  'conversation.cleared',
  'plan.updated',
  'image.shown',
  'history.imported',
  'context.attached',
  'conversation.compacted',
  'subagent.stepped',
  'model.picked',
  'hook.started',
  'hook.finished',
  'message.screened',
]

export async function forkSession(
  context: StartContext,
  idOrPrefix: string,
  checkpointId: string,
): Promise<Session> {
  const { log } = context
  const parent = log.get(idOrPrefix)
  const { id: forkedAt, files, turn } = findCheckpoint(log, parent.id, checkpointId)
  const repository = context.repositories.get(parent.repositoryId)
  requireTrust(repository)
  const all = log.events(parent.id)
  const end = all.findIndex(
    (event) => event.type === 'checkpoint.created' && event.checkpoint.id === forkedAt,
  )
  const inherited = currentEvents(all.slice(0, end + 1)).filter(({ type }) => INHERITED.includes(type))
  const id = newId()
  const git = checkoutGit(repository)
  context.memory.copySession(parent.id, id)
  const plan = context.memory.planOf(parent.id)
  await pinCommits(git, id, await listPins(git, parent.id))
  const { images } = context.layout.session(parent.id)
  if (existsSync(images)) await cp(images, context.layout.session(id).images, { recursive: true })
  const { title, model, effort, target, choices, container, permissions, baseRef, baseCommit, origin } =
    parent
  const kept = { model, effort, target, choices, container, permissions, baseRef, baseCommit }
  const text = `This session is a fork, with a worktree of its own. Paths under ${parent.worktree} no longer apply.`
  return launch(context, repository, id, { title: `${title.replace(/ \(fork\)$/, '')} (fork)`, ...kept }, [
    ...renumbered(inherited),
    // Its messages may name a model for their agent, which the user has since replaced.
    ...(parent.agentModel ? [] : [{ type: 'model.changed' as const, model }]),
    ...(plan ? [{ type: 'plan.saved' as const, text: plan }] : []),
    { type: 'session.forked', title, origin: origin ?? files, files, turn },
    { type: 'agent.noted', note: { key: 'forked', text } },
  ])
}

/** A summary names an event by its number, and a fork numbers them afresh, after its own first. */
function renumbered(events: LoggedEvent[]): SessionEvent[] {
  return events.map((event) =>
    event.type === 'conversation.compacted'
      ? { ...event, keptFrom: events.findIndex(({ seq }) => seq >= event.keptFrom) + 2 }
      : event,
  )
}
