import { unlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { z } from 'zod'
import { insideFolder } from '../worktrees/anchored.ts'
import { previewEdit } from './edit-summary.ts'
import { filePath, resolveEntry } from './files.ts'
import { defineTool } from './tool.ts'

export const deleteFile = defineTool({
  name: 'delete_file',
  source: 'edit',
  reference: 'editFiles',
  kind: 'delete',
  description: 'Delete one file or symbolic link. For a folder, use a command.',
  input: z.object({ filePath }),
  subject: (input) => input.filePath,
  async prepare(input, context) {
    const { path, named } = resolveEntry(context, input.filePath)
    return {
      effect: { kind: 'write', path, named },
      preview: () => previewEdit(path, () => '', ['-The whole file is deleted.']),
      async run() {
        await insideFolder(dirname(path), (anchor) => unlink(join(anchor, basename(path))))
        return { ok: true, output: `Deleted ${input.filePath}.` }
      },
    }
  },
})
