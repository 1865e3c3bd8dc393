import type { Move } from '#shared/review.ts'
import { displayPath } from '../../../base/git/byte-path.ts'
import type { EditedFile } from './edited-file.ts'

const FEWEST_LINES = 3
/** A line that stands in more places than this says nothing of where a block went. */
const MOST_PLACES = 8

interface Line {
  path: string
  number: number
  text: string
  next?: Line
  isTaken?: boolean
}

function linesOf(files: EditedFile[], side: 'removed' | 'added'): Line[] {
  return files.flatMap(({ path, hunks }) =>
    hunks.flatMap((hunk) => {
      const [shown, { start }] = [displayPath(path), side === 'added' ? hunk.after : hunk.before]
      const lines = hunk[side].map((text, offset): Line => ({ path: shown, number: start + offset, text }))
      for (const [index, line] of lines.entries()) line.next = lines[index + 1]
      return lines
    }),
  )
}

const saysSomething = ({ text }: Line) => /\w{2}/.test(text)

function commonRun(from?: Line, to?: Line): [Line, Line][] {
  const run: [Line, Line][] = []
  for (; from && to && !to.isTaken && from.text === to.text; [from, to] = [from.next, to.next])
    run.push([from, to])
  return run
}

/** Runs of removed lines that were added, byte for byte, somewhere else. */
export function findMoves(files: EditedFile[]): Move[] {
  const added = Map.groupBy(linesOf(files, 'added').filter(saysSomething), ({ text }) => text)
  const moves: Move[] = []
  for (const from of linesOf(files, 'removed')) {
    const places = from.isTaken ? [] : (added.get(from.text) ?? [])
    if (places.length > MOST_PLACES) continue
    const [run = []] = places.map((to) => commonRun(from, to)).sort((a, b) => b.length - a.length)
    const to = run[0]?.[1]
    if (!to || run.filter(([line]) => saysSomething(line)).length < FEWEST_LINES) continue
    for (const line of run.flat()) line.isTaken = true
    moves.push({
      from: { path: from.path, start: from.number },
      to: { path: to.path, start: to.number },
      count: run.length,
    })
  }
  return moves
}
