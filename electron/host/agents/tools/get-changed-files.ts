import { z } from 'zod'
import { displayPath } from '../../base/git/byte-path.ts'
import { diffTrees } from '../../base/git/trees.ts'
import { readablePaths } from '../../runtime/policy/readable.ts'
import { filesOf } from '../../workspace/checkpoints/checkpoints.ts'
import { transact } from '../../workspace/checkpoints/transaction.ts'
import { resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { defineTool, type ToolContext } from './tool.ts'

export async function currentTrees(context: ToolContext): Promise<{ baseTree: string; tree: string }> {
  const { workspace, log } = context
  const { canonicalTree } = await transact(context, workspace, (transaction) => transaction.glance())
  return { baseTree: filesOf(log, workspace).baseTree, tree: canonicalTree }
}

export const getChangedFiles = defineTool({
  name: 'get_changed_files',
  source: 'search',
  reference: 'changes',
  kind: 'read',
  description:
    'Get all that this session has changed since its base, committed or not, as a list of files and a diff.',
  input: z.object({ namesOnly: z.boolean().optional() }),
  subject: () => 'the changes',
  async prepare({ namesOnly }, context) {
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const { git } = context.workspace.store
        const { baseTree, tree } = await currentTrees(context)
        const isReadable = readablePaths(context.rules())
        const listing = new Listing(context.resultLimit)
        const closed = []
        for (const change of await diffTrees(git, baseTree, tree)) {
          const path = displayPath(change.path)
          if (isReadable(path))
            listing.add(`${change.after ? (change.before ? 'Changed' : 'Added') : 'Deleted'} ${path}`)
          else closed.push(`:(exclude,literal)${path}`)
        }
        if (!namesOnly && listing.lines.length > 0) {
          const { text } = await git([
            '-c',
            'core.bigFileThreshold=200k',
            'diff-tree',
            '-r',
            '-p',
            '-D',
            baseTree,
            tree,
            '--',
            ...closed,
          ])
          listing.addAll(['', ...text.split('\n')])
        }
        return listing.result({
          whenEmpty: 'No file has changed.',
          whenCut: 'Cut at the size limit. Read the files for the rest.',
        })
      },
    }
  },
})
