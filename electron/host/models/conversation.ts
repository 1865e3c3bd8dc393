import type { ReplyPart } from '#shared/events.ts'

export interface CallResult {
  callId: string
  name: string
  ok: boolean
  text: string
}

/** A conversation in Coppice's own terms, the same for every provider. */
export type ConversationEntry =
  | { role: 'user'; text: string; images?: string[] }
  | { role: 'assistant'; parts: ReplyPart[] }
  | { role: 'tool'; results: CallResult[] }
