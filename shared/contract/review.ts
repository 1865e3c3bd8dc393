import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Changes, FileDiff } from '../review.ts'
import { ofSession } from './common.ts'

const decisionRequest = ofSession.extend({
  verdict: z.enum(['accept', 'reject']),
  /** Every file when left out. */
  path: z.string().optional(),
  /** The file's Nth pending hunk, from 1. All of them when left out. */
  hunk: z.int().min(1).optional(),
  /** The revision of the file, or of the totals, that the user was looking at. */
  revision: z.string().optional(),
})

export type DecisionRequest = z.infer<typeof decisionRequest>

export interface DecisionResult {
  changes: Changes
  /** Absent when nothing was pending. */
  decisionId?: string
}

export const review = {
  changes: oc.input(ofSession).output(type<Changes>()),
  diff: oc.input(ofSession.extend({ path: z.string() })).output(type<FileDiff>()),
  decide: oc.input(decisionRequest).output(type<DecisionResult>()),
  undo: oc.input(ofSession.extend({ decisionId: z.string() })).output(type<Changes>()),
}
