import type { Attribution } from './author.ts'
import { listed } from './words.ts'

/** What is compared. Checkpoints are named by id; with no `from`, it is what the `to` checkpoint changed. */
export type Scope = 'session' | 'unreviewed' | 'turn' | { from?: string; to: string }

export interface FileChange {
  path: string
  oldPath?: string
  status: 'added' | 'modified' | 'deleted' | 'renamed'
  added: number
  removed: number
  /** Those that can be decided in this scope. */
  pendingHunks: number
  /** A lockfile or generated code. */
  generated?: boolean
  /** Every change in it is in a group. */
  onlyRepeats?: boolean
  /** Why it is worth a look. */
  flags?: Flag[]
  /** Names the content that this entry describes. A decision on other content is refused. */
  revision: string
}

export const flagWords = {
  secret: 'Likely secret',
  'test-removed': 'Removes a test',
  'test-skipped': 'Skips a test',
  'test-weakened': 'Weakens a test',
  silenced: 'Silences a check',
  'install-script': 'Install script',
  dependency: 'New dependency',
  ci: 'Changes CI',
  hook: 'Changes a hook',
  'agent-config': 'Configures agents',
  executable: 'New executable',
  binary: 'New binary',
}

export interface Flag {
  kind: keyof typeof flagWords
  /** The first line of the hunk that raises it. Absent when the whole file does. */
  line?: number
}

/** Pending hunks that all make the same change, and nothing else. */
export interface HunkGroup {
  id: string
  /** Absent in the group of changes to whitespace that has no meaning. */
  substitution?: { from: string; to: string }
  /** `number` is the hunk's place among its file's pending ones. */
  hunks: { path: string; number: number }[]
}

export type GroupMember = HunkGroup['hunks'][number] & {
  before: LineRange
  after: LineRange
  removed: string[]
  added: string[]
}

/** Lines that were removed in one place, and added unchanged in another. */
export interface Move {
  from: { path: string; start: number }
  to: { path: string; start: number }
  count: number
}

export interface ChangeTotals {
  files: number
  added: number
  removed: number
  acceptedHunks: number
  pendingHunks: number
  workingTree: string
  /** Files that still have an update's conflict markers. */
  conflicted?: string[]
  revision: string
}

export interface UncoveredPath {
  path: string
  reason: 'ignored' | 'oversized' | 'unreadable' | 'repository' | 'submodule'
}

/** A file inside a submodule. It belongs to another repository, so no delivery has it. */
export interface SubmoduleChange extends Pick<FileChange, 'path' | 'status' | 'added' | 'removed'> {
  /** Its start. */
  patch: string
}

export interface Changes {
  files: FileChange[]
  groups: HunkGroup[]
  moves: Move[]
  inSubmodules: SubmoduleChange[]
  /** Of the whole session, whatever the scope. */
  totals: ChangeTotals
  /** Why nothing can be decided just now, such as an unfinished rebase. */
  interruption?: string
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

export type ShownHunk = Hunk & {
  by: Attribution[]
  /** `part` is a piece of a pending hunk that the scope does not show whole; `past` is between checkpoints. */
  state: 'pending' | 'accepted' | 'part' | 'past'
  /** A pending hunk's place among those that the scope offers in its file, from 1. */
  number?: number
}

export interface TextContent {
  kind: 'text'
  before: string
  after: string
  changed: LinesHunk[]
  /** Some of its characters could not be read, and show as U+FFFD. */
  notUtf8?: boolean
  /** Names `after` for a save. Absent when the text cannot be edited here. */
  version?: string
}

/** Each side is a data URL, or absent where there is no file. */
export interface ImageContent {
  kind: 'image'
  before?: string
  after?: string
}

export interface FileDiff {
  path: string
  revision: string
  hunks: ShownHunk[]
  /** Pending hunks overlap accepted ones, so the left side is what was accepted and not the base. */
  againstAccepted: boolean
  content: TextContent | ImageContent | { kind: 'opaque'; reason: string }
}

export type Verdict = 'accept' | 'reject'

/** An accept moves the accepted tree; a reject moves the raw working tree. Undo moves it back. */
export interface Decision {
  id: string
  verdict: Verdict
  treeBefore: string
  treeAfter: string
}

export interface Undone {
  verdict: Verdict
  paths: string[]
}

export interface ReviewComment {
  id: string
  path: string
  lines: LineRange
  /** The lines as they read when the comment was made, since their numbers may move. */
  quote: string
  /** The quoted lines had been removed from just above `lines.start`. */
  removed?: true
  /** The lines next to them, which tell them from others that read the same. */
  around?: { above: string[]; below: string[] }
  text: string
  /** A finding of a review by a model, which the user has not edited. */
  byModel?: true
}

export function nameGroup({ substitution }: HunkGroup): string {
  if (!substitution) return 'Whitespace only'
  const [from, to] = [substitution.from, substitution.to].map((text) => text.trim().replace(/\s+/g, ' '))
  return !from ? `Adds ${to}` : !to ? `Removes ${from}` : `${from} → ${to}`
}

/** The changes in a session's further repositories. */
export interface PartTotals {
  files: number
  added: number
  removed: number
  unmerged: boolean
}

export const worthALookWords = (kinds: Flag['kind'][]) =>
  `Worth a look: ${listed(kinds.map((kind) => flagWords[kind]))}`
