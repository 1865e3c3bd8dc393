import { constants } from 'node:fs'
import { dirname } from 'node:path'
import { z } from 'zod'
import { diffText, summarizeEdit } from './edit-summary.ts'
import { filePath, makeFolders, overwrite, resolvePath, withFile } from './files.ts'
import { defineTool } from './tool.ts'

export const createFile = defineTool({
  name: 'create_file',
  kind: 'create',
  description:
    'Write a whole file, making its folders as needed. It replaces a file that is already there; to change part of one, use replace_string_in_file.',
  input: z.object({ filePath, content: z.string() }),
  subject: (input) => input.filePath,
  async prepare(input, context) {
    const path = await resolvePath(context, input.filePath)
    return {
      effect: { kind: 'write', path, diff: diffText('', input.content).join('\n') },
      async run() {
        await makeFolders(dirname(path))
        return withFile(path, constants.O_RDWR | constants.O_CREAT, async (file) => {
          const before = await file.readFile('utf8')
          await overwrite(file, Buffer.from(input.content))
          const output = `${before === '' ? 'Created' : 'Replaced'} ${input.filePath}.`
          return { ok: true, output, edit: summarizeEdit(before, input.content) }
        })
      },
    }
  },
})
