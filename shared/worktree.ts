/** Uncommitted work for a new worktree to start with. */
export interface Seed {
  /** A raw tree in the checkpoint store, laid over the checked-out files. */
  tree: string
  /** As git holds them, one character per byte. */
  deleted: string[]
  /** Files with another session's unreviewed work. The rest is the user's own. */
  pending?: string[]
  /** Untracked files that were left behind, because they look like secrets. */
  secrets?: string[]
}

/** Something that the user's checkout has and a session's worktree does not. */
export interface MissingItem {
  kind: 'ignored' | 'dependencies' | 'uncovered' | 'submodule' | 'lfs' | 'setup' | 'settings'
  /** A path, or a few words. */
  subject: string
  reason: string
  detail?: string
  /** Whether it can be copied from the checkout as it is. */
  copyable?: boolean
}

export interface Readiness {
  /** What was done, such as "copied .env". */
  done: string[]
  missing: MissingItem[]
  /** What was missing and has been made since. */
  supplied?: MissingItem[]
}

export interface Progress {
  label: string
  detail?: string
  /** It cannot be skipped. */
  required?: boolean
}

export interface WorktreeSettings {
  branchPattern: string
  includeFiles: string[]
  setupCommand: string
  teardownCommand: string
  variables: string[]
}

export interface ArchivePlan {
  /** Why the teardown command failed. */
  teardownFault?: string
  /** Ignored files and folders that are too large to keep. Dependencies can be installed again. */
  dropped: { path: string; dependencies: boolean }[]
}

export interface DeletePlan {
  /** It has work that its base branch lacks. */
  unmerged: boolean
  /** Paths that no commit holds, and that no install or build makes again. */
  irreplaceable: string[]
}

export interface DiskUse {
  sessions: { id: string; bytes: number }[]
  /** Checkpoints and the spare worktree, which a repository's sessions share. */
  repositories: { id: string; bytes: number }[]
}

export const worktreeOpeners = ['editor', 'terminal', 'files'] as const

export type WorktreeOpener = (typeof worktreeOpeners)[number]

/** A session's files are shown in the user's checkout. The trees hold only the paths that this has touched. */
export interface TryOut {
  /** Lists those paths. */
  pathsBlob: string
  /** The bytes that the user had there, and that go back. */
  originalTree: string
  /** The bytes that were left there. */
  writtenTree: string
  /** The session's files that those show. */
  shownTree: string
  /** Set during a write. What the files are to become, as git would commit them. */
  nextTree?: string
}

/** The session whose result it started from, and that result. */
export interface BuiltOn {
  id: string
  tree: string
}
