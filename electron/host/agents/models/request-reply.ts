import { jsonSchema, type ModelMessage, type ProviderMetadata, streamText, tool } from 'ai'
import { z } from 'zod'
import type { ReplyPart } from '#shared/events.ts'
import type { Effort } from '#shared/local-agent.ts'
import type { Usage } from '#shared/spending.ts'
import type { Image } from '#shared/target.ts'
import type { ConversationEntry, ToolDefinition } from './conversation.ts'
import { explain } from './explain.ts'
import { languageModel } from './language-model.ts'
import type { ModelChoice } from './providers.ts'

// The SDK would print advice to the host's standard output.
globalThis.AI_SDK_LOG_WARNINGS = false

const NORMAL_ENDINGS = ['stop', 'tool-calls', 'length', 'content-filter']

/** These think unasked, but show it only when asked. Google's other models refuse the option. */
const THINKING_GEMINI = /^gemini-(?!1\.|2\.0)/

export interface ReplyRequest {
  model: ModelChoice
  instructions: string
  conversation: ConversationEntry[]
  readImage?(name: string): Image
  tools: ToolDefinition[]
  effort?: Effort
  /** The same for requests that share a prefix. When left out, nothing is marked for caching. */
  cacheKey?: string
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
export async function requestReply(request: ReplyRequest, through: typeof fetch): Promise<Reply> {
  const { endpoint, modelId } = request.model
  const { effort = 'default', cacheKey } = request
  // Anthropic caches up to each marker. The one where the last request ended finds its entry, however much has come since.
  const marker = cacheKey ? { anthropic: { cacheControl: { type: 'ephemeral' } } } : undefined
  const marked = [-1, -3].map((index) => request.conversation.at(index))
  const result = streamText({
    model: await languageModel(request.model, through),
    instructions: { role: 'system', content: request.instructions, providerOptions: marker },
    messages: request.conversation.flatMap(withImagesApart).map((entry) => ({
      ...toMessage(entry, request.readImage),
      providerOptions: marked.includes(entry) ? marker : undefined,
    })),
    tools: Object.fromEntries(
      request.tools.map(({ name, description, schema }) => [
        name,
        tool({ description, inputSchema: jsonSchema(schema), strict: false }),
      ]),
    ),
    reasoning: effort === 'default' ? undefined : effort,
    providerOptions: {
      // OpenAI otherwise keeps each reply and expects later requests to refer to it by id.
      openai: { store: false, promptCacheKey: cacheKey },
      google:
        THINKING_GEMINI.test(modelId) && effort !== 'none'
          ? { thinkingConfig: { includeThoughts: true } }
          : {},
    },
    // The caller retries, so that the user sees each wait.
    maxRetries: 0,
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
      usage: {
        inputTokens: usage.inputTokens ?? 0,
        outputTokens: usage.outputTokens ?? 0,
        cacheReadTokens: usage.inputTokenDetails.cacheReadTokens || undefined,
        cacheWriteTokens: usage.inputTokenDetails.cacheWriteTokens || undefined,
      },
      cutShort: finishReason === 'length' || finishReason === 'content-filter' ? finishReason : undefined,
    }
  } catch (error) {
    request.signal.throwIfAborted()
    throw explain(endpoint, error)
  }
}

/** Chat Completions takes no image in a tool's result. */
function withImagesApart(entry: ConversationEntry): ConversationEntry[] {
  const images = entry.role === 'tool' ? entry.results.flatMap((result) => result.images ?? []) : []
  return images[0]
    ? [entry, { role: 'user', text: '[These images came with the results above.]', images }]
    : [entry]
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
