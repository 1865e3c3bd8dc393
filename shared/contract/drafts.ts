import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import { here } from './routes.ts'

const syncRequest = z.object({
  key: z.string().min(1),
  /** The version that the caller last saw. It is empty where there was no draft. */
  version: z.string(),
  /** Stored only if that version is still the latest. An empty one removes the draft. */
  value: z.string().optional(),
})

export type DraftSync = z.infer<typeof syncRequest>

export interface SyncedDraft {
  version: string
  /** What someone else has stored since the caller last looked. */
  newer?: string
}

/** What the user has typed and not yet sent or saved. No window can overwrite what it has not seen. */
export const drafts = {
  /** The version of every draft, at once and after each change. */
  watch: here.output(eventIterator(type<Record<string, string>>())),
  sync: here.input(syncRequest).output(type<SyncedDraft>()),
}
