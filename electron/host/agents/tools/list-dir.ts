import { readdir } from 'node:fs/promises'
import { z } from 'zod'
import { insideFolder } from '../../workspace/worktrees/anchored.ts'
import { resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { defineTool } from './tool.ts'

export const listDir = defineTool({
  name: 'list_dir',
  source: 'search',
  reference: 'listDirectory',
  kind: 'list',
  description: 'List a folder.',
  input: z.object({ path: z.string().optional() }),
  subject: (input) => input.path || '.',
  async prepare(input, context) {
    const { path, named } = resolvePath(context, input.path ?? '.')
    return {
      effect: { kind: 'read', path, named },
      async run() {
        const entries = await insideFolder(path, (anchor) => readdir(anchor, { withFileTypes: true }))
        const names = entries
          .filter(({ name }) => name !== '.git')
          .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
        const listing = new Listing(context.resultLimit)
        listing.addAll(names.sort())
        return listing.result({
          whenEmpty: 'The folder is empty.',
          whenCut: 'There are more entries. Use file_search.',
        })
      },
    }
  },
})
