import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Workspace } from '../checkpoints/workspace.ts'
import { checkResult, type Git } from '../git/run.ts'
import type { Destination } from '../policy/network.ts'
import type { Settings } from '../settings/settings.ts'
import { cacheEnvironment, prepareCaches } from './caches.ts'
import { commandEnvironment } from './environment.ts'
import { linkPrivateGit, wrapGit } from './git-redirect.ts'
import { hiddenFiles, sharedFolderOf } from './hidden-files.ts'
import { PrivateGit } from './private-git.ts'
import { hooksOf, objectFoldersOf } from './private-git-setup.ts'
import { startSandbox } from './sandbox.ts'
import type { SandboxAccess } from './sandbox-access.ts'
import { matching, type SandboxScope } from './sandbox-paths.ts'
import { type Supervisor, startPlainSupervisor } from './supervisor.ts'

export type PlaceName = 'sandbox' | 'outside'

/** Somewhere that a session's commands run. */
export interface Place {
  supervisor: Supervisor
  /** Git as commands here see it. */
  git: Git
  /** For a sandbox: what it was started with, and the machine's ports that it has been given since. */
  opened?: { access: SandboxAccess; ports: Set<number> }
  beforeCommand(): Promise<void>
  afterCommand(): Promise<void>
}

export interface PlaceContext {
  workspace: Workspace
  settings: Settings
  dataFolder: string
  access: SandboxAccess
  mayReach(destination: Destination): Promise<boolean>
}

const GIT_TIMEOUT_MS = 120_000

function supervisedGit(supervisor: Supervisor, cwd: string, gitDir: string): Git {
  return async (args, { input, env, okCodes, signal = AbortSignal.timeout(GIT_TIMEOUT_MS) } = {}) => {
    const launch = { cwd, env: { GIT_DIR: gitDir, GIT_WORK_TREE: cwd, ...env }, input }
    return checkResult(args, await supervisor.collect({ argv: ['git', ...args], ...launch }, signal), okCodes)
  }
}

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
  return { supervisor, git, beforeCommand: nothing, afterCommand: nothing }
}

export const placeOpeners: Record<PlaceName, (context: PlaceContext) => Promise<Place>> = {
  sandbox: openSandbox,
  outside: openOutside,
}
