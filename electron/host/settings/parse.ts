import {
  findNodeAtLocation,
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import type { z } from 'zod'

export type Parsed<Values> = { values: Values } | { line: number; fault: string }

export function parseSettings<Values>(text: string, schema: z.ZodType<Values>): Parsed<Values> {
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) {
    const words = printParseErrorCode(errors[0].error).replace(
      /\B[A-Z]/g,
      (letter) => ` ${letter.toLowerCase()}`,
    )
    return { line: lineAt(errors[0].offset), fault: `${words}.` }
  }
  const result = schema.safeParse(root ? getNodeValue(root) : {})
  if (result.success) return { values: result.data }
  const issue = result.error.issues[0]
  const path = (issue?.path ?? []) as (string | number)[]
  // A missing key has no node of its own; its parent is the nearest place to point at.
  const node = root && (findNodeAtLocation(root, [...path]) ?? findNodeAtLocation(root, path.slice(0, -1)))
  const message = (issue?.code === 'invalid_key' ? issue.issues[0] : issue)?.message ?? ''
  const fault = [path.join(' > '), message.replace(/\.?$/, '.')].filter(Boolean).join(': ')
  return { line: lineAt(node?.offset ?? 0), fault }
}
