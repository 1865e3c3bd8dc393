import { z } from 'zod'
import type { ToolResult } from '#shared/events.ts'
import { count } from '#shared/words.ts'
import { resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { globMatcher, ripgrep } from './ripgrep.ts'
import { defineTool, type ToolContext, ToolError } from './tool.ts'

/** Past this, the counts by file say more than the lines would. */
const MOST_BYTES = 8000
const MOST_FILES_COUNTED = 30

const FORMAT = [
  '--null',
  '--no-heading',
  '--max-columns=200',
  '--max-columns-preview',
  '--smart-case',
  '--crlf',
]

const input = z.object({
  query: z.string().min(1),
  isRegexp: z.boolean().optional(),
  includePattern: z.string().optional().describe('A glob or a folder.'),
  context: z.int().min(0).max(20).optional().describe('Lines around each match.'),
  output: z.enum(['lines', 'files', 'count']).optional(),
})

type Input = z.infer<typeof input>

export const grepSearch = defineTool({
  name: 'grep_search',
  source: 'search',
  reference: 'textSearch',
  kind: 'search',
  description:
    'Search the text of the files, but for ignored ones. Case matters only if the query has a capital.',
  input,
  subject: ({ query }) => query,
  async prepare(call, context) {
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const found = await search(call, context)
        if (found) return found
        const isPattern = call.isRegexp === undefined && /[|*+?^$[\\]/.test(call.query)
        const asPattern =
          isPattern && (await search({ ...call, isRegexp: true }, context).catch(() => undefined))
        if (!asPattern) return { ok: true, output: await whyNone(call, context) }
        return { ...asPattern, note: `It was read as a regular expression. ${asPattern.note ?? ''}`.trim() }
      },
    }
  },
})

/** Undefined if nothing matches. */
async function search(
  { query, isRegexp, includePattern = '', context: around = 0, output = 'lines' }: Input,
  context: ToolContext,
): Promise<ToolResult | undefined> {
  const included = globMatcher(context, includePattern)
  const wanted = [...FORMAT, ...(isRegexp ? [] : ['--fixed-strings']), `--regexp=${query}`]
  const each = (flags: string[], take: (path: string, rest: string) => boolean) =>
    ripgrep(context, [...wanted, ...flags], (line) => {
      const [path = '', rest] = line.split('\0')
      return rest === undefined || !included(path) || take(path, rest)
    })
  async function counted() {
    const counts: { path: string; lines: number }[] = []
    await each(
      ['--count', '--with-filename'],
      (path, lines) => counts.push({ path, lines: Number(lines) }) > 0,
    )
    return counts.sort((a, b) => b.lines - a.lines || (a.path < b.path ? -1 : 1))
  }
  const listing = new Listing(Math.min(context.resultLimit, MOST_BYTES * (around ? 2 : 1)))
  if (output === 'lines')
    await each(['--line-number', `--context=${around}`], (path, rest) => listing.add(`${path}:${rest}`))
  else
    listing.addAll(
      (await counted()).map(({ path, lines }) => (output === 'count' ? `${path}:${lines}` : path)),
    )
  const result = listing.result({ whenEmpty: '', whenCut: 'There are more matches. Narrow the search.' })
  if (!result.note || output !== 'lines') return result.output || result.note ? result : undefined
  const counts = await counted()
  const total = count(
    counts.reduce((sum, { lines }) => sum + lines, 0),
    'line',
  )
  const most = counts.slice(0, MOST_FILES_COUNTED).map(({ path, lines }) => `${path} ${lines}`)
  return {
    ...result,
    note: `${result.note} In all, ${total} in ${count(counts.length, 'file')}, the most in: ${most.join(', ')}`,
  }
}

async function whyNone({ includePattern }: Input, context: ToolContext): Promise<string> {
  if (!includePattern) return 'No matches.'
  const included = globMatcher(context, includePattern)
  let hasFiles = false
  await ripgrep(context, ['--files'], (path) => {
    hasFiles ||= included(path)
    return !hasFiles
  })
  if (hasFiles) return 'No matches.'
  throw new ToolError(
    `Nothing was searched: no file fits ${includePattern}. For ignored files, such as dependencies, use a command.`,
  )
}
