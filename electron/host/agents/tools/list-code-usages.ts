import { z } from 'zod'
import { messageOf } from '#shared/problem.ts'
import { readWorktreeText } from '../../runtime/policy/readable.ts'
import { filePath, resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { defineTool, ToolError } from './tool.ts'

/** The first few may be in comments, of which a server knows nothing. */
const MOST_TRIES = 5

export const listCodeUsages = defineTool({
  name: 'list_code_usages',
  source: 'search',
  reference: 'usages',
  kind: 'usages',
  description: 'List the definition of a symbol and every reference to it, by a language server.',
  input: z.object({
    symbolName: z.string().min(1),
    filePath: filePath.describe('A file that defines or uses it.'),
    line: z.int().min(1).optional().describe('A line there that has it.'),
  }),
  subject: (input) => input.symbolName,
  async prepare({ symbolName, ...input }, context) {
    const { workspace, languages, rules, settings } = context
    const read = (name: string) => readWorktreeText(rules(), name, settings.get('coppice.limits.diffBytes'))
    return {
      effect: { kind: 'read', ...resolvePath(context, input.filePath) },
      async run() {
        const { path, text } = await read(input.filePath)
        const name = new RegExp(
          `(?<![\\p{L}\\d_$])${RegExp.escape(symbolName.replace(/^.*\./, ''))}(?![\\p{L}\\d_$])`,
          'u',
        )
        const positions = text
          .split('\n')
          .map((content, index) => ({ line: index + 1, column: content.search(name) + 1 }))
          .filter(({ line, column }) => column > 0 && line === (input.line ?? line))
        if (positions.length === 0)
          throw new ToolError(`${symbolName} is not in ${path}${input.line ? ` on line ${input.line}` : ''}.`)
        const listing = new Listing(context.resultLimit)
        for (const position of positions.slice(0, MOST_TRIES)) {
          const places = await languages.usages(workspace, { path, ...position }).catch((error) => {
            throw new ToolError(`${messageOf(error)} Use grep_search.`)
          })
          for (const [file, inFile] of Map.groupBy(places, (place) => place.path)) {
            const lines = (await read(file).catch(() => undefined))?.text.split('\n')
            for (const line of new Set(lines && inFile.map((place) => place.line)))
              listing.add(`${file}:${line}:${lines?.[line - 1]?.trim().slice(0, 300)}`)
          }
          if (places.length > 0) break
        }
        return listing.result({
          whenEmpty: 'The language server knows of no usage.',
          whenCut: 'There are more.',
        })
      },
    }
  },
})
