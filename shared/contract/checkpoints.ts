import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { type CheckpointEntry, type RestorePlan, type RestoreStep, restoreParts } from '../checkpoint.ts'
import type { Session } from '../session.ts'
import { message, ofSession } from './common.ts'

const ofCheckpoint = ofSession.extend({ checkpointId: z.string() })
const steps = type<RestoreStep[]>()

export const checkpoints = {
  list: oc.input(ofSession).output(type<CheckpointEntry[]>()),
  preview: oc.input(ofCheckpoint).output(type<RestorePlan>()),
  /** Stops the agent first. The files go back together with the branch and the review. */
  restore: oc.input(ofCheckpoint.extend({ part: z.enum(restoreParts).default('both') })).output(steps),
  redo: oc.input(ofSession).output(steps),
  /** Restores the checkpoint, then sends `text` from there. */
  resend: oc
    .input(ofCheckpoint.extend({ text: message, part: z.enum(['both', 'conversation']).default('both') }))
    .output(type<Session>()),
  /** A new session, with its own branch and worktree, that has the files and the conversation of that moment. */
  fork: oc.input(ofCheckpoint).output(type<Session>()),
}
