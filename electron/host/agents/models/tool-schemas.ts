// MCP servers send schemas that one provider or another refuses, and a refusal fails the whole request.

import { shorten } from '#shared/words.ts'
import { isRecord } from '../../base/records.ts'
import type { ToolDefinition } from './conversation.ts'

type Schema = Record<string, unknown>

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']
const COMBINATIONS = ['anyOf', 'oneOf', 'allOf']
const DEEPEST = 30

function mend(given: unknown, depth: number): Schema {
  if (!isRecord(given) || depth > DEEPEST) return {}
  const node = { ...given }
  const inner = (child: unknown) => mend(child, depth + 1)
  const types = [node.type ?? []].flat().map((type) => `${type}`.toLowerCase())
  if (types[0] && types.every((type) => TYPES.includes(type))) node.type = types[1] ? types : types[0]
  else delete node.type
  for (const key of ['properties', '$defs', 'definitions'])
    if (key in node)
      node[key] = Object.fromEntries(
        Object.entries(Object(node[key])).map(([name, child]) => [name, inner(child)]),
      )
  for (const key of COMBINATIONS) if (key in node) node[key] = [node[key]].flat().map(inner)
  if (isRecord(node.additionalProperties)) node.additionalProperties = inner(node.additionalProperties)
  if (types.includes('array') || 'items' in node)
    node.items =
      Array.isArray(node.items) && node.items[0] ? { anyOf: node.items.map(inner) } : inner(node.items)
  if (!Array.isArray(node.required)) delete node.required
  else if (node.properties)
    node.required = node.required.filter((name) => Object.hasOwn(Object(node.properties), name))
  if (Array.isArray(node.enum) && node.enum.length === 0) delete node.enum
  return node
}

/** The same meaning, or a wider one. The server still checks the arguments. */
export function portableSchema(given: unknown): Schema {
  const { $schema: _dialect, not: _not, enum: _enum, ...schema } = mend(given, 0)
  // Providers take only a plain object at the top.
  const branches = COMBINATIONS.flatMap((key) => (schema[key] ?? []) as Schema[])
  for (const key of COMBINATIONS) delete schema[key]
  const properties = Object.assign({}, ...branches.map((branch) => branch.properties), schema.properties)
  return { ...schema, type: 'object', properties }
}

/** For a schema that is refused even so. */
export const withSchemaInWords = ({ name, description, schema }: ToolDefinition): ToolDefinition => ({
  name,
  description: `${description}\nIts arguments follow this JSON Schema: ${shorten(JSON.stringify(schema), 4000)}`,
  schema: { type: 'object', properties: {}, additionalProperties: true },
})

/** The names of those that a refusal blames, by name or by position. All, if it only speaks of a schema. */
export function blamedTools(said: string, tools: { name: string }[]): string[] {
  if (!/schema|function_?declarations|parameters|grammar/i.test(said)) return []
  const positions = [
    ...said.matchAll(/(?:tools|function_?declarations)[.[](\d+)\]?(?![\]\d]*\.function_?declarations)/gi),
  ]
  const named = tools.filter(({ name }) => new RegExp(`\\b${RegExp.escape(name)}(?![\\w-])`).test(said))
  const placed = positions.flatMap(([, index]) => tools[Number(index)] ?? [])
  return (named[0] ? named : placed[0] ? placed : tools).map(({ name }) => name)
}
