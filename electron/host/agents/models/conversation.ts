import { z } from 'zod'
import type { ReplyPart } from '#shared/events.ts'

export interface CallResult {
  callId: string
  name: string
  ok: boolean
  text: string
  images?: string[]
}

/** A conversation in Coppice's own terms, the same for every provider. */
export type ConversationEntry =
  | { role: 'user'; text: string; images?: string[] }
  | { role: 'assistant'; parts: ReplyPart[] }
  | { role: 'tool'; results: CallResult[] }

/** Empty for an empty text. */
export const tagged = (name: string, text: string) => text && `<${name}>\n${text}\n</${name}>`

export interface ToolDefinition {
  name: string
  description: string
  schema: object
}

export function defineForModel({
  name,
  description,
  input,
}: {
  name: string
  description: string
  input: z.ZodType
}): ToolDefinition {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    target: 'draft-7',
    // These tell a model nothing. The bound of a safe integer also bloats the grammar that llama.cpp builds.
    override: ({ jsonSchema: node }) => {
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum
      delete node.minLength
    },
  })
  return { name, description, schema }
}
