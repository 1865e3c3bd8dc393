import type { Author } from './author.ts'
import type { UncoveredPath } from './review.ts'

/** A worktree and its review at one moment. The trees are in the checkpoint store. */
export interface Files {
  rawTree: string
  canonicalTree: string
  acceptedTree: string
  head: string
  baseCommit: string
  baseTree: string
}

/** What a checkpoint changed: who did it, and the trees as they were before. */
export interface CheckpointChange {
  by: Exclude<Author, 'either'> | 'reject' | 'undo'
  /** Paths that the user may have changed while the step ran. One character per byte. */
  doubtful?: string[]
  rawTree: string
  canonicalTree: string
  /** Paths that were there already, and only came to be covered. */
  revealed?: string[]
  /** Made in the middle of a rebase or the like. */
  midOperation?: boolean
  /** If this ended such an operation, the canonical tree from before it. */
  operationStart?: string
  /** That tree, or else `canonicalTree`, carried onto the base as it now is. Only when that means something. */
  rebasedTree?: string
  /** For a hand edit that also moved or laid out the agent's pending lines, the tree with only what the user wrote. */
  ownTree?: string
  /** Lists the pending changes that hand edits have taken out so far, as a stash does. */
  shelvedBlob?: string
}

export interface Checkpoint {
  id: string
  label: string
  /** A `step` holds a change. A `safety` one marks the moment before a restore or an archive. */
  kind: 'message' | 'step' | 'safety'
  turn: number
  files: Files
  change?: CheckpointChange
  /** The chat whose turn it was, unless that was the first. */
  chat?: string
  /** For each further repository, by its session, the checkpoint that goes with this one. */
  parts?: Record<string, string | undefined>
  /** A blob in the checkpoint store that lists the paths this checkpoint does not cover. */
  uncoveredBlob: string
}

export interface CheckpointEntry extends Pick<Checkpoint, 'id' | 'label' | 'kind' | 'turn'> {
  createdAt: string
  /** False for a checkpoint in a part of the conversation that a restore has set aside. */
  current: boolean
  by?: CheckpointChange['by']
  changedFiles: number
}

export const restoreParts = ['both', 'files', 'conversation'] as const

export type RestorePart = (typeof restoreParts)[number]

export interface RestoreStep {
  path: string
  /** `keep` marks a file that differs but is left alone, because no checkpoint could bring it back. */
  action: 'create' | 'rewrite' | 'delete' | 'keep'
  /** Whose changes this takes back. */
  by: Author[]
}

export interface RestorePlan {
  steps: RestoreStep[]
  uncovered: UncoveredPath[]
  /** Subjects of the commits that leave the branch. */
  commits: string[]
}
