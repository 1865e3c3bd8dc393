import { LRUCache } from 'lru-cache'
import type { LineRange, LinesHunk } from '#shared/review.ts'
import type { Git } from './run.ts'
import type { TreeChange } from './trees.ts'

/** Undefined for a binary, and for a Git LFS pointer, whose lines mean nothing apart. */
export type HunkLookup = (change: TreeChange) => LinesHunk[] | undefined

const MARKERS = /^(?:index (\w+)\.\.(\w+)|(Binary files) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/

const LFS_POINTER_LINE = /^[+-]oid sha256:[0-9a-f]{64}$/
const MOST_PATCH_CHARACTERS = 4000

const PATCH_FLAGS = ['-r', '-p', '-U0', '--full-index', '--histogram', '--no-ext-diff', '--no-textconv']

/** A listing reads the same patch twice in a row, for its ranges and for its text. */
const justRead = new LRUCache<string, Promise<Buffer>>({ max: 2, ttl: 2000, ttlAutopurge: true })

async function patchLines(git: Git, from: string, to: string, maxBytes: number): Promise<string[]> {
  const args = ['-c', `core.bigFileThreshold=${maxBytes}`, 'diff-tree', ...PATCH_FLAGS, '-M', from, to]
  const key = args.join()
  const patch = justRead.get(key) ?? git(args).then(({ stdout }) => stdout)
  justRead.set(key, patch, { noUpdateTTL: true })
  patch.catch(() => justRead.delete(key))
  return (await patch).toString('latin1').split('\n')
}

/** The changed line ranges of every file between two trees, from one run of git. */
export async function diffLines(git: Git, from: string, to: string, maxBytes: number): Promise<HunkLookup> {
  return from === to ? () => [] : hunksIn(await patchLines(git, from, to, maxBytes))
}

/** `diffLines` for one file that keeps its name, between many pairs of trees, each written as `FROM TO`. */
export async function diffLinesOfFile(
  git: Git,
  pairs: string[],
  path: string,
  maxBytes: number,
): Promise<HunkLookup> {
  const { stdout } = await git(
    [
      '-c',
      `core.bigFileThreshold=${maxBytes}`,
      'diff-tree',
      '--stdin',
      ...PATCH_FLAGS,
      '--',
      `:(literal)${path}`,
    ],
    { input: pairs.map((pair) => `${pair}\n`).join('') },
  )
  return hunksIn(stdout.toString('latin1').split('\n'))
}

function hunksIn(patch: string[]): HunkLookup {
  // Keyed by content, so that file names, which a patch quotes, never need parsing.
  const byBlobs = new Map<string, LinesHunk[] | undefined>()
  let key = ''
  for (const line of patch) {
    if (LFS_POINTER_LINE.test(line) && byBlobs.get(key)?.every(({ after }) => after.start + after.count <= 5))
      byBlobs.set(key, undefined)
    const match = MARKERS.exec(line)
    if (!match) continue
    const [, oldOid, newOid, binary, oldStart, oldCount, newStart, newCount] = match
    if (oldOid) {
      key = blobKey(oldOid, newOid)
      byBlobs.set(key, [])
    } else if (binary) {
      byBlobs.set(key, undefined)
    } else {
      byBlobs
        .get(key)
        ?.push({ kind: 'lines', before: range(oldStart, oldCount), after: range(newStart, newCount) })
    }
  }
  return ({ before, after }) =>
    before?.oid === after?.oid ? [] : byBlobs.get(blobKey(before?.oid, after?.oid))
}

/** Lines have their endings, and one character per byte. */
export interface HunkText extends LinesHunk {
  removed: string[]
  added: string[]
}

/** The hunks of `diffLines`, with their lines. */
export async function diffText(git: Git, from: string, to: string, maxBytes: number) {
  const byBlobs = new Map<string, HunkText[]>()
  let hunks: HunkText[] = []
  let last: string[] = []
  for (const line of from === to ? [] : await patchLines(git, from, to, maxBytes)) {
    const hunk = hunks.at(-1)
    if (hunk && (line[0] === '+' || line[0] === '-')) {
      last = line[0] === '+' ? hunk.added : hunk.removed
      last.push(`${line.slice(1)}\n`)
    } else if (line[0] === '\\') last.push(last.pop()?.slice(0, -1) ?? '')
    else if (line.startsWith('diff ')) hunks = []
    else {
      const [, oldOid, newOid, , oldStart, oldCount, newStart, newCount] = MARKERS.exec(line) ?? []
      if (oldOid) byBlobs.set(blobKey(oldOid, newOid), hunks)
      const [before, after] = [range(oldStart, oldCount), range(newStart, newCount)]
      if (oldStart) hunks.push({ kind: 'lines', before, after, removed: [], added: [] })
    }
  }
  return ({ before, after }: TreeChange) => byBlobs.get(blobKey(before?.oid, after?.oid)) ?? []
}

/** The start of the patch between two trees, for a model to read. */
export async function patchExcerpt(
  git: Git,
  from: string,
  to: string,
  ...paths: (string | undefined)[]
): Promise<string> {
  const options = ['-c', 'core.quotePath=false', '-c', 'core.bigFileThreshold=1m']
  const { stdout } = await git([
    ...options,
    'diff-tree',
    '-r',
    '-p',
    '-U1',
    '-M',
    '--irreversible-delete',
    from,
    to,
    '--',
    ...paths.flatMap((path) => (path ? `:(literal)${path}` : [])),
  ])
  const patch = stdout.toString('utf8', 0, MOST_PATCH_CHARACTERS).replace(/^index .*\n/gm, '')
  return stdout.length > MOST_PATCH_CHARACTERS ? `${patch}\n(cut short)\n` : patch
}

function blobKey(before = '', after = ''): string {
  return [before, after].map((oid) => oid.replace(/^0+$/, '')).join('..')
}

function range(start?: string, count = '1'): LineRange {
  // For an empty range git names the line before the gap.
  return { start: Number(start) + (count === '0' ? 1 : 0), count: Number(count) }
}
