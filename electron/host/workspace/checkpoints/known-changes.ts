// The short ways to a snapshot. Each gives up, with undefined or false, on anything that only git can judge.

import { closeSync, constants, lstatSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  ancestorsOf,
  type BytePath,
  displayPath,
  joinNul,
  onDisk,
  splitNul,
  toBytePath,
} from '../../base/git/byte-path.ts'
import { isRegularFile, sameEntry, type TreeChange } from '../../base/git/trees.ts'
import { folded } from '../../base/paths.ts'
import { platform } from '../../base/platform/index.ts'
import { withEntry } from '../worktrees/anchored.ts'
import type { Uncovered } from './scan.ts'
import type { Workspace } from './workspace.ts'

const LARGEST_FILE = 1_000_000
const MOST_FILES = 200
const CARRIAGE_RETURN = 13

export interface KnownChange extends TreeChange {
  hasCarriageReturn?: boolean
}

export interface Coverage {
  rawTree: string
  uncovered: Uncovered[]
  ignored(): Promise<BytePath[]>
}

/** Not one of git's own files, and fit to be an argument. On macOS, git composes the accents in a name. */
const isOrdinary = (path: BytePath) =>
  !/(^|\/)\.git/.test(path.replace(/^\.github\//, '')) && toBytePath(displayPath(path).normalize()) === path

/** How `paths` now differ from `last`. Their content is put in the store. */
export async function readChanges(
  workspace: Workspace,
  last: Coverage,
  paths: BytePath[],
  maxUntrackedBytes: number,
): Promise<KnownChange[] | undefined> {
  const { worktree, store, hardLinks } = workspace
  if (paths.length > MOST_FILES || !paths.every(isOrdinary) || hardLinks.arePossible) return undefined
  // After a rename that changes only the case, a disk that ignores case still finds the old name.
  if (new Set(paths.map((path) => folded(displayPath(path)))).size < new Set(paths).size) return undefined
  const uncovered = new Set<string>(last.uncovered.map(({ path }) => path))
  const changes: KnownChange[] = []
  for (const path of paths) {
    const before = await store.objects.find(last.rawTree, path)
    const stats = lstatSync(onDisk(worktree.path, path), { throwIfNoEntry: false })
    if (uncovered.has(path) || (before && !isRegularFile(before))) return undefined
    const ignored = before ? [] : await last.ignored()
    if (stats && stats.nlink > 1 && !stats.isDirectory()) return undefined
    if (stats && ignored.includes((stats.isDirectory() ? `${path}/` : path) as BytePath)) continue
    if (ignored.includes(path) || ignored.includes(`${path}/` as BytePath)) return undefined
    if (!stats) {
      if (before) changes.push({ path, before })
      continue
    }
    if (!stats.isFile() || stats.size > Math.min(LARGEST_FILE, maxUntrackedBytes)) return undefined
    const content = await withEntry(worktree.path, path, (file) => file.readFile())
    const after = {
      path,
      mode: stats.mode & 0o100 ? '100755' : '100644',
      oid: store.objects.write('blob', content),
    }
    if (!sameEntry(before, after))
      changes.push({ path, before, after, hasCarriageReturn: content.includes(CARRIAGE_RETURN) })
  }
  return changes
}

/** Whether a scan would take each new file: none is ignored, or in a nested repository. */
export async function coversNewFiles(
  workspace: Workspace,
  last: Coverage,
  changes: TreeChange[],
): Promise<boolean> {
  const added = changes.filter(({ before }) => !before).map(({ path }) => path)
  if (added.length === 0) return true
  if (last.uncovered.some(({ path }) => path.endsWith('/') && added.some((one) => one.startsWith(path))))
    return false
  // With an index that is not there, and so takes no time to read.
  const env = { GIT_INDEX_FILE: join(workspace.folders.state, 'empty'), GIT_LITERAL_PATHSPECS: '1' }
  const { stdout } = await workspace.raw(
    ['ls-files', '-z', '--others', ...workspace.excludes, '--', ...added.map(displayPath)],
    { env },
  )
  const listed = new Set(splitNul(stdout))
  return added.every((path) => listed.has(path))
}

/** Whether git would commit each changed file just as it is on disk. */
export async function needsNoConversion(
  workspace: Workspace,
  rawTree: string,
  changes: KnownChange[],
): Promise<boolean> {
  const isPlain = ({ path, before, after, hasCarriageReturn }: KnownChange) =>
    isOrdinary(path) && !hasCarriageReturn && [before, after].every((entry) => !entry || isRegularFile(entry))
  const conventions =
    changes.length <= MOST_FILES && changes.every(isPlain) && (await workspace.conventions())
  if (!conventions) return false
  const written = changes.filter(({ after }) => after)
  if (written.length === 0) return true
  const unread = written.flatMap(({ path, hasCarriageReturn }) =>
    hasCarriageReturn === undefined ? displayPath(path) : [],
  )
  const env = { GIT_INDEX_FILE: join(workspace.folders.state, 'empty'), GIT_LITERAL_PATHSPECS: '1' }
  const [attributes, returns] = await Promise.all([
    mayHaveAttributes(workspace, conventions.attributeFiles, written) &&
      workspace.converting(['check-attr', '-z', '--stdin', 'filter', 'ident', 'working-tree-encoding'], {
        input: joinNul(written.map(({ path }) => path)),
        env,
      }),
    unread[0] &&
      workspace.store.git(['grep', '-qaF', '--threads=1', '-e', '\r', rawTree, '--', ...unread], {
        env,
        okCodes: [1],
      }),
  ])
  const values = attributes ? splitNul(attributes.stdout).filter((_, index) => index % 3 === 2) : []
  return (
    values.every((value) => value === 'unspecified' || value === 'unset') &&
    (!returns || returns.exitCode === 1)
  )
}

/** Saves starting git where no file of attributes so much as names one that converts. */
function mayHaveAttributes({ worktree }: Workspace, outer: string[], changes: TreeChange[]): boolean {
  if (!platform.files.gitAttributes) return true
  const folders = new Set(changes.flatMap(({ path }) => ancestorsOf(path).map((folder) => `${folder}/`)))
  const inner = ['', ...folders].map((folder) => onDisk(worktree.path, `${folder}.gitattributes` as BytePath))
  return [...outer, ...inner].some((file) => {
    const stats = lstatSync(file, { throwIfNoEntry: false })
    if (!stats) return false
    // The agent can make it a pipe.
    if (!stats.isFile() || stats.size > LARGEST_FILE) return true
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW)
    using _closing = { [Symbol.dispose]: () => closeSync(descriptor) }
    return /filter|ident|encoding/.test(readFileSync(descriptor, 'latin1'))
  })
}
