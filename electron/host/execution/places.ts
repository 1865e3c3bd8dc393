import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Workspace } from '../checkpoints/workspace.ts'
import { checkResult, type Git } from '../git/run.ts'
import type { Settings } from '../settings/settings.ts'
import { commandEnvironment } from './environment.ts'
import { linkPrivateGit, wrapGit } from './git-redirect.ts'
import { PrivateGit } from './private-git.ts'
import { hooksOf, objectFoldersOf } from './private-git-setup.ts'
import { type Destination, startSandbox } from './sandbox.ts'
import { type Supervisor, startPlainSupervisor } from './supervisor.ts'

export type PlaceName = 'sandbox' | 'outside'

/** Somewhere that a session's commands run. */
export interface Place {
  supervisor: Supervisor
  /** Git as commands here see it. */
  git: Git
  beforeCommand(): Promise<void>
  afterCommand(): Promise<void>
}

export interface PlaceContext {
  workspace: Workspace
  settings: Settings
  dataFolder: string
  mayReach(destination: Destination): Promise<boolean>
}

const GIT_TIMEOUT_MS = 120_000

function supervisedGit(supervisor: Supervisor, cwd: string, gitDir: string): Git {
  return async (args, { input, env, okCodes, signal = AbortSignal.timeout(GIT_TIMEOUT_MS) } = {}) => {
    const launch = { cwd, env: { GIT_DIR: gitDir, GIT_WORK_TREE: cwd, ...env }, input }
    return checkResult(args, await supervisor.collect({ argv: ['git', ...args], ...launch }, signal), okCodes)
  }
}

async function openSandbox({ workspace, settings, dataFolder, mayReach }: PlaceContext): Promise<Place> {
  const { worktree, folders } = workspace
  const privateGit = new PrivateGit(workspace)
  await workspace.exclusive(() => privateGit.prepare())
  await mkdir(folders.output, { recursive: true })
  const linked = process.platform === 'linux'
  const wrapperFolder = join(folders.state, 'bin')
  const env = { ...commandEnvironment(settings, 'sandbox'), PORT: `${workspace.port}` }
  const supervisor = await startSandbox({
    dataFolder,
    scratch: folders.scratch,
    hidden: [worktree.repository.path, worktree.repository.commonDir],
    readable: [
      ...(await objectFoldersOf(worktree)),
      join(worktree.repository.commonDir, 'lfs/objects'),
      (await hooksOf(worktree)).readable,
      folders.output,
      wrapperFolder,
    ],
    writable: [worktree.path, folders.privateGit],
    frozen: [join(worktree.path, '.git')],
    env: linked ? env : await wrapGit(wrapperFolder, worktree.path, folders.privateGit, env),
    mayReach,
  })
  if (linked) {
    await linkPrivateGit(supervisor, workspace).catch(async (error) => {
      await supervisor.stop()
      throw error
    })
  }
  const git = supervisedGit(supervisor, worktree.path, folders.privateGit)
  return {
    supervisor,
    git,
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
