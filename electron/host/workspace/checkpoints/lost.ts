// Finding that a checkpoint store no longer has what a session's events name.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import type { DataLayout, SessionFolders } from '../../base/store/layout.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { allCheckpoints } from './checkpoints.ts'
import type { CheckpointStore } from './store.ts'
import { unattendedMarkerOf } from './workspace.ts'

export const CHECKPOINTS_MISSING = 'checkpoints-missing'

export const isStore = (path: string) =>
  ['HEAD', 'config', 'objects', 'refs'].every((name) => existsSync(join(path, name)))

export function checkpointsMissing(
  layout: DataLayout,
  { id, workspace: { repositoryId, gitDir } }: Session,
): Problem {
  const left = gitDir
    ? 'Its files stay as they are, but earlier states can no longer be restored'
    : 'Work that is not committed to its branch may be gone'
  return {
    code: CHECKPOINTS_MISSING,
    message: `This session's checkpoints are missing from ${layout.checkpointStore(repositoryId)}, or damaged. Recover it, here or with \`coppice recover ${id}\`. ${left}, unless you first put that folder back.`,
  }
}

/** It starts no git. What has been found lost stays so, since a new session makes an empty store in the old one's place. */
export function findMissingStore(layout: DataLayout, session: Session): Problem | undefined {
  const isLost =
    session.workspace.displacement?.code === CHECKPOINTS_MISSING ||
    !isStore(layout.checkpointStore(session.workspace.repositoryId))
  return session.workspace.files && isLost ? checkpointsMissing(layout, session) : undefined
}

/** Reads everything that the session's checkpoints hold beyond its base. */
export async function hasEveryCheckpoint(
  log: SessionLog,
  store: CheckpointStore,
  id: string,
): Promise<boolean> {
  const { files, origin, shelvedBlob } = log.get(id).workspace
  if (!files) return true
  const checkpoints = allCheckpoints(log, id)
  const roots = [
    ...[files, ...checkpoints.map((one) => one.files)].flatMap((one) => [
      one.rawTree,
      one.canonicalTree,
      one.acceptedTree,
    ]),
    ...checkpoints.map(({ uncoveredBlob }) => uncoveredBlob),
    ...log.eventsOfType(id, 'local-files.saved').map(({ tree }) => tree),
    ...[origin?.rawTree, shelvedBlob].filter((oid) => oid !== undefined),
  ]
  return holdsAll(store, roots, files.baseTree)
}

/** Whether these objects, and all under them that `baseTree` lacks, can be read. */
export async function holdsAll(store: CheckpointStore, roots: string[], baseTree: string): Promise<boolean> {
  const input = [...new Set(roots), `^${baseTree}`, ''].join('\n')
  const flags = ['--verify-objects', '--quiet', '--stdin']
  return (await store.git(['rev-list', ...flags], { input, okCodes: [128] })).exitCode === 0
}

/** Whatever differs from the last record will have an unknown author, where it would be taken for the user's. */
export function doubtUnrecorded(folders: SessionFolders): void {
  if (existsSync(folders.state)) writeFileSync(unattendedMarkerOf(folders), '')
}
