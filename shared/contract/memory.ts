import { type } from '@orpc/contract'
import { z } from 'zod'
import type { Insight, MemoryFile } from '../memory.ts'
import { byMemoryOwner, onPicked } from './routes.ts'

const file = z.object({
  path: z.string(),
  repositoryId: z.string().optional(),
  sessionId: z.string().optional(),
})

export const memory = {
  list: onPicked.output(type<MemoryFile[]>()),
  read: byMemoryOwner.input(file).output(type<string>()),
  /** Refused if the file no longer holds `expected`. A file that is not there counts as empty. */
  write: byMemoryOwner.input(file.extend({ text: z.string(), expected: z.string() })).output(type<void>()),
  remove: byMemoryOwner.input(file).output(type<void>()),
  /** Every memory file of every scope, and every insight. */
  clear: onPicked.output(type<void>()),
  /** `holds` says whether the user's checkout has the cited lines. */
  insights: onPicked.output(type<(Insight & { holds: boolean })[]>()),
  removeInsight: onPicked.input(z.object({ insightId: z.string() })).output(type<void>()),
}
