import {
  type ContentPart,
  jsonSchema,
  type LanguageModelUsage,
  type ModelMessage,
  type ProviderMetadata,
  experimental_streamLanguageModelCall as streamCall,
  type ToolSet,
  tool,
} from 'ai'
import type { ReplyPart } from '#shared/events.ts'
import type { Effort } from '#shared/local-agent.ts'
import { messageOf } from '#shared/problem.ts'
import { splitReasoning } from '#shared/reasoning.ts'
import type { ModelFacts, Usage } from '#shared/spending.ts'
import type { Image } from '#shared/target.ts'
import { figure } from '#shared/words.ts'
import { isRecord } from '../../base/records.ts'
import type { ConversationEntry, ToolDefinition } from './conversation.ts'
import { explain } from './explain.ts'
import { refusal } from './failures.ts'
import { languageModel } from './language-model.ts'
import { cacheMarker, providerOptions } from './provider-options.ts'
import type { ModelChoice } from './providers.ts'
import { ReplyWatch } from './reply-watch.ts'
import { routeThinking } from './thinking-stream.ts'
import { sum, tokensIn, tokensOf } from './tokens.ts'

// The SDK would print advice to the host's standard output.
globalThis.AI_SDK_LOG_WARNINGS = false

const NORMAL_ENDINGS = ['stop', 'tool-calls', 'length', 'content-filter']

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
  /** Some of what streamed as text has turned out to be something else. */
  revised?: boolean
}

/** One request and its whole reply. No tool is run here, and no argument is checked: that is the gate's job. */
export async function requestReply(request: ReplyRequest, through: typeof fetch): Promise<Reply> {
  const { model, cacheKey } = request
  const { endpoint, facts } = model
  const effort = request.effort === 'default' || facts.reasons === false ? undefined : request.effort
  requireFit(request)
  using watch = new ReplyWatch(endpoint.name, model.silenceSeconds)
  const signal = AbortSignal.any([request.signal, watch.signal])
  // Anthropic caches up to each marker. The one where the last request ended finds its entry, however much has come since.
  const marker = cacheKey ? cacheMarker(model) : undefined
  const marked = [-1, -3].map((index) => request.conversation.at(index))
  // Not `streamText`, which keeps every chunk until the reply ends, for a loop of steps that is not used here.
  const call = {
    model: await languageModel(model, watch.around(through), effort),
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
    reasoning: effort,
    providerOptions: providerOptions(model, effort, cacheKey),
    abortSignal: signal,
  } as const
  let content: readonly ContentPart<ToolSet>[] = []
  let end: { usage?: LanguageModelUsage; finishReason?: string; rawFinishReason?: string } = {}
  let shown = ''
  const thinking = routeThinking((kind, text) => {
    if (kind === 'text') shown += text
    request.onText?.(kind, text)
  })
  try {
    const { stream } = await streamCall({
      ...call,
      onLanguageModelCallEnd(whole) {
        content = whole.content
      },
    })
    for await (const part of stream) {
      watch.heard('delta' in part ? part.delta : 'text' in part ? part.text : '')
      if (part.type === 'text-delta') thinking.add(part.text)
      else if (part.type === 'reasoning-delta') request.onText?.('reasoning', part.text)
      else if (part.type === 'model-call-end') end = part
      else if (part.type === 'error' && !(watch.sawDone && /finish.reason/i.test(messageOf(part.error))))
        throw part.error
    }
    signal.throwIfAborted()
    thinking.end()
    const { usage, finishReason = 'other', rawFinishReason } = end
    // A stream that closes cleanly halfway is told from a whole one only by its missing finish reason.
    const isWhole = rawFinishReason
      ? finishReason !== 'error'
      : NORMAL_ENDINGS.includes(finishReason) || watch.sawDone
    if (!isWhole || !usage) {
      throw new Error(rawFinishReason ?? 'The stream ended with no finish reason.')
    }
    return {
      parts: content.flatMap((part): ReplyPart[] => {
        const { reasoning, text } = splitReasoning(part.type === 'text' ? part.text : '')
        if (reasoning)
          return [
            { type: 'reasoning', text: reasoning },
            { type: 'text', text },
          ]
        if (part.type === 'text') return [{ type: part.type, text, providerData: part.providerMetadata }]
        if (part.type === 'reasoning')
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
      usage: usageOf(usage, facts),
      revised: splitReasoning(shown).text !== shown,
      cutShort: finishReason === 'length' || finishReason === 'content-filter' ? finishReason : undefined,
    }
  } catch (error) {
    signal.throwIfAborted()
    throw explain(endpoint, error)
  }
}

function usageOf(counted: LanguageModelUsage, { price }: ModelFacts): Usage {
  const usage = {
    inputTokens: counted.inputTokens ?? 0,
    outputTokens: counted.outputTokens ?? 0,
    cacheReadTokens: counted.inputTokenDetails.cacheReadTokens || undefined,
    cacheWriteTokens: counted.inputTokenDetails.cacheWriteTokens || undefined,
  }
  return price?.long && usage.inputTokens > price.long.above ? { ...usage, long: usage } : usage
}

/** The others refuse by an exact count. An older Ollama would cut the prompt and answer. */
function requireFit({ model: { endpoint, facts }, instructions, tools, conversation }: ReplyRequest): void {
  if (endpoint.kind !== 'ollama' || !facts.contextTokens) return
  const tokens = tokensIn(instructions + JSON.stringify(tools)) + sum(conversation.map(tokensOf))
  if (tokens > facts.contextTokens)
    throw refusal(
      endpoint,
      413,
      `it has about ${figure(tokens)} tokens, and the context ${figure(facts.contextTokens)}`,
    )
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
    const input = isRecord(part.input) ? part.input : {}
    return { type: part.type, toolCallId: part.callId, toolName: part.name, input, providerOptions }
  })
  return { role: 'assistant', content }
}
