import { isUtf8 } from 'node:buffer'
import { constants } from 'node:fs'
import { dirname } from 'node:path'
import { z } from 'zod'
import { keepByteOrderMark, keepEndings } from '../git/lines.ts'
import { makeFolders } from '../worktrees/anchored.ts'
import { diffText, previewEdit, summarizeEdit } from './edit-summary.ts'
import { filePath, overwrite, readText, resolvePath, withFile } from './files.ts'
import { defineTool, ToolError } from './tool.ts'

export const createFile = defineTool({
  name: 'create_file',
  source: 'edit',
  reference: 'createFile',
  kind: 'create',
  description:
    'Write a whole file, making its folders as needed. It replaces a file that is already there; to change part of one, use replace_string_in_file.',
  input: z.object({ filePath, content: z.string() }),
  subject: (input) => input.filePath,
  async prepare(input, context) {
    const { path, named } = resolvePath(context, input.filePath)
    return {
      effect: { kind: 'write', path, named },
      preview: () => previewEdit(path, () => input.content, diffText('', input.content)),
      async run() {
        await makeFolders(dirname(path))
        return withFile(path, constants.O_RDWR | constants.O_CREAT, async (file) => {
          const before = await readText(file)
          const after = respell(before, input.content)
          await overwrite(file, after)
          const output = `${before.length === 0 ? 'Created' : 'Replaced'} ${input.filePath}.`
          return { ok: true, output, edit: summarizeEdit(`${before}`, `${after}`) }
        })
      },
    }
  },
})

/** The model reads every line as ending in LF. Only content that has a CR of its own is taken as it is. */
function respell(before: Buffer, content: string): Buffer {
  if (!isUtf8(before)) {
    throw new ToolError(
      'The file is not UTF-8, so writing it whole would change its encoding. Use replace_string_in_file.',
    )
  }
  const wanted = keepByteOrderMark(before, Buffer.from(content))
  return content.includes('\r') ? wanted : keepEndings(before, wanted)
}
