import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import type { z } from 'zod'
import { lineAt } from '#shared/words.ts'
import { patternIn } from './permission-schema.ts'

export type Shape = Record<string, z.ZodType>

export interface Parsed {
  /** The keys that are there and valid. */
  values: Record<string, unknown>
  flaw?: { line: number; fault: string }
  /** The flaw spoils nothing but itself. */
  harmless?: boolean
}

export const describeSyntaxError = ({ error }: ParseError) =>
  printParseErrorCode(error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)

/** Unknown keys are let through, so that a file shared with VS Code or a newer Coppice still loads. */
export function parseSettings(text: string, shape: Shape): Parsed {
  const flawAt = (offset: number, fault: string) => ({
    line: lineAt(text, offset),
    fault,
  })
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) {
    const words = describeSyntaxError(errors[0])
    return { values: {}, flaw: flawAt(errors[0].offset, `${words}. Correct it and save the file as UTF-8.`) }
  }
  if (root && root.type !== 'object') return { values: {}, flaw: flawAt(root.offset, 'Expected an object.') }
  const parsed: Parsed = { values: {} }
  let warning: Parsed['flaw']
  for (const [key, node] of properties(root)) {
    const result = Object.hasOwn(shape, key) ? shape[key]?.safeParse(getNodeValue(node)) : undefined
    if (result?.success) {
      parsed.values[key] = result.data
      const bad = findBadPattern(key, result.data)
      if (bad) warning ??= flawAt(findNodeAtLocation(node, [bad.name])?.offset ?? 0, bad.fault)
    }
    if (!result?.error) continue
    const path = (result.error.issues[0]?.path ?? []) as (string | number)[]
    // A missing key has no node of its own; its parent is the nearest place to point at.
    const place = findNodeAtLocation(node, [...path]) ?? findNodeAtLocation(node, path.slice(0, -1)) ?? node
    parsed.flaw ??= flawAt(place.offset, describeFault(key, result.error))
  }
  return parsed.flaw || !warning ? parsed : { ...parsed, flaw: warning, harmless: true }
}

/** A terminal rule whose pattern can never match. The rules beside it still hold. */
export function findBadPattern(key: string, value: unknown): { name: string; fault: string } | undefined {
  if (key !== 'chat.tools.terminal.autoApprove') return undefined
  const name = Object.keys(value ?? {}).find((one) => patternIn(one) === 'unusable')
  return name
    ? {
        name,
        fault: `${key} > ${name}: This pattern is invalid or matches the empty string, so it is ignored.`,
      }
    : undefined
}

function inWords(issue?: z.core.$ZodIssue): string {
  if (issue?.code === 'too_big' && issue.origin === 'number' && issue.inclusive)
    return `Use at most ${issue.maximum}`
  if (issue?.code === 'too_small' && issue.origin === 'number')
    return `Use ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
  if (issue?.code === 'invalid_type' && issue.expected === 'number') return 'Use a number'
  if (issue?.code === 'invalid_type' && issue.expected === 'int') return 'Use a whole number'
  return issue?.message ?? ''
}

export function describeFault(key: string, { issues: [issue] }: z.ZodError): string {
  const message = inWords(issue?.code === 'invalid_key' ? issue.issues[0] : issue)
  return `${[key, ...(issue?.path ?? [])].join(' > ')}: ${message.replace(/\.?$/, '.')}`
}

const FILE_SYSTEM = 'chat.agent.sandbox.fileSystem'

function properties(object: Node | undefined, prefix = ''): [string, Node][] {
  return (object?.children ?? []).flatMap(({ children: [name, value] = [] }): [string, Node][] => {
    const key = `${prefix}${name?.value}`.replace('sandbox.FileSystem', 'sandbox.fileSystem')
    if (key === FILE_SYSTEM && value?.type === 'object') return properties(value, `${key}.`)
    return value ? [[key, value]] : []
  })
}
