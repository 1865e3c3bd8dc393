import { type } from '@orpc/contract'
import { z } from 'zod'
import { here } from './routes.ts'

/** What windows remember: last picks, open tabs, pane sizes. Each reads them as it connects. */
export const preferences = {
  all: here.output(type<Record<string, string>>()),
  /** An empty value forgets the key. */
  set: here.input(z.object({ key: z.string().min(1), value: z.string() })).output(type<void>()),
}
