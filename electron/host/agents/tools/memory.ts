import { z } from 'zod'
import { splitText } from '#shared/editor.ts'
import type { ToolResult } from '#shared/events.ts'
import { PLAN_PATH } from '#shared/memory.ts'
import { isMemoryOn } from '../../extensions/memory/insights.ts'
import { ownerOf } from '../../extensions/memory/memory.ts'
import { summarizeEdit } from './edit-summary.ts'
import { Listing } from './listing.ts'
import { replaceOnce } from './replace-string.ts'
import { defineTool, type ToolContext, ToolError } from './tool.ts'

const input = z.object({
  command: z.enum(['view', 'create', 'str_replace', 'insert', 'delete', 'rename']),
  path: z.string().optional().describe('A file, or for view and delete a folder too.'),
  view_range: z.array(z.int()).length(2).optional().describe('For view: the first and last line.'),
  file_text: z.string().optional().describe('For create, which fails if the file is there.'),
  old_str: z.string().optional().describe('For str_replace. It must occur once.'),
  new_str: z.string().optional(),
  insert_line: z.int().min(0).optional().describe('For insert: the line to insert after, or 0.'),
  insert_text: z.string().optional(),
  old_path: z.string().optional().describe('For rename, within one scope.'),
  new_path: z.string().optional(),
})

type Input = z.infer<typeof input>

const pathOf = ({ command, path, old_path }: Input) =>
  (command === 'rename' ? (old_path ?? path) : path) ?? '/memories/'

function needed<Key extends keyof Input>(call: Input, key: Key): NonNullable<Input[Key]> {
  const value = call[key]
  if (value === undefined) throw new ToolError(`${call.command} needs ${key}.`)
  return value
}

export const memoryTool = defineTool({
  name: 'memory',
  source: 'vscode',
  reference: 'memory',
  kind: 'memory',
  kindOf: ({ command }) => (command === 'view' ? 'recall' : 'memory'),
  hint: "keep notes, such as the user's preferences",
  description:
    "Keep notes in files outside the repository. /memories/ is for the user's lasting preferences, and goes to every session, so keep it short. /memories/repo/ is shared by all sessions on this repository. /memories/session/ is for this session alone. Never store a secret.",
  input,
  subject: pathOf,
  async prepare(call, context) {
    if (!isMemoryOn(context.rules()) && (pathOf(call) !== PLAN_PATH || call.command === 'rename'))
      throw new ToolError(`Memory is turned off. Only ${PLAN_PATH} can be used.`)
    return { effect: { kind: 'none' }, run: async () => perform(call, context) }
  },
})

function perform(call: Input, context: ToolContext): ToolResult {
  const { memory } = context
  const [path, owner] = [pathOf(call), ownerOf(context.session)]
  const before = call.command === 'delete' ? undefined : memory.read(path, owner)
  switch (call.command) {
    case 'view':
      return before === undefined ? viewFolder(path, context) : viewFile(before, call, context)
    case 'delete':
      memory.remove(path, owner)
      return { ok: true, output: `Deleted ${path}.` }
    case 'rename':
      memory.rename(path, needed(call, 'new_path'), owner)
      return { ok: true, output: `Renamed it to ${call.new_path}.` }
    default: {
      const after = rewritten(call, before)
      memory.write(path, owner, after)
      return { ok: true, output: `Saved ${path}.`, edit: summarizeEdit([{ before: before ?? '', after }]) }
    }
  }
}

function rewritten(call: Input, before?: string): string {
  if (call.command === 'create') {
    if (before !== undefined) throw new ToolError('The file is already there. Edit it, or delete it first.')
    return needed(call, 'file_text')
  }
  if (before === undefined) throw new ToolError('There is no such file. Create it.')
  if (call.command === 'str_replace')
    return `${replaceOnce(Buffer.from(before), needed(call, 'old_str'), call.new_str ?? '')}`
  const [lines, after] = [before.split('\n'), needed(call, 'insert_line')]
  if (after > lines.length)
    throw new ToolError(`insert_line is past the end. It can be 0 to ${lines.length}.`)
  return lines.toSpliced(after, 0, needed(call, 'insert_text').replace(/\n$/, '')).join('\n')
}

function viewFile(
  text: string,
  { view_range: [first = 1, last = -1] = [] }: Input,
  { resultLimit }: ToolContext,
): ToolResult {
  const listing = new Listing(resultLimit)
  const numbered = splitText(text).map((line, index) => `${index + 1}\t${line}`)
  listing.addAll(numbered.slice(Math.max(first, 1) - 1, last < 0 ? undefined : last))
  return listing.result({
    whenEmpty: 'There are no such lines.',
    whenCut: 'Cut at the size limit. Go on with view_range.',
  })
}

function viewFolder(path: string, { memory, session, resultLimit }: ToolContext): ToolResult {
  const inside = memory
    .list(ownerOf(session))
    .filter((file) => file.path.startsWith(path.replace(/^\/*(.*?)\/*$/, '/$1/')))
  if (inside.length === 0 && !memory.locate(path, ownerOf(session)).isRoot)
    throw new ToolError(`There is no ${path}.`)
  const listing = new Listing(resultLimit)
  listing.addAll(inside.map((file) => `${file.path} (${file.bytes} bytes)`))
  return listing.result({ whenEmpty: 'No memory files are there yet.', whenCut: 'There are more files.' })
}
