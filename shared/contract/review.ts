import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import { MOST_NEIGHBOURS } from '../comment-place.ts'
import type { Problem } from '../problem.ts'
import type { Changes, FileDiff, Flag, GroupMember, Undone } from '../review.ts'
import { ofSession } from './common.ts'
import { bySession } from './routes.ts'

const inScope = ofSession.extend({
  scope: z
    .union([
      z.enum(['session', 'unreviewed', 'turn']),
      z.object({ from: z.string().optional(), to: z.string() }),
    ])
    .default('session'),
})

const listing = inScope.extend({
  /** The totals' revision, from a client that follows the disk. While it stands, the files are not scanned again. */
  known: z.string().optional(),
})

export type ChangesRequest = z.infer<typeof listing>

const diffRequest = listing.extend({
  path: z.string(),
  /** Compare with the base even where that splits or hides pending hunks. */
  fromBase: z.boolean().optional(),
  /** For a file with an unsaved edit: give its text even if it has no changes, or is gone. */
  evenUnchanged: z.boolean().optional(),
})

export type DiffRequest = z.infer<typeof diffRequest>

const decisionRequest = inScope.extend({
  verdict: z.enum(['accept', 'reject']),
  /** Every file when left out. */
  path: z.string().optional(),
  /** With no `path`, only these files. */
  paths: z.array(z.string()).optional(),
  /** The file's Nth pending hunk, from 1. All of them when left out. */
  hunk: z.int().min(1).optional(),
  /** With no `path`, only the hunks of this group. */
  group: z.string().optional(),
  /** The revision of the file, or of the totals, that the user was looking at. */
  revision: z.string().optional(),
  /** A reject is refused, naming them, if it meets changes of unknown author and this is unset. */
  unknown: z.enum(['reject', 'keep']).optional(),
})

export type DecisionRequest = z.infer<typeof decisionRequest>

export interface DecisionResult {
  changes: Changes
  /** Absent when nothing was pending. */
  decisionId?: string
}

export interface FollowedDisk extends Pick<Changes, 'interruption'> {
  /** Why the disk cannot be followed. */
  problem?: Problem
}

const edit = ofSession.extend({
  path: z.string(),
  text: z.string(),
  /** The version that was edited. Changes made to the file since are merged in. */
  version: z.string().regex(/^[0-9a-f]{40,64}$/),
})

export type Edit = z.infer<typeof edit>

const neighbours = z.array(z.string().max(1000)).max(MOST_NEIGHBOURS)

const comment = ofSession.extend({
  /** Replaces that comment. */
  commentId: z.string().optional(),
  path: z.string(),
  lines: z.object({ start: z.int().min(1), count: z.int().min(0) }),
  quote: z.string().max(10_000),
  removed: z.literal(true).optional(),
  around: z.object({ above: neighbours, below: neighbours }).optional(),
  text: z
    .string()
    .trim()
    .min(1, 'The comment is empty.')
    .max(10_000, 'A comment has at most 10,000 characters.'),
})

export type CommentRequest = z.infer<typeof comment>

export const review = {
  changes: bySession.input(listing).output(type<Changes>()),
  diff: bySession.input(diffRequest).output(type<FileDiff>()),
  /** The lines of a group's hunks. */
  group: bySession.input(listing.extend({ group: z.string() })).output(type<GroupMember[]>()),
  /** What is worth a look among the pending changes, as they were last recorded. The gravest comes first. */
  flags: bySession.input(ofSession).output(type<Flag['kind'][]>()),
  /** As `git apply` takes it, in base64. */
  patch: bySession.input(inScope).output(type<string>()),
  /** While this is open, the session's totals follow the disk. */
  follow: bySession.input(ofSession).output(eventIterator(type<FollowedDisk>())),
  decide: bySession.input(decisionRequest).output(type<DecisionResult>()),
  /** The latest decision that still stands, when none is named. */
  undo: bySession
    .input(ofSession.extend({ decisionId: z.string().optional() }))
    .output(type<Changes & { undone: Undone }>()),
  /** Returns the version that names the saved text, for a later save to start from. */
  save: bySession.input(edit).output(type<string>()),
  comment: bySession.input(comment).output(type<void>()),
  removeComment: bySession.input(ofSession.extend({ commentId: z.string() })).output(type<void>()),
}
