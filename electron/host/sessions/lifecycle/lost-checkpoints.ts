// The way back for a session whose checkpoints are gone: new ones, from its branch and the files on disk.

import { existsSync } from 'node:fs'
import { cp, readdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Files } from '#shared/checkpoint.ts'
import type { Problem } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { resolveCommit, treeOf } from '../../base/git/refs.ts'
import type { Git } from '../../base/git/run.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import {
  CHECKPOINTS_MISSING,
  checkpointsMissing,
  doubtUnrecorded,
  hasEveryCheckpoint,
  holdsAll,
  isStore,
} from '../../workspace/checkpoints/lost.ts'
import { type CheckpointStore, openStore, storeGit } from '../../workspace/checkpoints/store.ts'
import { rawReader } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { removeFolder } from '../../workspace/worktrees/remove.ts'
import { checkoutGit } from '../../workspace/worktrees/repositories.ts'

interface Context {
  log: SessionLog
  layout: DataLayout
  repositories: RepositoryTable
  workspaces: Workspaces
}

/** Reads the session's checkpoints, and notes on it if any are lost. */
export async function findLostCheckpoints(
  { log, layout, workspaces }: Context,
  id: string,
): Promise<Problem | undefined> {
  const known = workspaces.check(log.get(id))
  if (known) return known.code === CHECKPOINTS_MISSING ? known : undefined
  if (!log.get(id).workspace.files || (await hasEveryCheckpoint(log, (await workspaces.trees(id)).store, id)))
    return undefined
  const displacement = checkpointsMissing(layout, log.get(id))
  log.append(id, { type: 'worktree.checked', displacement })
  return displacement
}

/** For a session that is stopped. It loses nothing if the store has been put back. */
export async function restartLostCheckpoints(context: Context, id: string): Promise<void> {
  const { log, layout, workspaces } = context
  const { files, repositoryId, displacement } = log.get(id).workspace
  // A worktree is made again from its checkpoints.
  if (!files || ![CHECKPOINTS_MISSING, 'worktree-missing'].includes(displacement?.code ?? '')) return
  const repository = context.repositories.get(repositoryId)
  const path = layout.checkpointStore(repositoryId)
  const storeLock = workspaces.storeLockOf(repositoryId)
  workspaces.checkAll()
  await storeLock.write(() => remakeStore(path, repository))
  workspaces.forget(id)
  const { store, folders } = await workspaces.trees(id)
  if (await hasEveryCheckpoint(log, store, id)) {
    if (displacement?.code === CHECKPOINTS_MISSING) log.append(id, { type: 'worktree.checked' })
    return
  }
  await storeLock.write(() => removeCorruptObjects(path))
  for (const name of await readdir(folders.state))
    if (/\.index$|^writing\.json$/.test(name)) await rm(join(folders.state, name), { force: true })
  doubtUnrecorded(folders)
  const left = await whatIsLeft(store, checkoutGit(repository), log.get(id), files)
  const restarted = log.append(id, { type: 'checkpoints.restarted', ...left })
  if (!restarted.workspace.gitDir || workspaces.check(restarted)) return
  // Files that match then stay borrowed from the repository, and are not stored again.
  const raw = rawReader(await workspaces.open(id))
  await raw(['read-tree', '--reset', left.files.rawTree])
  await raw(['update-index', '-q', '--ignore-submodules', '--refresh'], { okCodes: [1] })
}

/** The last record, as far as it can be read. The branch and its base stand in for the rest. */
async function whatIsLeft(
  store: CheckpointStore,
  git: Git,
  { workspace: { origin, branch } }: Session,
  last: Files,
) {
  const { baseCommit, baseTree } = last
  const holds = (...trees: string[]) => holdsAll(store, trees, baseTree)
  const acceptedTree = (await holds(last.acceptedTree)) ? last.acceptedTree : baseTree
  const head =
    (await resolveCommit(git, `refs/heads/${branch}`)) ?? (await resolveCommit(git, last.head)) ?? baseCommit
  const tree = await treeOf(git, head)
  const files = (await holds(last.rawTree, last.canonicalTree))
    ? last
    : { rawTree: tree, canonicalTree: tree, head, baseCommit, baseTree }
  return {
    origin: origin && (await holds(origin.rawTree)) ? origin : { rawTree: baseTree, baseTree },
    files: { ...files, acceptedTree },
  }
}

/** What is left of a broken store may be all that a session needs. */
async function remakeStore(path: string, repository: KnownRepository): Promise<void> {
  const broken = `${path}.broken`
  if (existsSync(path) && !isStore(path)) {
    await removeFolder(broken)
    await rename(path, broken)
  }
  await openStore(path, repository)
  if (existsSync(join(broken, 'objects')))
    await cp(join(broken, 'objects'), join(path, 'objects'), { recursive: true, force: false })
  await removeFolder(broken)
}

/** Git never writes an object that it seems to have. */
async function removeCorruptObjects(path: string): Promise<void> {
  const anyFindings = Array.from({ length: 127 }, (_, index) => index + 1)
  const { stderr } = await storeGit(path)(['fsck', '--no-dangling'], {
    okCodes: anyFindings,
    env: { LC_ALL: 'C' },
  })
  for (const [, file = ''] of stderr.matchAll(
    /(?:object corrupt or missing|hash-path mismatch).*\b(objects\/\w\w\/\w+)$/gm,
  ))
    await rm(join(path, file), { force: true })
}
