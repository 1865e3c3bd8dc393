import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { CheckpointEntry, RestoreStep } from '../checkpoint.ts'
import { ofSession } from './common.ts'

const ofCheckpoint = ofSession.extend({ checkpointId: z.string() })
const steps = type<RestoreStep[]>()

export const checkpoints = {
  list: oc.input(ofSession).output(type<CheckpointEntry[]>()),
  preview: oc.input(ofCheckpoint).output(steps),
  /** Stops the agent, then puts back the files, the branch, the review and the conversation. */
  restore: oc.input(ofCheckpoint).output(steps),
  redo: oc.input(ofSession).output(steps),
}
