// Providers count tokens only after a request, and each in its own way, so sizes beforehand are estimates.
import type { ContextParts } from '#shared/local-agent.ts'
import type { ConversationEntry, ToolDefinition } from './conversation.ts'

export const BYTES_PER_TOKEN = 4
const IMAGE_TOKENS = 1500

export const tokensIn = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

export const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0)

const counted = new WeakMap<ConversationEntry, number>()

export function tokensOf(entry: ConversationEntry): number {
  const tokens = counted.get(entry) ?? count(entry)
  counted.set(entry, tokens)
  return tokens
}

function count(entry: ConversationEntry): number {
  if (entry.role === 'user') return tokensIn(entry.text) + (entry.images?.length ?? 0) * IMAGE_TOKENS
  if (entry.role === 'tool')
    return sum(
      entry.results.map(
        ({ callId, text, images = [] }) => tokensIn(callId + text) + images.length * IMAGE_TOKENS,
      ),
    )
  return sum(
    entry.parts.map((part) =>
      tokensIn(part.type === 'tool-call' ? JSON.stringify([part.callId, part.name, part.input]) : part.text),
    ),
  )
}

export function estimateParts(
  prompt: { instructions: string; memory: string },
  tools: ToolDefinition[],
  conversation: ConversationEntry[],
  summarized: boolean,
): ContextParts {
  const rest = conversation.slice(summarized ? 1 : 0)
  return {
    instructions: tokensIn(prompt.instructions),
    memory: tokensIn(prompt.memory),
    tools: tokensIn(JSON.stringify(tools)),
    summary: sum(conversation.slice(0, summarized ? 1 : 0).map(tokensOf)),
    messages: sum(rest.filter(({ role }) => role !== 'tool').map(tokensOf)),
    results: sum(rest.filter(({ role }) => role === 'tool').map(tokensOf)),
  }
}
