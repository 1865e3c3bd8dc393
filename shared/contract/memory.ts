import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Insight, MemoryFile } from '../memory.ts'

const file = z.object({
  path: z.string(),
  repositoryId: z.string().optional(),
  sessionId: z.string().optional(),
})

export const memory = {
  list: oc.output(type<MemoryFile[]>()),
  read: oc.input(file).output(type<string>()),
  /** Refused if the file no longer holds `expected`. A file that is not there counts as empty. */
  write: oc.input(file.extend({ text: z.string(), expected: z.string() })).output(type<void>()),
  remove: oc.input(file).output(type<void>()),
  /** Every memory file of every scope, and every insight. */
  clear: oc.output(type<void>()),
  /** `holds` says whether the user's checkout has the cited lines. */
  insights: oc.output(type<(Insight & { holds: boolean })[]>()),
  removeInsight: oc.input(z.object({ insightId: z.string() })).output(type<void>()),
}
