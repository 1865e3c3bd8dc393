import { type ParseError, printParseErrorCode } from 'jsonc-parser'
import type { z } from 'zod'
import { shorten } from '#shared/words.ts'

export const describeSyntaxError = ({ error }: ParseError) =>
  printParseErrorCode(error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)

const EXPECTED: Record<string, string> = {
  number: 'Use a number',
  int: 'Use a whole number',
  boolean: 'Use true or false',
  string: 'Use text, in quotes',
  array: 'Use a list, such as ["one", "two"]',
  object: 'Use an object, in braces',
  record: 'Use an object, in braces',
}

function inWords(issue?: z.core.$ZodIssue): string {
  if (issue?.code === 'invalid_key') return inWords(issue.issues[0])
  if (issue?.code === 'too_big' && issue.origin === 'number' && issue.inclusive)
    return `Use at most ${issue.maximum}`
  if (issue?.code === 'too_small' && issue.origin === 'number')
    return `Use ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
  if (issue?.code === 'invalid_value')
    return `Use one of ${issue.values.map((value) => JSON.stringify(value)).join(', ')}`
  return (issue?.code === 'invalid_type' && EXPECTED[issue.expected]) || (issue?.message ?? '')
}

export const describeIssue = (issue: z.core.$ZodIssue) => inWords(issue).replace(/\.?$/, '.')

/** With what stands there, since the cause may be a character that looks right or cannot be seen. */
export function explainSyntaxError(text: string, error: ParseError): string {
  const found = text.slice(error.offset, error.offset + error.length)
  if (/[\0\uFFFD]/.test(found)) return 'This is not UTF-8. Save the file as UTF-8.'
  const words = describeSyntaxError(error)
  if (words === 'Comma expected') return `${words}. Add one after the entry before this.`
  if (words === 'Invalid escape character') return `${words}. Write a backslash as two.`
  if (words !== 'Invalid symbol') return `${words}.`
  if (/^['‘’“”„]/.test(found)) return `${words} ${found[0]}. Use straight double quotes.`
  const unseen = /[\p{Z}\p{C}]/u.exec(found)?.[0].codePointAt(0)
  if (unseen)
    return `${words} U+${unseen.toString(16).toUpperCase().padStart(4, '0')}, which cannot be seen. Delete it.`
  return `${words} "${shorten(found, 12)}". Text needs double quotes, and a comment starts with //.`
}
