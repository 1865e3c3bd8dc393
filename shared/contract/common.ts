import { z } from 'zod'

/** A session's id, or a prefix that only one session has. */
export const ofSession = z.object({ id: z.string().min(1) })

export const message = z.string().regex(/\S/, 'The message is empty.')

export const ofRepository = z.object({ repositoryId: z.string() })

/** By its id or name. The session's first when left out. */
export const ofChat = ofSession.extend({ chat: z.string().optional() })
