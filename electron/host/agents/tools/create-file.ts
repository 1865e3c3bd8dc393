import { z } from 'zod'
import { prepareEdits } from './file-edits.ts'
import { filePath } from './files.ts'
import { defineTool } from './tool.ts'

export const createFile = defineTool({
  name: 'create_file',
  source: 'edit',
  reference: 'createFile',
  kind: 'create',
  description: 'Write a whole file, new or not.',
  input: z.object({ filePath, content: z.string() }),
  subject: (input) => input.filePath,
  prepare: async ({ filePath: name, content }, context) =>
    prepareEdits([{ kind: 'write', name, content }], context),
})
