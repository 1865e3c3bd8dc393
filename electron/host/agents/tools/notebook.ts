import { applyEdits, type JSONPath, modify } from 'jsonc-parser'
import { z } from 'zod'
import { describeOutput, notebookShape } from '#shared/notebook.ts'
import { messageOf } from '#shared/problem.ts'
import { count, shorten } from '#shared/words.ts'
import { decodeText } from '../../base/git/lines.ts'
import { newId } from '../../base/store/ids.ts'
import { diffText } from './edit-summary.ts'
import { prepareEdits } from './file-edits.ts'
import { filePath } from './files.ts'
import { defineTool, ToolError } from './tool.ts'

const LONGEST_OUTPUT = 1000

function parseNotebook(content: Buffer) {
  try {
    return notebookShape.parse(JSON.parse(decodeText(content)))
  } catch (error) {
    const why = error instanceof SyntaxError ? messageOf(error) : 'It has no list of cells, as format 4 has'
    throw new ToolError(`The file is not a valid notebook. ${why}. Use a command to look at it.`)
  }
}

export function cellsAsText(content: Buffer): string[] {
  return parseNotebook(content).cells.map(({ cell_type: type, source, outputs }, index) => {
    const output = shorten(outputs.map(describeOutput).join('\n'), LONGEST_OUTPUT)
    return [`[Cell ${index + 1}, ${type}]`, source.trimEnd(), ...(output ? ['[Output]', output] : [])].join(
      '\n',
    )
  })
}

const input = z.object({
  filePath,
  editType: z.enum(['edit', 'insert', 'delete']),
  cell: z.int().min(0).describe('Its number, from 1. An insert goes after it, or first for 0.'),
  newCode: z.string().optional().describe("The cell's whole source."),
  language: z.enum(['code', 'markdown']).optional().describe('For an insert. Code when left out.'),
})

/** Only the cell's own lines change, so that the diff stays small. */
function editCell(
  content: Buffer,
  { editType, cell, newCode, language = 'code' }: z.infer<typeof input>,
): Buffer {
  const { cells, nbformat_minor: minor } = parseNotebook(content)
  if (cell > cells.length || (cell === 0 && editType !== 'insert'))
    throw new ToolError(`There is no cell ${cell}. The notebook has ${count(cells.length, 'cell')}.`)
  if (newCode === undefined && editType !== 'delete') throw new ToolError(`${editType} needs newCode.`)
  const source = newCode?.match(/[^\n]*\n|[^\n]+/g) ?? []
  const isCode = editType === 'insert' ? language === 'code' : cells[cell - 1]?.cell_type === 'code'
  // The old output was of other code.
  const unrun = isCode ? { execution_count: null, outputs: [] } : {}
  const fresh = { cell_type: language, id: minor >= 5 ? newId() : undefined, metadata: {}, source, ...unrun }
  const changes: [JSONPath, unknown][] =
    editType === 'edit'
      ? Object.entries({ ...unrun, source }).map(([key, value]) => [['cells', cell - 1, key], value])
      : editType === 'insert'
        ? [
            [
              ['cells', cell],
              Object.fromEntries(Object.entries(fresh).sort(([a], [b]) => a.localeCompare(b))),
            ],
          ]
        : [[['cells', cell - 1], undefined]]
  const [, mark = '', text = ''] = /^(\uFEFF?)([\s\S]*)$/.exec(`${content}`) ?? []
  const indent = /\n([ \t]+)/.exec(text)?.[1]
  const formattingOptions = indent ? { tabSize: indent.length, insertSpaces: indent[0] === ' ' } : undefined
  const options = { formattingOptions, isArrayInsertion: editType === 'insert' }
  return Buffer.from(
    mark +
      changes.reduce(
        (edited, [path, value]) => applyEdits(edited, modify(edited, path, value, options)),
        text,
      ),
  )
}

export const editNotebook = defineTool({
  name: 'edit_notebook_file',
  source: 'edit',
  reference: 'editNotebook',
  kind: 'edit',
  description: 'Replace, insert or delete one cell of a Jupyter notebook. A replaced cell loses its output.',
  input,
  subject: (call) => call.filePath,
  prepare: async (call, context) =>
    prepareEdits(
      [
        {
          kind: 'change',
          name: call.filePath,
          change: (before) => editCell(before, call),
          sketch: diffText('', call.newCode ?? ''),
        },
      ],
      context,
    ),
})
