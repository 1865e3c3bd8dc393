import { type } from '@orpc/contract'
import { z } from 'zod'
import { type CheckpointEntry, type RestorePlan, type RestoreStep, restoreParts } from '../checkpoint.ts'
import type { Message } from '../events.ts'
import { message, ofSession } from './common.ts'
import { bySession, session } from './routes.ts'

const ofCheckpoint = ofSession.extend({ checkpointId: z.string() })
const steps = type<RestoreStep[]>()

/** The user's messages that a restore takes back. */
export interface TakenBack {
  /** The first that was sent after the checkpoint. */
  sent?: Message
  queued: Message[]
}

export const checkpoints = {
  list: bySession.input(ofSession).output(type<CheckpointEntry[]>()),
  preview: bySession.input(ofCheckpoint).output(type<RestorePlan>()),
  takenBack: bySession.input(ofCheckpoint).output(type<TakenBack>()),
  /** Stops the agent first, and empties its queue. The files go back together with the branch and the review. */
  restore: bySession.input(ofCheckpoint.extend({ part: z.enum(restoreParts).default('both') })).output(steps),
  redo: bySession.input(ofSession).output(steps),
  /** Restores the checkpoint, then sends `text` from there. */
  resend: bySession
    .input(ofCheckpoint.extend({ text: message, part: z.enum(['both', 'conversation']).default('both') }))
    .output(session),
  /** A new session, with its own branch and worktree, that has the files and the conversation of that moment. */
  fork: bySession.input(ofCheckpoint).output(session),
}
