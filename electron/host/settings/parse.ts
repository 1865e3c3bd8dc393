import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import type { z } from 'zod'

export type Shape = Record<string, z.ZodType>

export interface Parsed {
  /** The keys that are there and valid. */
  values: Record<string, unknown>
  flaw?: { line: number; fault: string }
}

/** Unknown keys are let through, so that a file shared with VS Code or a newer Coppice still loads. */
export function parseSettings(text: string, shape: Shape): Parsed {
  const flawAt = (offset: number, fault: string) => ({
    line: text.slice(0, offset).split('\n').length,
    fault,
  })
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) {
    const words = printParseErrorCode(errors[0].error).replace(
      /\B[A-Z]/g,
      (letter) => ` ${letter.toLowerCase()}`,
    )
    return { values: {}, flaw: flawAt(errors[0].offset, `${words}.`) }
  }
  if (root && root.type !== 'object') return { values: {}, flaw: flawAt(root.offset, 'Expected an object.') }
  const parsed: Parsed = { values: {} }
  for (const [key, node] of properties(root)) {
    const result = Object.hasOwn(shape, key) ? shape[key]?.safeParse(getNodeValue(node)) : undefined
    if (result?.success) parsed.values[key] = result.data
    if (!result?.error) continue
    const path = (result.error.issues[0]?.path ?? []) as (string | number)[]
    // A missing key has no node of its own; its parent is the nearest place to point at.
    const place = findNodeAtLocation(node, [...path]) ?? findNodeAtLocation(node, path.slice(0, -1)) ?? node
    parsed.flaw ??= flawAt(place.offset, describeFault(key, result.error))
  }
  return parsed
}

export function describeFault(key: string, { issues: [issue] }: z.ZodError): string {
  const message = (issue?.code === 'invalid_key' ? issue.issues[0] : issue)?.message ?? ''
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
