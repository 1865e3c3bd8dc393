import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import { listed } from '#shared/words.ts'
import { keepEndings } from '../../base/git/lines.ts'
import { diffText } from './edit-summary.ts'
import { prepareEdits } from './file-edits.ts'
import { filePath } from './files.ts'
import { linesOfMatches, nearestText } from './near-miss.ts'
import type { FileEdit } from './staging.ts'
import { defineTool, ToolError } from './tool.ts'

const replacement = z.object({ filePath, oldString: z.string().min(1), newString: z.string() })

function editFor({ filePath: name, oldString, newString }: z.infer<typeof replacement>): FileEdit {
  const change = (before: Buffer) => replaceOnce(before, oldString, newString)
  return { kind: 'change', name, change, sketch: diffText(oldString, newString) }
}

export const replaceString = defineTool({
  name: 'replace_string_in_file',
  source: 'edit',
  reference: 'editFiles',
  kind: 'edit',
  description: 'Change part of a file. oldString must occur exactly once, so include lines around it.',
  input: replacement,
  subject: (input) => input.filePath,
  prepare: async (input, context) => prepareEdits([editFor(input)], context),
})

export const multiReplaceString = defineTool({
  name: 'multi_replace_string_in_file',
  source: 'edit',
  reference: 'editFiles',
  kind: 'edit',
  description:
    'Make several replacements, in one file or many, each as replace_string_in_file does. They apply in order. If one fails, none is made.',
  input: z.object({ replacements: z.array(replacement).min(1) }),
  subject: ({ replacements }) => listed([...new Set(replacements.map((one) => one.filePath))]),
  prepare: async ({ replacements }, context) => prepareEdits(replacements.map(editFor), context),
})

/** Works on bytes, so everything outside the match stays as it is. */
export function replaceOnce(content: Buffer, oldString: string, newString: string): Buffer {
  if (oldString === newString) throw new ToolError('oldString and newString are the same.')
  if (!isUtf8(content) && Buffer.byteLength(newString) !== newString.length) {
    throw new ToolError('The file is not UTF-8, so text outside ASCII cannot be put in it safely.')
  }
  // The model reads every line as ending in LF, whatever the file uses.
  const bytes = content.toString('latin1')
  const text = bytes.replaceAll('\r\n', '\n')
  const wanted = Buffer.from(oldString).toString('latin1').replaceAll('\r\n', '\n')
  const found = text.indexOf(wanted)
  if (found === -1)
    throw new ToolError(`oldString is not in the file. ${nearestText(`${content}`, oldString)}`)
  if (text.includes(wanted, found + 1))
    throw new ToolError(
      `oldString occurs more than once, at lines ${linesOfMatches(text, wanted)}. Add lines around it to pick one.`,
    )
  const start = advance(bytes, 0, found)
  const endOfLine = bytes.indexOf('\n', start)
  const usesCrlf = bytes[(endOfLine === -1 ? bytes.lastIndexOf('\n') : endOfLine) - 1] === '\r'
  const end = advance(bytes, start, wanted.length)
  // In Shift JIS, GBK and Big5, the second byte of a character can look like a letter.
  if (!isUtf8(content) && (content[start - 1] ?? 0) >= 0x80 && (content[start] ?? 0) >= 0x40) {
    throw new ToolError(
      'The file is not UTF-8, and oldString may begin inside a character. Begin it at a space or a new line.',
    )
  }
  const respelled = keepEndings(
    content.subarray(start, end),
    Buffer.from(newString),
    usesCrlf ? '\r\n' : '\n',
  )
  return Buffer.concat([content.subarray(0, start), respelled, content.subarray(end)])
}

/** Moves on by `characters`, counting CRLF as one. */
function advance(bytes: string, from: number, characters: number): number {
  let offset = from
  for (let step = 0; step < characters; step++) offset += bytes.startsWith('\r\n', offset) ? 2 : 1
  return offset
}
