import { z } from 'zod'
import { readablePaths } from '../../runtime/policy/readable.ts'
import { resolvePath } from './files.ts'
import { currentTrees } from './get-changed-files.ts'
import { Listing } from './listing.ts'
import { defineTool } from './tool.ts'

const MOST_HITS = 8

export const semanticSearch = defineTool({
  name: 'semantic_search',
  source: 'search',
  reference: 'codebase',
  kind: 'search',
  description:
    'Find the passages of the worktree that best fit a question or some keywords, the best first. Use it when you do not know the exact text.',
  input: z.object({ query: z.string().min(1) }),
  subject: ({ query }) => query,
  async prepare({ query }, context) {
    const { layout, session, workspace: trees, embedder, signal } = context
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const { searchCodebase } = await import('../../extensions/codebase/search.ts')
        const [indexFile, isReadable] = [
          layout.codebaseIndex(session.workspace.repositoryId),
          readablePaths(context.rules()),
        ]
        const { hits, note } = await searchCodebase(
          { indexFile, trees, ...(await currentTrees(context)), isReadable, embedder, signal },
          query,
        )
        const listing = new Listing(context.resultLimit)
        listing.addAll(
          hits
            .slice(0, MOST_HITS)
            .map(({ path, start, end, text }) => `[${path}:${start}-${end}]\n${text}\n`),
        )
        return { ...listing.result({ whenEmpty: 'Nothing fits. Try other words.', whenCut: '' }), note }
      },
    }
  },
})
