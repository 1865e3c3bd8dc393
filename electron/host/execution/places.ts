import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Workspace } from '../checkpoints/workspace.ts'
import { cacheEnvironment, prepareCaches } from './caches.ts'
import { openContainer } from './container/open-container.ts'
import { commandEnvironment } from './environment.ts'
import { linkPrivateGit, wrapGit } from './git-redirect.ts'
import { hiddenFiles, sharedFolderOf } from './hidden-files.ts'
import { type Place, type PlaceContext, type PlaceName, supervisedGit } from './place.ts'
import { PrivateGit } from './private-git.ts'
import { hooksOf, objectFoldersOf } from './private-git-setup.ts'
import { startSandbox } from './sandbox.ts'
import type { SandboxAccess } from './sandbox-access.ts'
import { matching, type SandboxScope } from './sandbox-paths.ts'
import { startPlainSupervisor } from './supervisor.ts'

export async function scopeOf(
  workspace: Workspace,
  dataFolder: string,
  access: SandboxAccess,
): Promise<SandboxScope> {
  const { worktree, folders } = workspace
  return {
    dataFolder,
    access,
    checkout: worktree.repository.path,
    gitFolder: worktree.repository.commonDir,
    readable: [
      ...(await objectFoldersOf(worktree)),
      join(worktree.repository.commonDir, 'lfs/objects'),
      (await hooksOf(worktree)).readable,
      folders.output,
      sharedFolderOf(workspace),
    ],
    writable: [worktree.path, folders.privateGit, folders.scratch, folders.caches],
    frozen: [join(worktree.path, '.git')],
  }
}

async function openSandbox({
  workspace,
  settings,
  dataFolder,
  access,
  mayReach,
}: PlaceContext): Promise<Place> {
  const { worktree, folders } = workspace
  const privateGit = new PrivateGit(workspace)
  await workspace.exclusive(() => privateGit.prepare())
  await mkdir(folders.output, { recursive: true })
  // Packages that could not be linked are downloaded.
  await prepareCaches(folders.caches, worktree.repository.path).catch(() => {})
  const hidden = hiddenFiles(workspace, matching(access.denyRead))
  await hidden.write()
  const linked = process.platform === 'linux'
  const dockerHost = process.env.DOCKER_HOST
  const env = {
    ...commandEnvironment(settings, 'sandbox'),
    ...cacheEnvironment(folders.caches),
    ...(access.sockets.length > 0 && dockerHost?.startsWith('unix://') && { DOCKER_HOST: dockerHost }),
    PORT: `${workspace.port}`,
  }
  const supervisor = await startSandbox({
    ...(await scopeOf(workspace, dataFolder, access)),
    scratch: folders.scratch,
    env: linked ? env : await wrapGit(sharedFolderOf(workspace), worktree.path, folders.privateGit, env),
    mayReach,
  })
  const git = supervisedGit(supervisor, worktree.path, folders.privateGit)
  try {
    if (linked) await linkPrivateGit(supervisor, workspace)
    await hidden.apply(git)
  } catch (error) {
    await supervisor.stop()
    throw error
  }
  return {
    supervisor,
    git,
    isolated: true,
    opened: { access, ports: new Set() },
    beforeCommand: () => workspace.exclusive(() => privateGit.refresh(git)),
    afterCommand: () => workspace.exclusive(() => privateGit.publish(git)),
  }
}

async function openOutside({ workspace, settings }: PlaceContext): Promise<Place> {
  const supervisor = await startPlainSupervisor({
    ...commandEnvironment(settings, 'outside'),
    PORT: `${workspace.port}`,
  })
  const nothing = async () => {}
  const git = supervisedGit(supervisor, workspace.worktree.path, workspace.worktree.gitDir)
  return { supervisor, git, isolated: false, beforeCommand: nothing, afterCommand: nothing }
}

export const placeOpeners: Record<PlaceName, (context: PlaceContext) => Promise<Place>> = {
  sandbox: openSandbox,
  container: openContainer,
  outside: openOutside,
}
