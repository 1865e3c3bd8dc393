import { LRUCache } from 'lru-cache'
import type { Checkpoint, Files } from '#shared/checkpoint.ts'
import { CoppiceError } from '#shared/problem.ts'
import { partsOf } from '#shared/session.ts'
import { readBlob } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { newId } from '../../base/store/ids.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { pinCommits } from './pins.ts'
import type { Uncovered } from './scan.ts'
import type { Snapshot } from './snapshot.ts'
import type { Trees, Workspace } from './workspace.ts'

export interface Records {
  log: SessionLog
  settings: Settings
}

/** As last recorded. Any session that has had a worktree has them. */
export function filesOf(log: SessionLog, { sessionId }: Trees): Files {
  return log.get(sessionId).workspace.files as Files
}

export async function allUncovered(snapshot: Snapshot): Promise<Uncovered[]> {
  const ignored = await snapshot.ignored()
  return [...snapshot.uncovered, ...ignored.map((path) => ({ path, reason: 'ignored' as const }))]
}

/** Writes all that a checkpoint needs, but does not log it. */
export async function buildCheckpoint(
  log: SessionLog,
  workspace: Workspace,
  snapshot: Snapshot,
  about: Pick<Checkpoint, 'kind' | 'label' | 'files' | 'change'>,
): Promise<Checkpoint> {
  const { sessionId, worktree, store } = workspace
  const [uncovered] = await Promise.all([
    allUncovered(snapshot),
    about.files.head !== filesOf(log, workspace).head &&
      pinCommits(worktree.git, sessionId, [about.files.head]),
  ])
  const uncoveredBlob = store.objects.write('blob', Buffer.from(JSON.stringify(uncovered)))
  const session = log.get(sessionId)
  const parts =
    session.parts &&
    Object.fromEntries(partsOf(log, session).map(({ id, workspace: part }) => [id, part.latestCheckpointId]))
  return {
    id: newId(),
    ...about,
    turn: session.workspace.turn,
    chat: log.get(session.partOf ?? sessionId).chat.id,
    parts,
    uncoveredBlob,
  }
}

/** Marks a moment. `snapshot` must have been recorded. */
export async function saveCheckpoint(
  log: SessionLog,
  workspace: Workspace,
  snapshot: Snapshot,
  about: Pick<Checkpoint, 'kind' | 'label'>,
): Promise<Checkpoint> {
  const checkpoint = await buildCheckpoint(log, workspace, snapshot, {
    ...about,
    files: filesOf(log, workspace),
  })
  log.append(workspace.sessionId, { type: 'checkpoint.created', checkpoint })
  return checkpoint
}

/** Those of the sessions that were last asked about, as far as their events went then. */
const read = new LRUCache<string, { seq: number; checkpoints: Checkpoint[] }>({ max: 8 })

export function allCheckpoints(log: SessionLog, sessionId: string): Checkpoint[] {
  const { seq, createdAt, workspace } = log.get(sessionId)
  const key = `${sessionId} ${createdAt} ${workspace.checkpointsFrom}`
  const known = read.get(key)
  const added = log.eventsOfTypeAfter(sessionId, known?.seq ?? 0, 'checkpoint.created')
  const checkpoints = [...(known?.checkpoints ?? []), ...added.map(({ checkpoint }) => checkpoint)]
  read.set(key, { seq, checkpoints })
  return [...checkpoints]
}

export async function uncoveredBy({ store }: Trees, checkpoint?: Checkpoint): Promise<Uncovered[]> {
  return checkpoint ? JSON.parse((await readBlob(store.git, checkpoint.uncoveredBlob)).toString()) : []
}

export function findCheckpoint(log: SessionLog, sessionId: string, idOrPrefix: string): Checkpoint {
  const [found, another] = allCheckpoints(log, sessionId).filter(
    ({ id }) => idOrPrefix && id.startsWith(idOrPrefix),
  )
  if (found && !another) return found
  const fault = found ? 'More than one checkpoint starts with' : 'This session has no checkpoint'
  throw new CoppiceError(
    'checkpoint-not-found',
    `${fault} "${idOrPrefix}". \`coppice checkpoints ${sessionId}\` lists them.`,
  )
}
