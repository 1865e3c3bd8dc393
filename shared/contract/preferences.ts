import { oc, type } from '@orpc/contract'
import { z } from 'zod'

/** What windows remember: last picks, open tabs, pane sizes. Each reads them as it connects. */
export const preferences = {
  all: oc.output(type<Record<string, string>>()),
  /** An empty value forgets the key. */
  set: oc.input(z.object({ key: z.string().min(1), value: z.string() })).output(type<void>()),
}
