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
  description: 'Find files by name, but for ignored ones.',
  input: z.object({ query: z.string().min(1).describe('A glob, or part of a name.') }),
  subject: (input) => input.query,
  async prepare(input, context) {
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const [fits, isReadable] = [globMatcher(context, input.query), globMatcher(context, '')]
        const part = input.query.toLowerCase()
        const matches = (path: string) =>
          fits(path) || (path.toLowerCase().includes(part) && isReadable(path))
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
