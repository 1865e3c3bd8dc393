import { isUtf8 } from 'node:buffer'
import { constants } from 'node:fs'
import { z } from 'zod'
import { splitText } from '#shared/editor.ts'
import type { ToolResult } from '#shared/events.ts'
import { isNotebook } from '#shared/notebook.ts'
import type { Image } from '#shared/target.ts'
import { count, megabytes } from '#shared/words.ts'
import { decodeText } from '../../base/git/lines.ts'
import { saveImage } from '../../base/store/images.ts'
import { filePath, fingerprints, requireText, resolvePath, withFile } from './files.ts'
import { Listing } from './listing.ts'
import { cellsAsText } from './notebook.ts'
import { defineTool, type ToolContext, ToolError } from './tool.ts'

/** By their first bytes, since a provider refuses an image that is not what it is called. */
const IMAGES: [RegExp, Image['mimeType']][] = [
  [/^89504e470d0a/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^474946383[79]61/, 'image/gif'],
  [/^52494646.{8}57454250/, 'image/webp'],
]

const NOT_UTF8 =
  'The file is not UTF-8, so some characters show as \uFFFD. Leave those out of any oldString, or convert it with iconv to read them.'

export const readFile = defineTool({
  name: 'read_file',
  source: 'read',
  reference: 'readFile',
  kind: 'read',
  description:
    'Read a text file, a notebook or an image. Each line comes after its number and a tab, which are not in the file.',
  input: z.object({ filePath, startLine: z.int().min(0).optional(), endLine: z.int().min(1).optional() }),
  forHooks: (output) => output.replace(/^\d+\t/gm, ''),
  subject: (input) => input.filePath,
  async prepare(input, context) {
    const { path, named } = resolvePath(context, input.filePath)
    return {
      effect: { kind: 'read', path, named },
      async run() {
        const content = await withFile(path, constants.O_RDONLY, (file) => file.readFile())
        const mimeType = IMAGES.find(([start]) => start.test(content.toString('hex', 0, 12)))?.[1]
        if (mimeType) return imageResult(content, mimeType, context)
        requireText(content)
        const unit = isNotebook(path) ? 'cell' : 'line'
        const items = unit === 'cell' ? cellsAsText(content) : splitText(decodeText(content))
        const first = input.startLine || 1
        if (first > Math.max(items.length, 1))
          throw new ToolError(`The file has only ${count(items.length, unit)}.`)
        if (first > (input.endLine ?? first)) throw new ToolError('endLine comes before startLine.')
        const listing = new Listing(context.resultLimit)
        const longest = Math.floor(context.resultLimit / (unit === 'cell' ? 2 : 5))
        const shown = (item: string, index: number) =>
          (unit === 'line' ? `${first + index}\t` : '') +
          (item.length > longest ? `${item.slice(0, longest)} [${unit} cut]` : item)
        listing.addAll(items.slice(first - 1, input.endLine).map(shown))
        const result = listing.result({
          whenEmpty: 'The file is empty.',
          whenCut: `Cut at the size limit. The file has ${count(items.length, unit)}; go on with startLine ${first + listing.lines.length}.`,
        })
        const notes = [
          result.note,
          unit === 'cell' && 'Change it with edit_notebook_file.',
          !isUtf8(content) && NOT_UTF8,
        ]
        // A few lines of a file that has changed do not show what is new in it.
        const isPart = first > 1 || (input.endLine ?? items.length) < items.length
        const seen = isPart && context.seen(path) ? undefined : fingerprints(context, [[path, content]])
        return { ...result, note: notes.filter(Boolean).join(' ') || undefined, seen }
      },
    }
  },
})

function imageResult(
  content: Buffer,
  mimeType: Image['mimeType'],
  { settings, workspace }: ToolContext,
): ToolResult {
  const most = settings.get('coppice.limits.imageBytes')
  if (content.length > most)
    throw new ToolError(
      `The image is past the limit of ${megabytes(most)}. Make a smaller copy with a command.`,
    )
  const images = [saveImage(workspace.folders, { mimeType, data: content.toString('base64') })]
  return {
    ok: true,
    output: `An image (${mimeType}). A model that takes no images gets only this line.`,
    images,
  }
}
