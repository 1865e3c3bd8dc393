// A server that does not know a model's format for tool calls passes them on as text.

import { replyText } from '#shared/chat.ts'
import type { ReplyPart } from '#shared/events.ts'
import { isRecord } from '../../../base/records.ts'
import { newId } from '../../../base/store/ids.ts'
import type { ConversationEntry } from '../../models/conversation.ts'
import type { Tool } from '../../tools/tool.ts'
import { readJson, toolMeantBy } from './loose-calls.ts'

interface Written {
  name: string
  input: unknown
}

const MARKS = /<\/?tool_calls?>|\[TOOL_CALLS\]|<\|python_tag\|>/
const OPENS = /^\s*(<tool_calls?>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=)/
const FUNCTION = /^<function=([\w.-]+)>([\s\S]*)<\/function>$/
const PARAMETER = /<parameter=([\w.-]+)>\n?([\s\S]*?)\n?<\/parameter>/g

function fromJson(value: unknown): Written | undefined {
  const { name, arguments: given, parameters = {} } = Object(Object(value).function ?? value)
  return isRecord(value) && typeof name === 'string' ? { name, input: given ?? parameters } : undefined
}

function callsIn(block: string): (Written | undefined)[] {
  const [, name, body = ''] = FUNCTION.exec(block) ?? /^([\w.-]+)\[ARGS\]([\s\S]*)$/.exec(block) ?? []
  if (!name) return [readJson(block)].flat().map(fromJson)
  const pairs = [...body.matchAll(PARAMETER)].map(([, key, value]) => [key, value])
  const input = body.replace(PARAMETER, '').trim() ? readJson(body) : Object.fromEntries(pairs)
  return [input && { name, input }]
}

/** Undefined unless the text is calls and nothing else. With no mark around it, JSON must name a tool and give arguments. */
function onlyCalls(text: string, tools: Tool[]): Written[] | undefined {
  const calls = text.split(MARKS).flatMap((block) => (block.trim() ? callsIn(block.trim()) : []))
  const isCall = (call?: Written): call is Written =>
    Boolean(
      call && (OPENS.test(text) || (toolMeantBy(call.name, tools) && /"(arguments|parameters)"/.test(text))),
    )
  return calls[0] && calls.every(isCall) ? calls : undefined
}

/** Whether the model may only be repeating it from a message, a file or a page. */
function wasShown({ name, input }: Written, conversation: ConversationEntry[]): boolean {
  const squeezed = (text: string) => text.replace(/^\d+\t|\\[nt]|[\s\\]/gm, '')
  const values = Object.values(Object(input)).map((value) =>
    typeof value === 'string' ? value : JSON.stringify(value),
  )
  const named = new RegExp(`("name":"|<function=)${RegExp.escape(name)}\\b|${RegExp.escape(name)}\\[ARGS\\]`)
  return conversation
    .flatMap((entry) =>
      (entry.role === 'tool' ? entry.results : entry.role === 'user' ? [entry] : []).map(({ text }) =>
        squeezed(text),
      ),
    )
    .some((text) => named.test(text) && values.every((value) => text.includes(squeezed(value))))
}

/**
 * A reply that is nothing but calls gets them as `parts`. One that has a call beside other text, in a fence, broken or
 * repeated from elsewhere is `unclear`, and nothing of it runs. A call in code among other text is a plain quotation.
 */
export function readTextCalls(
  parts: ReplyPart[],
  tools: Tool[],
  conversation: ConversationEntry[],
): { parts?: ReplyPart[]; unclear?: boolean } {
  if (parts.some(({ type }) => type === 'tool-call')) return {}
  const text = replyText(parts)
  const calls = onlyCalls(text, tools)
  if (calls && !text.startsWith('```') && !calls.some((call) => wasShown(call, conversation))) {
    const made = calls.map((call) => ({ type: 'tool-call' as const, callId: `call_${newId()}`, ...call }))
    return { parts: [...parts.filter(({ type }) => type === 'reasoning'), ...made] }
  }
  const prose = text.replace(/```[\s\S]*?(```|$)|`[^`\n]*`/g, '')
  const bare = /^\s*\[?\{\s*"name":\s*"([\w.-]+)",\s*"(arguments|parameters)"/m.exec(prose)?.[1]
  const isMarked = /(<tool_calls?>|<\|python_tag\|>)\s*[[{<]|\[TOOL_CALLS\]\S|<function=[\w.-]+>/.test(prose)
  return { unclear: Boolean(calls || isMarked || (bare && toolMeantBy(bare, tools))) }
}

export const UNCLEAR_CALL =
  '[Nothing was run: your reply has a tool call as text, which is malformed, quoted or mixed with other words. To make it, send the call alone. If you only meant to show it, answer without it.]'
