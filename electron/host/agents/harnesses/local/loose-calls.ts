// Models misspell names and mistype arguments. What can mean only one thing is put right before the gate sees it.

import { type ParseError, parse } from 'jsonc-parser'
import { isRecord } from '../../../base/records.ts'
import type { Tool } from '../../tools/tool.ts'
import type { ToolCall } from './gate.ts'
import { MORE_TOOLS } from './on-demand.ts'
import { definitionOf } from './request.ts'

interface Schema {
  type?: unknown
  properties?: Record<string, Schema>
  items?: Schema
}

/** As other agents' tools spell them. */
const SYNONYMS: Record<string, string[]> = {
  filePath: ['path', 'file', 'filename'],
  content: ['contents', 'text', 'filetext'],
  oldString: ['oldstr', 'oldtext'],
  newString: ['newstr', 'newtext'],
  command: ['cmd'],
  query: ['pattern'],
  path: ['directory', 'dir', 'folder'],
}

const plain = (name: string) => name.toLowerCase().replace(/[_-]/g, '')

/** Takes a fence, a trailing comma and raw line breaks in a string. Text that is cut short is never completed. */
export function readJson(text: string): unknown {
  const escaped = text
    .replace(/^\s*```\w*\n([\s\S]*)```\s*$/, '$1')
    .replace(/"(?:[^"\\]|\\.)*"/gs, (quoted) =>
      quoted.replace(/[\n\r\t]/g, (mark) => JSON.stringify(mark).slice(1, -1)),
    )
  const errors: ParseError[] = []
  const value = parse(escaped, errors, { allowTrailingComma: true })
  return errors[0] ? undefined : value
}

function theOnly<Item>(items: Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined
}

function fitted(
  value: unknown,
  { type, properties = {}, items = {} }: Schema,
  synonyms: typeof SYNONYMS,
): unknown {
  if (typeof value === 'string') {
    if (type === 'boolean') return /^(true|false)$/i.test(value) ? /true/i.test(value) : value
    if (type === 'integer' || type === 'number') return /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value
    const inner = type === 'object' || type === 'array' ? readJson(value) : undefined
    if (inner !== undefined && inner !== value) return fitted(inner, { type, properties, items }, synonyms)
  }
  if (type === 'array' && value !== null) return [value].flat().map((item) => fitted(item, items, synonyms))
  if (type !== 'object' || !isRecord(value)) return value
  const absent = Object.keys(properties).filter((name) => !Object.hasOwn(value, name))
  const strays = Object.keys(value).filter((key) => !Object.hasOwn(properties, key))
  const means = (key: string, name: string) =>
    plain(key) === plain(name) || synonyms[name]?.includes?.(plain(key))
  return Object.fromEntries(
    Object.entries(value).map(([key, given]) => {
      const meant = strays.includes(key) && theOnly(absent.filter((name) => means(key, name)))
      const name = meant && theOnly(strays.filter((other) => means(other, meant))) ? meant : key
      return [name, fitted(given, (Object.hasOwn(properties, name) && properties[name]) || {}, synonyms)]
    }),
  )
}

export function toolMeantBy(written: string, tools: Tool[]): Tool | undefined {
  const bare = plain(written.trim().replace(/^(functions?|tools?|default_api)[.:]|<\|.*$|\(\)$/g, ''))
  return (
    tools.find(({ name }) => name === written) ?? theOnly(tools.filter(({ name }) => plain(name) === bare))
  )
}

/** The call that was meant. One made through `more_tools` becomes a call of that tool. */
export function understood(call: ToolCall, tools: Tool[]): ToolCall {
  const tool = toolMeantBy(call.name, tools)
  if (!tool) return call
  const input = fitted(call.input, definitionOf(tool).schema, tool.isMcp ? {} : SYNONYMS)
  const { name, arguments: inner } = Object(input)
  return tool.name === MORE_TOOLS && typeof name === 'string' && inner
    ? understood({ ...call, name, input: inner }, tools)
    : { ...call, name: tool.name, input }
}
