import { type } from '@orpc/contract'
import { z } from 'zod'
import type { WorkflowOffer } from '../cloud.ts'
import { ofRepository, ofSession } from './common.ts'
import { byRepository, bySession } from './routes.ts'

export const cloud = {
  /** The file that the GitHub Actions target needs, for the providers that are connected now. */
  workflow: byRepository.input(ofRepository).output(type<WorkflowOffer>()),
  /** Into the user's checkout, unless a file is there. Nothing is committed. */
  addWorkflow: byRepository.input(ofRepository).output(type<WorkflowOffer>()),
  /** The end of a workflow's run: writes a session's work and transcript into a folder. */
  pack: bySession.input(ofSession.extend({ folder: z.string() })).output(type<void>()),
}
