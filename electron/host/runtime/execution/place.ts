import { checkResult, type Git } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import type { Destination } from '../policy/network.ts'
import type { Sandbox } from './sandbox.ts'
import type { SandboxAccess } from './sandbox-access.ts'
import type { Supervisor } from './supervisor.ts'

export type PlaceName = 'sandbox' | 'container' | 'outside'

/** Somewhere that a session's commands run. */
export interface Place {
  supervisor: Supervisor
  /** Git as commands here see it. */
  git: Git
  isolated: boolean
  /** Where commands start, if not at the worktree's own path. */
  folder?: string
  /** For a sandbox: what it was started with, and the machine's ports that it has been given since. */
  opened?: { access: SandboxAccess; ports: Set<number>; sandbox: Sandbox }
  /** It was ended because its rules changed. */
  replaced?: boolean
  /** What is left to do once its processes have ended. */
  closing?: Promise<void>
  beforeCommand(): Promise<void>
  afterCommand(): Promise<void>
}

export interface LoginStores {
  openLoginStore(target?: string): Promise<{ folder: string; writable: boolean } | undefined>
}

export interface PlaceContext {
  workspace: Workspace
  /** Those of the session's further repositories. */
  parts?: Workspace[]
  settings: Settings
  dataFolder: string
  access: SandboxAccess
  /** Those of the machine that are granted. */
  ports: number[]
  /** That of the session's agent program, if it has one. */
  openLogin(): ReturnType<LoginStores['openLoginStore']>
  mayReach(destination: Destination): Promise<boolean>
  watch?: OpeningWatch
}

/** For a place that takes long to open. */
export interface OpeningWatch {
  signal: AbortSignal
  output(text: string): void
}

/** Where commands find one of the user's files. */
export const pathIn = ({ opened }: Place, path: string) => opened?.sandbox.pathOf(path) ?? path

const GIT_TIMEOUT_MS = 120_000

export function supervisedGit(supervisor: Supervisor, cwd: string, gitDir: string): Git {
  return async (args, { input, env, okCodes, signal = AbortSignal.timeout(GIT_TIMEOUT_MS) } = {}) => {
    const launch = { cwd, env: { GIT_DIR: gitDir, GIT_WORK_TREE: cwd, ...env }, input }
    return checkResult(args, await supervisor.collect({ argv: ['git', ...args], ...launch }, signal), okCodes)
  }
}
