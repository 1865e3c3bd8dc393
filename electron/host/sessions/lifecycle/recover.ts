import { existsSync } from 'node:fs'
import { readdir, realpath } from 'node:fs/promises'
import type { Files } from '#shared/checkpoint.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { resolveCommit } from '../../base/git/refs.ts'
import { diffTrees } from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { repointPrivateGit } from '../../runtime/execution/private-git-setup.ts'
import { allCheckpoints } from '../../workspace/checkpoints/checkpoints.ts'
import { pinCommits } from '../../workspace/checkpoints/pins.ts'
import { transactOnTrees } from '../../workspace/checkpoints/transaction.ts'
import type { Trees } from '../../workspace/checkpoints/workspace.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { findOwner, locateRepository } from '../../workspace/worktrees/checkouts.ts'
import { folderOfEntry, relink, requireMovedWorktree } from '../../workspace/worktrees/displacement.ts'
import { removeWorktree } from '../../workspace/worktrees/remove.ts'
import { checkoutGit, requireFolder } from '../../workspace/worktrees/repositories.ts'
import type { Scheduler } from '../turns/scheduler.ts'
import { restartLostCheckpoints } from './lost-checkpoints.ts'

interface Context {
  log: SessionLog
  settings: Settings
  layout: DataLayout
  repositories: RepositoryTable
  workspaces: Workspaces
  scheduler: Scheduler
}

const holdsFiles = async (folder: string) =>
  (await readdir(folder).catch(() => [])).some((name) => name !== '.git')

export async function recoverWorktree(
  context: Context,
  idOrPrefix: string,
  typedPath?: string,
): Promise<Session> {
  const { log, workspaces, scheduler } = context
  const { id } = log.get(idOrPrefix)
  const displacement = workspaces.check(log.get(id))
  if (displacement?.code === 'repository-missing')
    throw new CoppiceError(displacement.code, displacement.message)
  await scheduler.whileStopped(id, async () => {
    await restartLostCheckpoints(context, id)
    const session = log.get(id)
    const { gitDir, worktree, checkout } = session.workspace
    if (!gitDir || checkout) return
    const repository = context.repositories.get(session.workspace.repositoryId)
    const candidates = [worktree, (await folderOfEntry(gitDir)) ?? worktree]
    const inUse = await Promise.all(candidates.map(holdsFiles))
    const path = typedPath ? await requireMovedWorktree(typedPath, gitDir) : candidates[inUse.indexOf(true)]
    const trees = await workspaces.trees(id)
    await transactOnTrees(context, trees, async () => {
      workspaces.forget(id)
      if (path)
        return log.append(id, {
          type: 'worktree.placed',
          worktree: path,
          gitDir: await relink(repository, session, path),
        })
      await removeWorktree(repository, worktree)
      log.append(id, {
        type: 'worktree.placed',
        worktree,
        files: await beforeRemoval(context, trees, session),
      })
      scheduler.wake(id)
    })
  })
  return log.get(id)
}

/** A folder that was being deleted while Coppice watched was recorded as the user deleting files. */
async function beforeRemoval(
  { log }: Context,
  { store }: Trees,
  session: Session,
): Promise<Files | undefined> {
  let { files } = session.workspace
  const checkpoints = allCheckpoints(log, session.id)
  for (
    let last = checkpoints.pop();
    last?.change?.by === 'user' && last.files.rawTree === files?.rawTree;
    last = checkpoints.pop()
  ) {
    const earlier = checkpoints.at(-1)?.files
    const changes = await diffTrees(store.git, last.change.rawTree, last.files.rawTree)
    if (
      earlier?.rawTree !== last.change.rawTree ||
      earlier.head !== last.files.head ||
      changes.some(({ after }) => after)
    )
      break
    files = earlier
  }
  return files
}

export async function relocateRepository(
  context: Context,
  repositoryId: string,
  typedPath: string,
): Promise<KnownRepository> {
  const { log, repositories, workspaces, layout, settings } = context
  const old = repositories.get(repositoryId)
  if (existsSync(old.commonDir) && existsSync(old.path))
    throw new CoppiceError(
      'repository-in-place',
      `${old.path} is still there. Add the other folder as a repository of its own.`,
    )
  const found = old.plain
    ? {
        path: await realpath(await requireFolder(typedPath)),
        gitDir: old.commonDir,
        commonDir: old.commonDir,
      }
    : await locateRepository(typedPath)
  const { path, commonDir } = found
  if (await findOwner(context, found))
    throw new CoppiceError(
      'wrong-repository',
      `${path} is a session's worktree. Choose a checkout of your own.`,
    )
  const git = checkoutGit({ ...old, path, commonDir })
  const sessions = log.list().filter((session) => session.workspace.repositoryId === repositoryId)
  const hasBase = await Promise.all(
    sessions.map(({ workspace: { files, baseCommit } }) =>
      resolveCommit(git, files?.baseCommit ?? baseCommit),
    ),
  )
  const stranded = sessions[hasBase.indexOf(undefined)]
  if (stranded) {
    throw new CoppiceError(
      'wrong-repository',
      `${path} lacks the commit that "${stranded.title}" started from. Choose the same repository, fetch that commit into this one, or delete that session.`,
    )
  }
  await Promise.all(sessions.map(({ id }) => context.scheduler.stop(id)))
  const twin = repositories.list().find((known) => known.path === path && known.id !== repositoryId)
  // Another checkout of the same repository was there all along, and has grants and memory of its own.
  const isStray = twin && commonDir !== old.commonDir
  if (isStray && !log.list().some((session) => session.workspace.repositoryId === twin.id))
    repositories.remove(twin.id)
  settings.moveEntry(old.path, path)
  const moved = repositories.move(repositoryId, path, commonDir)
  for (const [
    index,
    {
      id,
      workspace: { worktree, checkout, gitDir },
    },
  ] of sessions.entries()) {
    workspaces.forget(id)
    await pinCommits(git, id, [hasBase[index] ?? ''])
    await context.scheduler.whileStopped(id, () => repointPrivateGit(moved, layout.session(id).privateGit))
    if (checkout)
      log.append(id, { type: 'worktree.placed', worktree, gitDir: gitDir && found.gitDir, checkout: path })
    else if (existsSync(worktree)) await recoverWorktree(context, id)
    workspaces.check(log.get(id))
  }
  return moved
}
