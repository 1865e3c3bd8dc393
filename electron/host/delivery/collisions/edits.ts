// Tells from each side's own diff whether two changes to a file would merge, so that git runs once a side, and not once a pair.

import { crc32 } from 'node:zlib'
import type { Git } from '../../base/git/run.ts'

/** Replaces the old lines from `start` up to `end`. */
interface Edit {
  start: number
  end: number
  /** Of its lines, in order. */
  hash: number
  /** The hashes of what it adds, less those of what it removes. Edits with one result have one sum, however they are cut. */
  sum: number
}

/** By the blob that they lead from and the one that they lead to. A binary file has none. */
export type Edits = Map<string, Edit[]>

/** As a merge finds them. Without context, git would leave out the file's end, which can shift an edit. */
const AS_MERGED = ['-U1', '--histogram', '--no-indent-heuristic']

export async function editsBetween(git: Git, from: string, to: string, maxBytes: number): Promise<Edits> {
  const flags = ['-r', '-p', '--no-renames', '--full-index', '--no-ext-diff', '--no-textconv', ...AS_MERGED]
  const { stdout } = await git(['-c', `core.bigFileThreshold=${maxBytes}`, 'diff-tree', ...flags, from, to])
  const found: Edits = new Map()
  for (const patch of stdout.toString('latin1').split(/(?<=\n)(?=diff --git )/)) {
    const [, before = '', after = ''] = /\nindex (\w+)\.\.(\w+)/.exec(patch) ?? []
    const body = patch.indexOf('\n@@ ')
    if (body !== -1) found.set(`${before.replace(/^0+$/, '')} ${after}`, editsIn(patch.slice(body + 1)))
  }
  return found
}

function editsIn(hunks: string): Edit[] {
  const edits: Edit[] = []
  let [next, open]: [number, Edit?] = [1]
  // A line with no ending is followed by a note that says so, which makes it another line.
  for (const line of hunks.split(/\n(?!\\)/)) {
    if (line[0] === '+' || line[0] === '-') {
      if (!open) {
        open = { start: next, end: next, hash: 0, sum: 0 }
        edits.push(open)
      }
      if (line[0] === '-') open.end = ++next
      open.hash = crc32(line, open.hash)
      open.sum += (line[0] === '+' ? 1 : -1) * crc32(`${line.slice(1)}\n`)
    } else {
      open = undefined
      next = line[0] === '@' ? Math.max(1, Number(/\d+/.exec(line)?.[0])) : next + 1
    }
  }
  return edits
}

/** Undefined where only a merge can tell. Like git, it takes edits that touch for a conflict, unless they agree. */
export function editsConflict(ours: Edit[], theirs: Edit[]): boolean | undefined {
  const [own, others] = [new Set<Edit>(), new Set<Edit>()]
  for (let [i, j] = [0, 0]; i < ours.length && j < theirs.length; ) {
    const [a, b] = [ours[i] as Edit, theirs[j] as Edit]
    if (
      a.start <= b.end &&
      b.start <= a.end &&
      (a.start !== b.start || a.end !== b.end || a.hash !== b.hash)
    ) {
      own.add(a)
      others.add(b)
    }
    if (a.end < b.end) i++
    else j++
  }
  if (own.size === 0) return false
  const sumOf = (some: Set<Edit>) => [...some].reduce((total, { sum }) => total + sum, 0)
  return sumOf(own) === sumOf(others) ? undefined : true
}
