// The few things that a sandboxed command may have the host do for it.
import { z } from 'zod'

export const hostCall = z.discriminatedUnion('kind', [
  /** Brings a remote's branches up to date, and lists its refs. */
  z.object({ kind: z.literal('list'), remote: z.string() }),
  /** `lazily` is for what a partial clone has left out. */
  z.object({
    kind: z.literal('fetch'),
    remote: z.string(),
    objects: z.array(z.string().regex(/^[0-9a-f]{40,64}$/)),
    lazily: z.boolean(),
  }),
  z.object({ kind: z.enum(['clean', 'smudge']), filter: z.string(), path: z.string(), input: z.base64() }),
  /** Empties a shared folder, so that it can be removed. */
  z.object({ kind: z.literal('remove'), path: z.string() }),
])

export type HostCall = z.infer<typeof hostCall>

/** The output is in base64. */
export type HostAnswer = { output: string } | { error: string }
