// Reads one setting's value, in any spelling that can mean only one thing.
import { isDeepStrictEqual } from 'node:util'
import { getNodeValue, type Node } from 'jsonc-parser'
import type { z } from 'zod'
import { findName, isComment, nearest } from './spelling.ts'

export type Form = z.core.JSONSchema.JSONSchema
export type Path = (string | number)[]

export interface ValueListener {
  found(path: Path, node: Node): void
  /** Something that is written there cannot be used. */
  unused(path: Path, node: Node, fault: string): void
  /** The value at `node` differs from one further up, which it replaces. */
  repeated(path: Path, node: Node): void
  text(path: Path, text: string): string
}

/** What people put between the items of a list that they write as one string. */
const SEPARATOR = /[\s,;[]/
/** `1.234` is left out: in much of the world that is over a thousand. */
const PLAIN_NUMBER = /^\d+(\.\d\d?)?$/

export const propertiesOf = (object?: Node): [string, Node][] =>
  (object?.children ?? []).flatMap(({ children: [name, value] = [] }) =>
    value ? [[name?.value, value]] : [],
  )

const isForm = (form: unknown): form is Form => typeof form === 'object' && !Array.isArray(form)
const optionsOf = (form: Form): Form[] => form.anyOf?.flatMap(optionsOf) ?? [form]
const ofType = (form: Form, ...types: string[]) =>
  optionsOf(form).find(({ type }) => types.some((one) => one === type))

/** `earlier` is what the file has already said at this path. Objects add to it. */
export function readValue(
  node: Node,
  form: Form,
  path: Path,
  listener: ValueListener,
  earlier?: unknown,
): unknown {
  const object = node.type === 'object' && ofType(form, 'object')
  const isObject = typeof earlier === 'object' && earlier !== null && !Array.isArray(earlier)
  const value = object
    ? readFields(propertiesOf(node), object, path, listener, isObject ? earlier : undefined)
    : readPlain(node, form, path, listener)
  if (earlier !== undefined && !(object && isObject) && !isDeepStrictEqual(earlier, value))
    listener.repeated(path, node)
  listener.found(path, node)
  return value
}

export function readFields(
  properties: [string, Node][],
  form: Form,
  path: Path,
  listener: ValueListener,
  earlier?: unknown,
): Record<string, unknown> {
  const value: Record<string, unknown> = Object.assign(Object.create(null), earlier)
  const fields = form.properties && Object.keys(form.properties)
  for (const [written, node] of properties) {
    const name = fields ? findName(written, fields) : written
    if (name !== undefined) {
      const inner = form.properties?.[name] ?? form.additionalProperties
      value[name] = readValue(node, isForm(inner) ? inner : {}, [...path, name], listener, value[name])
    } else if (!isComment(written)) {
      const fault = `There is no such field. The nearest is ${nearest(written, fields ?? [])}.`
      listener.unused([...path, written], node, fault)
    }
  }
  return value
}

function readPlain(node: Node, form: Form, path: Path, listener: ValueListener): unknown {
  const value = getNodeValue(node)
  const items = ofType(form, 'array')?.items
  if (node.type === 'array' && isForm(items))
    return node.children?.map((item, index) => readValue(item, items, [...path, index], listener))
  const choices = optionsOf(form)
    .flatMap((option) => option.enum ?? [option.const])
    .filter((choice) => typeof choice === 'string')
  if (typeof value === 'boolean' && choices.includes('on') && choices.includes('off'))
    return value ? 'on' : 'off'
  if (typeof value !== 'string') return value
  if (choices.length > 0) return findName(value, choices) ?? value
  if (ofType(form, 'string')) return listener.text(path, value)
  const word = value.trim().toLowerCase()
  if (ofType(form, 'boolean') && (word === 'true' || word === 'false')) return word === 'true'
  if (ofType(form, 'number', 'integer') && PLAIN_NUMBER.test(word)) return Number(word)
  if (isForm(items) && !SEPARATOR.test(word)) return [listener.text(path, value.trim())]
  return value
}
