import type { Checkpoint, CheckpointEntry } from '#shared/checkpoint.ts'
import { currentEvents } from '#shared/current-events.ts'
import { CoppiceError } from '#shared/problem.ts'
import { writeBlob } from '../git/trees.ts'
import type { Settings } from '../settings/settings.ts'
import { newId } from '../store/ids.ts'
import type { SessionLog } from '../store/session-log.ts'
import { pinCommit } from './pins.ts'
import { listIgnored } from './scan.ts'
import type { Snapshot } from './snapshot.ts'
import type { Workspace } from './workspace.ts'

export interface Records {
  log: SessionLog
  settings: Settings
}

export function acceptedTreeOf(log: SessionLog, workspace: Workspace): string {
  return log.get(workspace.sessionId).acceptedTree ?? workspace.origin.baseTree
}

export async function saveCheckpoint(
  log: SessionLog,
  workspace: Workspace,
  snapshot: Snapshot,
  about: Pick<Checkpoint, 'kind' | 'label'>,
): Promise<Checkpoint> {
  const { rawTree, canonicalTree, head } = snapshot
  const [ignored] = await Promise.all([listIgnored(workspace), pinCommit(workspace, head)])
  const uncoveredBlob = await writeBlob(
    workspace.store.own,
    JSON.stringify([...snapshot.uncovered, ...ignored]),
  )
  const acceptedTree = acceptedTreeOf(log, workspace)
  const checkpoint = { id: newId(), ...about, rawTree, canonicalTree, acceptedTree, head, uncoveredBlob }
  log.append(workspace.sessionId, { type: 'checkpoint.created', checkpoint })
  return checkpoint
}

/** Saves one only if the files or the branch differ from the latest checkpoint. */
export async function saveCheckpointIfChanged(...args: Parameters<typeof saveCheckpoint>): Promise<void> {
  const [log, { sessionId }, { rawTree, head }] = args
  const last = log.eventsOfType(sessionId, 'checkpoint.created').at(-1)?.checkpoint
  if (last?.rawTree !== rawTree || last.head !== head) await saveCheckpoint(...args)
}

export function findCheckpoint(log: SessionLog, sessionId: string, checkpointId: string): Checkpoint {
  const found = log
    .eventsOfType(sessionId, 'checkpoint.created')
    .find(({ checkpoint }) => checkpoint.id === checkpointId)
  if (found) return found.checkpoint
  throw new CoppiceError(
    'checkpoint-not-found',
    `This session has no checkpoint "${checkpointId}". \`coppice checkpoints ${sessionId}\` lists them.`,
  )
}

export function listCheckpoints(log: SessionLog, idOrPrefix: string): CheckpointEntry[] {
  const events = log.eventsOfType(log.get(idOrPrefix).id, 'checkpoint.created', 'checkpoint.restored')
  const current = new Set(currentEvents(events))
  return events.flatMap((event) => {
    if (event.type !== 'checkpoint.created') return []
    const { id, label, kind } = event.checkpoint
    return { id, label, kind, createdAt: new Date(event.at).toISOString(), current: current.has(event) }
  })
}
