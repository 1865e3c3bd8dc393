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

/** Only those that the other side has too, which in a large change are few. */
function linesOf(files: EditedFile[], side: 'removed' | 'added', shared: Set<string>): Line[] {
  const lines: Line[] = []
  for (const { path, hunks } of files)
    for (const hunk of hunks) {
      const [shown, { start }] = [displayPath(path), side === 'added' ? hunk.after : hunk.before]
      let previous: Line | undefined
      hunk[side].forEach((text, offset) => {
        const line = shared.has(text) ? { path: shown, number: start + offset, text } : undefined
        if (previous) previous.next = line
        if (line) lines.push(line)
        previous = line
      })
    }
  return lines
}

function sharedLines(files: EditedFile[]): Set<string> {
  const hunks = files.flatMap((file) => file.hunks)
  const removed = new Set(hunks.flatMap((hunk) => hunk.removed))
  return new Set(
    removed.size > 0 ? hunks.flatMap(({ added }) => added.filter((text) => removed.has(text))) : [],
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
  const shared = sharedLines(files)
  const added = Map.groupBy(linesOf(files, 'added', shared).filter(saysSomething), ({ text }) => text)
  const moves: Move[] = []
  for (const from of linesOf(files, 'removed', shared)) {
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
