import type { Problem } from './problem.ts'
import type { LineRange } from './review.ts'

export const mergeMethods = ['merge', 'squash', 'rebase'] as const

export type MergeMethod = (typeof mergeMethods)[number]

/** Stored in users' databases. */
export interface Merged {
  into: string
  commit: string
  /** The session's tree that went in, and the base that it had then. */
  tree: string
  baseTree: string
}

/** The session that another was based on has been merged, as `commit`. Stored in users' databases. */
export interface Unstacked {
  branch: string
  commit: string
}

/** The same lines as two sides would have them. */
export interface Clash {
  ours: string
  theirs: string
}

/** One that two sides have both changed. */
export interface SharedFile {
  path: string
  conflicts: boolean
}

export interface Overlap extends SharedFile {
  clashes: Clash[]
  /** What each side changed, in its own version of the file. */
  lines: [LineRange[], LineRange[]]
}

export interface Collision {
  /** With one session, the other side is its base branch. */
  sessions: [string] | [string, string]
  files: SharedFile[]
  /** The remote's base branch, such as `origin/main`, if only that one conflicts and the local one is behind it. */
  upstream?: string
}

/** How many a session meets, and the ids of the first few. Its own id stands for its base branch. */
export type CollisionSummary = { id: string; upstream?: string } & Record<
  'conflicts' | 'touches',
  { count: number; first: string[] }
>

export interface TrialStep {
  id: string
  verdict: 'waiting' | 'checking' | 'passed' | 'conflict' | 'failed'
  /** Why it is left out, in a sentence that names the sessions concerned. */
  reason?: string
  output?: string
  /** The session's tree that was tried. */
  tree?: string
}

/** Several sessions, merged in order in a scratch worktree. */
export interface Trial {
  into: string
  steps: TrialStep[]
  /** The commands that ran on each step. */
  checks: string[]
  /** The scratch session, while there is one. */
  scratchId?: string
  /** Set once it is over. Landing names it, and is refused if it has gone out of date. */
  tested?: { tip: string; tree: string }
}

/** A pre-push hook's failure has the code of any refused push. */
export const isHookFailure = ({ code, message }: Problem) =>
  code === 'hook-failed' || (code === 'push-rejected' && message.includes('pre-push hook stopped the push'))
