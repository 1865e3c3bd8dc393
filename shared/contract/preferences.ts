import { oc, type } from '@orpc/contract'
import { z } from 'zod'

/** What windows remember: drafts, last picks, pane sizes. The host keeps them, so every window agrees. */
export const preferences = {
  all: oc.output(type<Record<string, string>>()),
  /** An empty value forgets the key. */
  set: oc.input(z.object({ key: z.string().min(1), value: z.string() })).output(type<void>()),
}
