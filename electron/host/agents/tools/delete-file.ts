import { z } from 'zod'
import { prepareEdits } from './file-edits.ts'
import { filePath } from './files.ts'
import { defineTool } from './tool.ts'

export const deleteFile = defineTool({
  name: 'delete_file',
  source: 'edit',
  reference: 'editFiles',
  kind: 'delete',
  description: 'Delete one file or symbolic link. For a folder, use a command.',
  input: z.object({ filePath }),
  subject: (input) => input.filePath,
  prepare: async ({ filePath: name }, context) => prepareEdits([{ kind: 'delete', name }], context),
})
