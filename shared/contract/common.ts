import { z } from 'zod'

/** A session's id, or a prefix that only one session has. */
export const ofSession = z.object({ id: z.string().min(1) })

export const message = z.string().regex(/\S/, 'The message is empty.')

export const ofRepository = z.object({ repositoryId: z.string() })
