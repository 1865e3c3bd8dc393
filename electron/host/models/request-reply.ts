import {
  APICallError,
  jsonSchema,
  type ModelMessage,
  type ProviderMetadata,
  RetryError,
  streamText,
  tool,
} from 'ai'
import { z } from 'zod'
import type { ReplyPart, Usage } from '#shared/events.ts'
import type { Provider } from '#shared/providers.ts'
import type { Image } from '#shared/target.ts'
import type { ConversationEntry } from './conversation.ts'
import { brokenReply, refusal, unreachable } from './failures.ts'
import { languageModel } from './language-model.ts'
import type { ModelChoice } from './providers.ts'

// The SDK would print advice to the host's standard output.
globalThis.AI_SDK_LOG_WARNINGS = false

const NORMAL_ENDINGS = ['stop', 'tool-calls', 'length', 'content-filter']

export interface ReplyRequest {
  model: ModelChoice
  instructions: string
  conversation: ConversationEntry[]
  readImage?(name: string): Image
  tools: { name: string; description: string; input: z.ZodType }[]
  signal: AbortSignal
  onText?(kind: 'text' | 'reasoning', text: string): void
}

export interface Reply {
  parts: ReplyPart[]
  usage: Usage
  /** Why the provider cut the reply short, if it did. */
  cutShort?: 'length' | 'content-filter'
}

/** One request and its whole reply. No tool is run here, and no argument is checked: that is the gate's job. */
export async function requestReply(request: ReplyRequest): Promise<Reply> {
  const { endpoint } = request.model
  const result = streamText({
    model: await languageModel(request.model),
    instructions: request.instructions,
    messages: request.conversation.map((entry) => toMessage(entry, request.readImage)),
    tools: Object.fromEntries(
      request.tools.map(({ name, description, input }) => [
        name,
        tool({ description, inputSchema: schemaOf(input), strict: false }),
      ]),
    ),
    // OpenAI otherwise keeps each reply and expects later requests to refer to it by id.
    providerOptions: { openai: { store: false } },
    abortSignal: request.signal,
    onError: () => {},
  })
  try {
    for await (const part of result.stream) {
      if (part.type === 'text-delta') request.onText?.('text', part.text)
      else if (part.type === 'reasoning-delta') request.onText?.('reasoning', part.text)
      else if (part.type === 'error') throw part.error
    }
    request.signal.throwIfAborted()
    const { content, usage, finishReason, rawFinishReason } = await result.finalStep
    // A stream that closes cleanly halfway is told from a whole one only by its missing finish reason.
    if (finishReason === 'error' || (!rawFinishReason && !NORMAL_ENDINGS.includes(finishReason))) {
      throw new Error(rawFinishReason ?? 'The stream ended with no finish reason.')
    }
    return {
      parts: content.flatMap((part): ReplyPart[] => {
        if (part.type === 'text' || part.type === 'reasoning')
          return [{ type: part.type, text: part.text, providerData: part.providerMetadata }]
        if (part.type !== 'tool-call') return []
        return [
          {
            type: part.type,
            callId: part.toolCallId,
            name: part.toolName,
            input: part.input,
            providerData: part.providerMetadata,
          },
        ]
      }),
      usage: { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 },
      cutShort: finishReason === 'length' || finishReason === 'content-filter' ? finishReason : undefined,
    }
  } catch (error) {
    request.signal.throwIfAborted()
    throw explain(endpoint, RetryError.isInstance(error) ? error.lastError : error)
  }
}

function explain(provider: Provider, error: unknown): Error {
  if (!APICallError.isInstance(error)) return brokenReply(provider, error)
  if (error.statusCode === undefined) return unreachable(provider, error)
  return error.statusCode < 400
    ? brokenReply(provider, error)
    : refusal(provider, error.statusCode, error.message, error.responseBody)
}

function schemaOf(input: z.ZodType) {
  const schema = z.toJSONSchema(input, {
    io: 'input',
    target: 'draft-7',
    // The bound of a safe integer tells a model nothing, and bloats the grammar that llama.cpp builds.
    override: ({ jsonSchema: node }) => {
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum
    },
  })
  return jsonSchema(schema as Parameters<typeof jsonSchema>[0])
}

function toMessage(entry: ConversationEntry, readImage: ReplyRequest['readImage']): ModelMessage {
  if (entry.role === 'user') {
    const files =
      readImage &&
      entry.images
        ?.map(readImage)
        .map(({ data, mimeType }) => ({ type: 'file' as const, data, mediaType: mimeType }))
    return { role: 'user', content: files ? [...files, { type: 'text', text: entry.text }] : entry.text }
  }
  if (entry.role === 'tool') {
    const content = entry.results.map(({ callId, name, ok, text }) => ({
      type: 'tool-result' as const,
      toolCallId: callId,
      toolName: name,
      output: { type: ok ? ('text' as const) : ('error-text' as const), value: text },
    }))
    return { role: 'tool', content }
  }
  const content = entry.parts.map((part) => {
    const providerOptions = part.providerData as ProviderMetadata | undefined
    if (part.type !== 'tool-call') return { type: part.type, text: part.text, providerOptions }
    // Providers refuse a history in which a call's arguments are anything but an object.
    const input = z.record(z.string(), z.unknown()).catch({}).parse(part.input)
    return { type: part.type, toolCallId: part.callId, toolName: part.name, input, providerOptions }
  })
  return { role: 'assistant', content }
}
