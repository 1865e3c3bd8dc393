import type { CheckpointEntry } from '#shared/checkpoint.ts'
import { currentEvents } from '#shared/current-events.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { readTransitions } from './history.ts'
import { CHECKPOINTS_MISSING } from './lost.ts'
import type { Workspaces } from './workspaces.ts'

export async function listCheckpoints(
  { log, workspaces }: { log: SessionLog; workspaces: Workspaces },
  idOrPrefix: string,
): Promise<CheckpointEntry[]> {
  const { id } = log.get(idOrPrefix)
  const events = log.eventsOfType(id, 'checkpoint.created', 'checkpoint.restored')
  if (events.length === 0) return []
  const lost = workspaces.check(log.get(id))
  if (lost?.code === CHECKPOINTS_MISSING) throw new CoppiceError(lost.code, lost.message)
  const current = new Set(currentEvents(events))
  const created = events.filter((event) => event.type === 'checkpoint.created')
  const { store } = await workspaces.trees(id)
  const transitions = await readTransitions(
    store,
    created.map(({ checkpoint }) => checkpoint),
    'canonicalTree',
  )
  const sizes = new Map(transitions.map(({ moment, changes }) => [moment, changes.size]))
  return created.map((event) => {
    const { id, label, kind, turn, change } = event.checkpoint
    const createdAt = new Date(event.at).toISOString()
    return {
      id,
      label,
      kind,
      turn,
      createdAt,
      current: current.has(event),
      by: change?.by,
      changedFiles: sizes.get(event.checkpoint) ?? 0,
    }
  })
}
