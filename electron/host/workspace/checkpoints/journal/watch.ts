import type { BytePath } from '../../../base/git/byte-path.ts'

export const MOST_PATHS = 200
export const BARRIER_MS = 1000

export interface Watched {
  root: string
  /** A folder of the host's own, for the cookie. */
  state: string
  /** The ignore files outside the worktree. */
  ruleFiles: string[]
}

/** One unbroken stretch of watching, which leaves out the ignored folders. */
export interface Watch {
  /** The paths that have changed since the last call, up to this moment. Undefined if it may have missed one. */
  take(): Promise<BytePath[] | undefined>
  stop(): void
}
