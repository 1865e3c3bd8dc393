export interface FileChange {
  path: string
  oldPath?: string
  status: 'added' | 'modified' | 'deleted' | 'renamed'
  added: number
  removed: number
  pendingHunks: number
  /** Names the content that this entry describes. A decision on other content is refused. */
  revision: string
}

export interface ChangeTotals {
  files: number
  added: number
  removed: number
  acceptedHunks: number
  pendingHunks: number
  workingTree: string
  revision: string
}

export interface UncoveredPath {
  path: string
  reason: 'ignored' | 'oversized' | 'unreadable' | 'repository'
}

export interface Changes {
  files: FileChange[]
  totals: ChangeTotals
  /** Paths that review and checkpoints cannot see, apart from ignored ones. */
  uncovered: UncoveredPath[]
}

/** `start` counts from 1. With a `count` of 0 it is the line that follows the gap. */
export interface LineRange {
  start: number
  count: number
}

export interface LinesHunk {
  kind: 'lines'
  before: LineRange
  after: LineRange
}

/** A change that is not to lines: a new or deleted file, a binary, a rename, a mode. */
export interface FileHunk {
  kind: 'file'
  description: string
}

export type Hunk = LinesHunk | FileHunk

export interface FileDiff {
  path: string
  revision: string
  /** False once everything in the file is accepted; the diff is then against the base. */
  pending: boolean
  hunks: Hunk[]
  content:
    | { kind: 'text'; before: string; after: string; changed: LinesHunk[] }
    | { kind: 'opaque'; reason: string }
}

export type Verdict = 'accept' | 'reject'

/** An accept moves the accepted tree; a reject moves the raw working tree. Undo moves it back. */
export interface Decision {
  id: string
  verdict: Verdict
  paths: string[]
  treeBefore: string
  treeAfter: string
}
