// Parses the two kinds of customization file, keeping the line of every value.
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree } from 'jsonc-parser'
import { isMap, isScalar, isSeq, type Node, parseDocument } from 'yaml'
import type { Diagnostic } from '#shared/customization.ts'
import { lineAt } from '#shared/words.ts'
import { describeSyntaxError } from '../../base/settings/describe-fault.ts'

export type Location = (string | number)[]

export interface Document {
  text: string
  /** The JSON, or the frontmatter. Undefined if nothing of it can be relied on. */
  value?: unknown
  body: string
  faults: Omit<Diagnostic, 'path'>[]
  /** The line of a value, or of the nearest one around it. */
  lineOf(at: Location): number
}

const error = (line: number, message: string) => ({ severity: 'error' as const, line, message })

export function unreadable(message: string): Document {
  return { text: '', body: '', faults: [error(1, message)], lineOf: () => 1 }
}

export function parseJson(text: string): Document {
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const lineOf = (at: Location): number => {
    const node = root && findNodeAtLocation(root, [...at])
    if (!node) return at.length > 0 ? lineOf(at.slice(0, -1)) : 1
    return lineAt(text, (node.parent?.type === 'property' ? node.parent : node).offset)
  }
  const [first] = errors
  if (!first) return { text, value: root ? getNodeValue(root) : {}, body: '', faults: [], lineOf }
  // Half of a hook or of a server's definition must not run.
  const fault = error(
    lineAt(text, first.offset),
    `Invalid JSON: ${describeSyntaxError(first)}. Nothing in this file is used.`,
  )
  return { text, body: '', faults: [fault], lineOf }
}

const FENCED = /^\s*(`{3,})(?:chatagent|chatmode|prompt|instructions|skill|markdown|md)\n(.*)\n\1\s*$/s

export function parseMarkdown(text: string): Document {
  const fenced = FENCED.exec(text)?.[2]
  const content = fenced ?? text
  const faults: Document['faults'] = []
  if (fenced)
    faults.push({
      severity: 'warning',
      line: 1,
      message: 'The whole file is inside a code fence, which other programs take for text. Remove the fence.',
    })
  const [opening] = /^---[ \t]*\n/.exec(content) ?? []
  if (!opening) {
    const late = /^(\s+)---[ \t]*\n[\w-]+:/.exec(content)
    if (late)
      return {
        ...unreadable('The frontmatter must start on line 1. Remove what comes before the first ---.'),
        text,
      }
    return { text, value: {}, body: content.trim(), faults, lineOf: () => 1 }
  }
  const closing = /^---[ \t]*$/m.exec(content.slice(opening.length))
  if (!closing) return { ...unreadable('The frontmatter is never closed. End it with a line of ---.'), text }
  const start = text.indexOf(content) + opening.length
  const parts = parseYaml(text.slice(start, start + closing.index), start)
  for (const { fault } of parts) if (fault) faults.push(error(lineAt(text, fault.offset), fault.message))
  return {
    text,
    value: Object.assign({}, ...parts.map(({ value }) => value)),
    body: content.slice(opening.length + closing.index + closing[0].length).trim(),
    faults,
    lineOf(at) {
      const part = parts.findLast(({ value }) => Object.hasOwn(value, at[0] ?? ''))
      return part ? lineAt(text, part.start + offsetOf(part.root, at)) : 1
    },
  }
}

interface Part {
  start: number
  root: unknown
  value: object
  fault?: { offset: number; message: string }
}

/** If the whole does not parse, each key is parsed alone, so that a fault spoils only its own. */
function parseYaml(yaml: string, start: number): Part[] {
  const whole = parsePart(yaml, start)
  if (!whole.fault) return [whole]
  const starts = [...new Set([0, ...[...yaml.matchAll(/^[\w-]+:/gm)].map(({ index }) => index)])]
  const parts = starts.map((from, index) => parsePart(yaml.slice(from, starts[index + 1]), start + from))
  return parts.some(({ fault }) => fault) ? parts : [{ ...whole, value: {} }, ...parts]
}

function parsePart(yaml: string, start: number): Part {
  const document = parseDocument(yaml, { prettyErrors: false, logLevel: 'silent' })
  const [first] = document.errors
  const [, key, written = ''] = /^([\w-]+):(.*)/s.exec(yaml) ?? []
  const faulty = (cause: string): Part => {
    const isPlain = !/^\s*(["'[{|>]|\n)/.test(written.replace(/^ +/, ''))
    const advice = key && isPlain ? ` The value of ${key} is taken as it is written. Put it in quotes.` : ''
    const offset = start + Math.min(first?.pos[0] ?? 0, yaml.trimEnd().length)
    const value = key ? { [key]: isPlain ? written.trim() : SPOILED } : {}
    return { start, root: undefined, value, fault: { offset, message: `Invalid YAML: ${cause}.${advice}` } }
  }
  if (first)
    return faulty(
      first.code === 'BLOCK_AS_IMPLICIT_KEY' ? 'a colon and a space inside an unquoted value' : first.message,
    )
  if (document.contents && !isMap(document.contents))
    return faulty('the frontmatter must be keys with values')
  try {
    return { start, root: document.contents, value: document.toJS() ?? {} }
  } catch {
    return faulty('an unquoted value starts with *')
  }
}

/** Stands for a value that could not be parsed, and has been reported. */
export const SPOILED = Symbol('spoiled')

function offsetOf(node: unknown, [step, ...rest]: Location, nearest = 0): number {
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined
  const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined
  const offset = ((pair?.key ?? item) as Node | undefined)?.range?.[0]
  return offset === undefined ? nearest : offsetOf(pair?.value ?? item, rest, offset)
}
