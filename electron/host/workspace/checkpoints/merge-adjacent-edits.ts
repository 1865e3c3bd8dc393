import { diffLineLists, linesIn } from '#shared/line-diff.ts'
import { type Change, changesOf, mergeLines } from '#shared/merge-lines.ts'
import type { LineRange, LinesHunk } from '#shared/review.ts'

/** A file's lines, and how they differ from the common version. */
export interface Version {
  lines: string[]
  hunks: LinesHunk[]
}

/**
 * A three-way merge that never conflicts: `other`, with every line that `edit` wrote and none that it removed.
 * Git's merge would also count changes to neighbouring lines as a conflict, and those are the usual case here.
 */
export function mergeAdjacentEdits(common: string[], edit: Version, other: Version): string[] {
  // To git, giving the last line its newline rewrites it. That must not make the line the editor's own.
  const base = withEnding(common)
  const [ours, theirs] = [edit, other].map((version) => withLastHunkRedone(base, version)) as [
    Version,
    Version,
  ]
  const lines = mergeLines(base, changesOf(ours.lines, ours.hunks), changesOf(theirs.lines, theirs.hunks), {
    includeNeighbours: true,
    resolve: preferEdit,
  })
  const lastHunk = ours.hunks.at(-1)?.after
  const wroteLast = lastHunk && lastHunk.count > 0 && lastHunk.start + lastHunk.count > ours.lines.length
  const decidesEnd =
    lines.at(-1) === ours.lines.at(-1) && (wroteLast || isEnded(edit.lines) !== isEnded(common))
  const last = lines.pop()
  if (last === undefined) return []
  return [...lines, isEnded((decidesEnd ? edit : other).lines) ? last : last.replace(/\r?\n$/, '')]
}

const isEnded = (lines: string[]) => lines.at(-1)?.endsWith('\n') ?? true

function withEnding(lines: string[]): string[] {
  return isEnded(lines)
    ? lines
    : lines.with(-1, lines.at(-1) + (lines.at(-2)?.endsWith('\r\n') ? '\r\n' : '\n'))
}

function withLastHunkRedone(base: string[], version: Version): Version {
  const lines = withEnding(version.lines)
  const last = version.hunks.at(-1)
  if (!last) return { lines, hunks: [] }
  const within = (range: LineRange, outer: LineRange) => ({ ...range, start: range.start + outer.start - 1 })
  const redone = diffLineLists(linesIn(base, last.before), linesIn(lines, last.after)).map((hunk) => ({
    ...hunk,
    before: within(hunk.before, last.before),
    after: within(hunk.after, last.after),
  }))
  return { lines, hunks: [...version.hunks.slice(0, -1), ...redone] }
}

function preferEdit(common: string[], edit: Change[], other: Change[]): string[] {
  const removed = new Uint8Array(common.length)
  const written = new Map<number, string[]>()
  for (const { from, to, lines } of edit) {
    removed.fill(1, from, to)
    written.set(from, lines)
  }

  // What each common line is in `other`, and the runs of its lines that pair with none.
  const paired: (string | undefined)[] = [...common]
  const unpaired = new Map<number, string[]>()
  for (const { from: start, to: end, lines } of other) {
    const isPaired = lines.length === end - start
    for (let line = start; line < end; line++) paired[line] = isPaired ? lines[line - start] : undefined
    const overwritten =
      end > start ? removed.subarray(start, end).every(Boolean) : removed[start - 1] && removed[start]
    if (!isPaired && !overwritten) unpaired.set(start, lines)
  }

  const pieces: string[][] = []
  for (let line = 0; line <= common.length; line++) {
    const [ours, theirs] = [written.get(line), unpaired.get(line)]
    // Lines put in above a run that stands for replaced lines stay above it.
    if (ours && theirs)
      pieces.push(
        paired[line] === undefined && line < common.length && !removed[line]
          ? once(ours, theirs)
          : once(theirs, ours),
      )
    else pieces.push(ours ?? theirs ?? [])
    const kept = paired[line]
    if (kept !== undefined && !removed[line]) pieces.push([kept])
  }
  return pieces.flat()
}

/** Both runs, unless one holds the other, as when the user types back lines that the agent removed. */
function once(first: string[], second: string[]): string[] {
  const holds = (outer: string[], inner: string[]) => `\n${outer.join('')}`.includes(`\n${inner.join('')}`)
  return holds(first, second) ? first : holds(second, first) ? second : [...first, ...second]
}
