import { isUtf8 } from 'node:buffer'
import { constants } from 'node:fs'
import { z } from 'zod'
import { keepEndings } from '../git/lines.ts'
import { diffText, previewEdit, summarizeEdit } from './edit-summary.ts'
import { filePath, overwrite, readText, resolvePath, withFile } from './files.ts'
import { defineTool, ToolError } from './tool.ts'

export const replaceString = defineTool({
  name: 'replace_string_in_file',
  source: 'edit',
  reference: 'editFiles',
  kind: 'edit',
  description:
    'Replace one piece of text in a file. oldString must occur exactly once, so include enough of the lines around it, with their indentation.',
  input: z.object({ filePath, oldString: z.string().min(1), newString: z.string() }),
  subject: (input) => input.filePath,
  async prepare(input, context) {
    const { path, named } = resolvePath(context, input.filePath)
    return {
      effect: { kind: 'write', path, named },
      preview: () =>
        previewEdit(
          path,
          (before) => `${replaceOnce(before, input.oldString, input.newString)}`,
          diffText(input.oldString, input.newString),
        ),
      run: () =>
        withFile(path, constants.O_RDWR, async (file) => {
          const before = await readText(file)
          const after = replaceOnce(before, input.oldString, input.newString)
          await overwrite(file, after)
          return {
            ok: true,
            output: `Edited ${input.filePath}.`,
            edit: summarizeEdit(`${before}`, `${after}`),
          }
        }),
    }
  },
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
    throw new ToolError('oldString is not in the file. Read the file again and copy the text exactly.')
  if (text.includes(wanted, found + 1))
    throw new ToolError('oldString occurs more than once. Add lines around it to pick one.')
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
  const replacement = keepEndings(
    content.subarray(start, end),
    Buffer.from(newString),
    usesCrlf ? '\r\n' : '\n',
  )
  return Buffer.concat([content.subarray(0, start), replacement, content.subarray(end)])
}

/** Moves on by `characters`, counting CRLF as one. */
function advance(bytes: string, from: number, characters: number): number {
  let offset = from
  for (let step = 0; step < characters; step++) offset += bytes.startsWith('\r\n', offset) ? 2 : 1
  return offset
}
