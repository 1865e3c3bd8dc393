import { type BytePath, joinNul, splitNul } from './byte-path.ts'
import type { Git } from './run.ts'

export interface Entry {
  path: BytePath
  mode: string
  oid: string
}

/** One side is absent for an addition or a deletion. The paths differ for a rename. */
export interface TreeChange {
  path: BytePath
  before?: Entry
  after?: Entry
}

export const SYMLINK_MODE = '120000'
export const SUBMODULE_MODE = '160000'

export const isRegularFile = (entry: Entry) => entry.mode.startsWith('100')

export function sameEntry(a?: Entry, b?: Entry): boolean {
  return a?.path === b?.path && a?.mode === b?.mode && a?.oid === b?.oid
}

export async function diffTrees(
  git: Git,
  from: string,
  to: string,
  ...flags: string[]
): Promise<TreeChange[]> {
  if (from === to) return []
  return parseRawDiff((await git(['diff-tree', '-r', '-z', '--raw', ...flags, from, to])).stdout)
}

/** `diffTrees` for many pairs, each written as `FROM TO`, from one run of git. */
export async function diffTreePairs(git: Git, pairs: string[], ...flags: string[]): Promise<TreeChange[][]> {
  if (pairs.length === 0) return []
  const input = pairs.map((pair) => `${pair}\n`).join('')
  const { stdout } = await git(['diff-tree', '--stdin', '-r', '-z', '--raw', ...flags], { input })
  // Git repeats each line of input ahead of its changes.
  let end = 0
  return pairs.map((pair, index) => {
    const start = end + pair.length + 1
    end = index === pairs.length - 1 ? stdout.length : stdout.indexOf(`${pairs[index + 1]}\n`, start)
    return parseRawDiff(stdout.subarray(start, end))
  })
}

export async function listEntries(git: Git, tree: string): Promise<Entry[]> {
  return splitNul((await git(['ls-tree', '-r', '-z', '--full-tree', tree])).stdout).map((line) => {
    const tab = line.indexOf('\t')
    const [mode = '', , oid = ''] = line.slice(0, tab).split(' ')
    return { path: line.slice(tab + 1) as BytePath, mode, oid }
  })
}

export function isSubmoduleChange({ before, after }: TreeChange): boolean {
  return before?.mode === SUBMODULE_MODE || after?.mode === SUBMODULE_MODE
}

export function parseRawDiff(output: Buffer): TreeChange[] {
  const fields = splitNul(output).values()
  const nextPath = () => fields.next().value as BytePath
  const changes: TreeChange[] = []
  for (const header of fields) {
    const [oldMode = '', newMode = '', oldOid = '', newOid = '', status = ''] = header.slice(1).split(' ')
    const oldPath = nextPath()
    const path = status.startsWith('R') ? nextPath() : oldPath
    changes.push({
      path,
      before: status === 'A' ? undefined : { path: oldPath, mode: oldMode, oid: oldOid },
      after: status === 'D' ? undefined : { path, mode: newMode, oid: newOid },
    })
  }
  return changes
}

export function reversed({ path, before, after }: TreeChange): TreeChange {
  return { path: before?.path ?? path, before: after, after: before }
}

/** Applies changes to the index that `git` is bound to, without looking at any file. */
export async function stageChanges(git: Git, changes: TreeChange[]): Promise<void> {
  const removals = changes.flatMap(({ before }) => (before ? `0 ${before.oid}\t${before.path}` : []))
  const additions = changes.flatMap(({ after }) => (after ? `${after.mode} ${after.oid}\t${after.path}` : []))
  await git(['update-index', '-z', '--index-info'], { input: joinNul([...removals, ...additions]) })
}

export async function readBlob(git: Git, oid: string): Promise<Buffer> {
  return (await git(['cat-file', 'blob', oid])).stdout
}

/** In the order asked, from one run of git. */
export async function readBlobs(git: Git, oids: string[]): Promise<Buffer[]> {
  if (oids.length === 0) return []
  const { stdout } = await git(['cat-file', '--batch=%(objectsize)'], { input: `${oids.join('\n')}\n` })
  let next = 0
  return oids.map(() => {
    const start = stdout.indexOf('\n', next) + 1
    next = start + Number(stdout.toString('latin1', next, start)) + 1
    return stdout.subarray(start, next - 1)
  })
}

/** The blobs of these entries that `git` does not have. */
export async function findMissingBlobs(git: Git, entries: (Entry | undefined)[]): Promise<string[]> {
  const input = entries
    .map((entry) => (entry && entry.mode !== SUBMODULE_MODE ? `${entry.oid}\n` : ''))
    .join('')
  const { text } = await git(['cat-file', '--batch-check=%(objectname)'], { input })
  return [...new Set(text.match(/^\w+(?= missing$)/gm))]
}

export async function writeBlob(git: Git, content: string | Buffer): Promise<string> {
  return (await git(['hash-object', '-w', '--no-filters', '--stdin'], { input: content })).text
}

export async function blobSize(git: Git, oid: string): Promise<number> {
  return Number((await git(['cat-file', '-s', oid])).text)
}

/** Copies what `wanted` reaches and `known` does not, checking each object on the way in. */
export async function copyObjects(from: Git, to: Git, wanted: string, known: string): Promise<void> {
  const pack = await from(['pack-objects', '--revs', '--stdout', '--local', '-q'], {
    input: `${wanted}\n^${known}\n`,
  })
  await to(['unpack-objects', '--strict', '-q'], { input: pack.stdout })
}
