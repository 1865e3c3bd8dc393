// A notebook's diff, by cell. It is still the file's own lines, so hunks, comments and decisions are like any other's.

import { visit } from 'jsonc-parser'
import { linesIn } from '#shared/line-diff.ts'
import type { LineRange } from '#shared/review.ts'
import { count } from '#shared/words.ts'
import { type Row, splitText } from './blocks.ts'

const PICTURE = /("image\/(?:png|jpeg|gif|webp)": )"([A-Za-z\d+/=\\]+)"/g
const ONLY_FRAME =
  /^\s*("(cells|source|outputs|data|text|text\/plain)": )?[[\]{},\s]*$|^\s*"(cell_type|output_type|metadata|id|execution_count)": ("[\w-]+"|\{\}|\d+|null),?\s*$/
const ONLY_TEXT = /^\s*".*",?\s*$/

export const withoutPictures = (text: string) =>
  text.replace(
    PICTURE,
    (_all, key, data) => `${key}(a picture of ${count(Math.round(data.length * 0.75), 'byte')})`,
  )

export interface Cells {
  /** One for each line of the file, as it reads. */
  lines: string[]
  headings: (string | undefined)[]
  /** The lines that are nothing but the JSON around the content. */
  frame: Set<number>
}

export function readCells(text: string): Cells {
  const lines = splitText(withoutPictures(text))
  const frame = new Set(lines.flatMap((line, index) => (ONLY_FRAME.test(line) ? index : [])))
  const places: { cell?: number; isOutput: boolean }[] = []
  const types: string[] = []
  visit(text, {
    onLiteralValue(value, _offset, length, line, _column, pathOf) {
      const path = pathOf()
      const cell = path[0] === 'cells' ? Number(path[1]) : undefined
      places[line] = { cell, isOutput: path[2] === 'outputs' }
      if (cell !== undefined && path[2] === 'cell_type') types[cell] = value
      if (path.at(-1) === 'execution_count' && frame.has(line))
        lines[line] = value ? `(run number ${value})\n` : '(not run)\n'
      const raw = lines[line]?.trim().replace(/,$/, '') ?? ''
      if (
        cell !== undefined &&
        typeof path.at(-1) === 'number' &&
        ONLY_TEXT.test(raw) &&
        raw.length === length
      )
        lines[line] = `${`${value}`.replace(/\n$/, '')}\n`
    },
  })
  const headings = places.map(({ cell, isOutput }) =>
    cell === undefined ? "The notebook's settings" : `Cell ${cell + 1}, ${isOutput ? 'output' : types[cell]}`,
  )
  return { lines, headings, frame }
}

/**
 * Names the cell above its first row, and leaves out the frame unless that is all that has changed.
 * `above` is what is shown just before these rows, whose last heading still holds.
 */
export function byCell(rows: Row[], before: Cells, after: Cells, above?: LineRange): Row[] {
  const placeOf = (row: Row) =>
    row.after ? ([after, row.after - 1] as const) : ([before, (row.before ?? 0) - 1] as const)
  const isFrame = (row: Row) =>
    placeOf(row)[0].frame.has(placeOf(row)[1]) && (row.side === 'same' || !row.text.includes('"cell_type"'))
  const content = rows.filter((row) => !isFrame(row))
  const shown = content[0] || rows[0]?.side === 'same' ? content : rows
  let last = above
    ? linesIn(after.headings, above).findLast(
        (one, offset) => one && !after.frame.has(above.start - 1 + offset),
      )
    : undefined
  return shown.map((row) => {
    const [{ headings }, line] = placeOf(row)
    const heading = headings[line] === last ? undefined : headings[line]
    last = headings[line] ?? last
    return { ...row, heading }
  })
}
