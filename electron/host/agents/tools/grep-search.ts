import { z } from 'zod'
import { resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { globMatcher, ripgrep } from './ripgrep.ts'
import { defineTool } from './tool.ts'

export const grepSearch = defineTool({
  name: 'grep_search',
  source: 'search',
  reference: 'textSearch',
  kind: 'search',
  description:
    'Search the text of the files in the worktree. Results are path:line:text. Case matters only if the query has a capital letter. Ignored files are left out.',
  input: z.object({
    query: z.string().min(1),
    isRegexp: z.boolean().optional().describe('Read the query as a regular expression.'),
    includePattern: z.string().optional().describe('Search only files that match this glob, or this folder.'),
  }),
  subject: (input) => input.query,
  async prepare(input, context) {
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const included = globMatcher(context, input.includePattern ?? '')
        const listing = new Listing(context.resultLimit)
        const format = [
          '--null',
          '--line-number',
          '--no-heading',
          '--max-columns=300',
          '--max-columns-preview',
        ]
        const query = [
          ...(input.isRegexp ? [] : ['--fixed-strings']),
          '--smart-case',
          '--crlf',
          `--regexp=${input.query}`,
        ]
        await ripgrep(context, [...format, ...query], (line) => {
          const [path = '', match] = line.split('\0')
          return match === undefined || !included(path) || listing.add(`${path}:${match}`)
        })
        return listing.result({
          whenEmpty: 'No matches.',
          whenCut: 'There are more matches. Narrow the search.',
        })
      },
    }
  },
})
