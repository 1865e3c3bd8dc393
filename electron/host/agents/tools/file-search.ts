import { z } from 'zod'
import { resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { globMatcher, ripgrep } from './ripgrep.ts'
import { defineTool } from './tool.ts'

export const fileSearch = defineTool({
  name: 'file_search',
  source: 'search',
  reference: 'fileSearch',
  kind: 'search',
  description: 'Find files in the worktree by name. Ignored files are left out.',
  input: z.object({ query: z.string().min(1).describe('A glob, such as "*.test.ts" or "src/**/index.*".') }),
  subject: (input) => input.query,
  async prepare(input, context) {
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const matches = globMatcher(context, input.query)
        const listing = new Listing(context.resultLimit)
        await ripgrep(context, ['--files'], (path) => !matches(path) || listing.add(path))
        listing.lines.sort()
        return listing.result({
          whenEmpty: 'No file matches.',
          whenCut: 'More files match. Narrow the pattern.',
        })
      },
    }
  },
})
