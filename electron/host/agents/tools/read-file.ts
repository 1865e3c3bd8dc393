import { constants } from 'node:fs'
import { z } from 'zod'
import { splitText } from '#shared/editor.ts'
import { count } from '#shared/words.ts'
import { decodeText } from '../../base/git/lines.ts'
import { filePath, fingerprints, readText, resolvePath, withFile } from './files.ts'
import { Listing } from './listing.ts'
import { defineTool, ToolError } from './tool.ts'

export const readFile = defineTool({
  name: 'read_file',
  source: 'read',
  reference: 'readFile',
  kind: 'read',
  description:
    'Read a text file, or a range of its lines. A long file is cut, and the result says where to go on from.',
  input: z.object({
    filePath,
    startLine: z.int().min(0).optional().describe('The first line, counting from 1.'),
    endLine: z.int().min(1).optional().describe('The last line, included.'),
  }),
  subject: (input) => input.filePath,
  async prepare(input, context) {
    const { path, named } = resolvePath(context, input.filePath)
    return {
      effect: { kind: 'read', path, named },
      async run() {
        const content = await withFile(path, constants.O_RDONLY, readText)
        const lines = splitText(decodeText(content))
        const first = input.startLine || 1
        if (first > Math.max(lines.length, 1))
          throw new ToolError(`The file has only ${count(lines.length, 'line')}.`)
        if (first > (input.endLine ?? first)) throw new ToolError('endLine comes before startLine.')
        const listing = new Listing(context.resultLimit)
        const longestLine = Math.floor(context.resultLimit / 5)
        const shown = (line: string) =>
          line.length > longestLine ? `${line.slice(0, longestLine)} [line cut]` : line
        listing.addAll(lines.slice(first - 1, input.endLine).map(shown))
        const result = listing.result({
          whenEmpty: 'The file is empty.',
          whenCut: `Cut at the size limit. The file has ${count(lines.length, 'line')}; go on with startLine ${first + listing.lines.length}.`,
        })
        // A few lines of a file that has changed do not show what is new in it.
        const isPart = first > 1 || (input.endLine ?? lines.length) < lines.length
        return isPart && context.seen(path)
          ? result
          : { ...result, seen: fingerprints(context, [[path, content]]) }
      },
    }
  },
})
