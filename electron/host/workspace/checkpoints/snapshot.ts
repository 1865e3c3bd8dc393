import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { BytePath } from '../../base/git/byte-path.ts'
import { listIgnored } from '../../base/git/ignored.ts'
import {
  diffTrees,
  type Entry,
  findMissingBlobs,
  isRegularFile,
  isSubmoduleChange,
  listEntries,
  SUBMODULE_MODE,
  sameEntry,
  stageChanges,
  type TreeChange,
} from '../../base/git/trees.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { patternsOf } from '../worktrees/sparse.ts'
import { branchTip } from '../worktrees/worktree.ts'
import { fetchChanges } from './fetch-changes.ts'
import {
  type Coverage,
  coversNewFiles,
  type KnownChange,
  needsNoConversion,
  readChanges,
} from './known-changes.ts'
import { findLeftOut, findRescoped } from './left-out.ts'
import { findRewritten, type ScanOptions, scan, updateIndex } from './scan.ts'
import type { CheckpointStore } from './store.ts'
import { rawReader, type Workspace, withScratchIndex, writeTree } from './workspace.ts'

export interface Snapshot extends Coverage {
  /** What git would commit. `rawTree` has the bytes on disk. */
  canonicalTree: string
  head: string
  /** What leads here from another canonical tree, if that is known. */
  since?: { canonicalTree: string; changes: TreeChange[] }
}

/** Snapshots do not look inside submodules, so these follow the branch's tip. So do the files that a sparse checkout leaves out. */
interface Submodules {
  all: Entry[]
  sinceOrigin: TreeChange[]
  /** On disk at the start, and now left out by a sparse checkout. */
  narrowed: Set<BytePath>
}

interface Taken extends Snapshot {
  submodules: Submodules
  patterns?: string
  /** What the raw index holds. Only a scan brings it up to date. */
  indexTree: string
  /** The paths that have changed since. */
  unindexed: Set<BytePath>
}

/**
 * Which paths to look at: all, those that the journal has seen change, or those that Coppice has just written.
 * `verified` adds to the journal's what it cannot see, which is only ever a write to a file that was there already.
 */
export type Extent = 'all' | 'journal' | 'verified' | BytePath[]

const latest = new WeakMap<Workspace, Taken>()

export const lastSnapshot = (workspace: Workspace): Snapshot | undefined => latest.get(workspace)

export async function takeSnapshot(
  workspace: Workspace,
  settings: Settings,
  extent: Extent = 'all',
): Promise<Snapshot> {
  const previous = latest.get(workspace)
  // If this one fails, what the journal has handed over is lost, and the next starts afresh.
  latest.delete(workspace)
  const head = await branchTip(workspace.worktree)
  const maxUntrackedBytes = settings.get('coppice.limits.untrackedFileBytes')
  const patterns = patternsOf(workspace.worktree)
  const onSameHead = previous?.head === head && previous.patterns === patterns ? previous : undefined
  // A failure on a short way, such as a file that vanishes, only means taking the long one.
  const seen = Array.isArray(extent)
    ? extent
    : await workspace.journal.take(head).catch(() => workspace.journal.stop())
  const paths =
    onSameHead && seen && extent === 'verified'
      ? [...new Set([...seen, ...onSameHead.unindexed, ...(await findRewritten(workspace))])]
      : seen
  const patched =
    onSameHead &&
    paths &&
    extent !== 'all' &&
    (await patch(workspace, onSameHead, paths, maxUntrackedBytes).catch(() => undefined))
  const taken =
    patched || (await scanAll(workspace, onSameHead, { head, headMoved: !onSameHead, maxUntrackedBytes }))
  latest.set(workspace, Object.assign(taken, { patterns }))
  return taken
}

async function patch(
  workspace: Workspace,
  previous: Taken,
  paths: BytePath[],
  maxUntrackedBytes: number,
): Promise<Taken | undefined> {
  const changes = await readChanges(workspace, previous, paths, maxUntrackedBytes)
  if (!changes) return undefined
  const rawTree = await workspace.store.objects.patch(previous.rawTree, changes)
  const [isCovered, canonical] = await Promise.all([
    coversNewFiles(workspace, previous, changes),
    carryOver(workspace, previous, rawTree, changes),
  ])
  if (!isCovered) return undefined
  for (const { path } of changes) previous.unindexed.add(path)
  return {
    ...previous,
    rawTree,
    ...(canonical ?? {
      canonicalTree: await convert(workspace, rawTree, previous.submodules),
      since: undefined,
    }),
  }
}

async function scanAll(
  workspace: Workspace,
  previous: Taken | undefined,
  options: ScanOptions,
): Promise<Taken> {
  const { head } = options
  const { skipped, hasMoved } = await scan(workspace, options)
  const rawTree = previous && !hasMoved ? previous.indexTree : await writeTree(workspace.raw)
  const submodules = previous?.submodules ?? (await readSubmodules(workspace, head))
  const carried =
    previous &&
    (await carryOver(
      workspace,
      previous,
      rawTree,
      await diffTrees(workspace.store.git, previous.rawTree, rawTree),
    ))
  const folders = new Set(submodules.all.map(({ path }) => `${path}/` as BytePath))
  let ignored: BytePath[] | undefined
  return {
    rawTree,
    indexTree: rawTree,
    unindexed: new Set(),
    head,
    submodules,
    ...(carried ?? { canonicalTree: await convert(workspace, rawTree, submodules) }),
    uncovered: [
      ...skipped.filter(({ path }) => !folders.has(path)),
      ...[...folders].map((path) => ({ path, reason: 'submodule' as const })),
    ],
    ignored: async () => (ignored ??= await listIgnored(rawReader(workspace), workspace.excludes)),
  }
}

/** The canonical tree with the same changes as the raw one, where git would make no other of them. */
async function carryOver(
  workspace: Workspace,
  { canonicalTree, submodules }: Taken,
  rawTree: string,
  raw: KnownChange[],
): Promise<Pick<Snapshot, 'canonicalTree' | 'since'> | undefined> {
  const { objects } = workspace.store
  if (raw[0] && !(await needsNoConversion(workspace, rawTree, raw))) return undefined
  const changes: TreeChange[] = []
  for (const { path, after } of raw) {
    const before = await objects.find(canonicalTree, path)
    if ((before && !isRegularFile(before)) || submodules.narrowed.has(path)) return undefined
    if (!sameEntry(before, after)) changes.push({ path, before, after })
  }
  changes.sort((a, b) => (a.path < b.path ? -1 : 1))
  return { canonicalTree: await objects.patch(canonicalTree, changes), since: { canonicalTree, changes } }
}

async function readSubmodules(workspace: Workspace, head: string): Promise<Submodules> {
  const { store, origin, worktree } = workspace
  const [entries, changes] = await Promise.all([
    existsSync(join(worktree.path, '.gitmodules')) ? listEntries(store.git, head) : [],
    diffTrees(store.git, origin.baseTree, head),
  ])
  const sinceOrigin: TreeChange[] = changes.filter(isSubmoduleChange).map(({ path, before, after }) => ({
    path,
    before,
    after: after?.mode === SUBMODULE_MODE ? after : undefined,
  }))
  const leftOut = await findLeftOut(
    workspace,
    changes.map(({ path }) => path),
  )
  if (leftOut.size > 0) await fetchChanges(store, origin.baseTree, head)
  sinceOrigin.push(...changes.filter(({ path }) => leftOut.has(path)))
  const { widened, narrowed } = await findRescoped(workspace)
  // Taken out here, so that only those on disk come back.
  sinceOrigin.push(...widened.map((before) => ({ path: before.path, before })))
  return { all: entries.filter(({ mode }) => mode === SUBMODULE_MODE), sinceOrigin, narrowed }
}

/** Only files whose bytes changed are converted, so an untouched file is never shown as changed. */
async function convert(
  workspace: Workspace,
  rawTree: string,
  { sinceOrigin, narrowed }: Submodules,
): Promise<string> {
  const { origin, store } = workspace
  const changes = (await diffTrees(store.git, origin.rawTree, rawTree)).filter(({ path, after }) =>
    after ? after.mode !== SUBMODULE_MODE : !narrowed.has(path),
  )
  if (changes.length + sinceOrigin.length === 0) return origin.baseTree
  const tree = await withScratchIndex(workspace, async (bind) => {
    const git = bind(workspace.converting)
    await git(['read-tree', origin.baseTree])
    if (sinceOrigin.length > 0) await stageChanges(git, sinceOrigin)
    await updateIndex(
      git,
      changes.filter(({ after }) => after).map(({ path }) => path),
      changes.filter(({ after }) => !after).map(({ path }) => path),
    )
    return writeTree(bind(store.own))
  })
  if (tree !== rawTree) await ownBlobs(store, await diffTrees(store.git, origin.baseTree, tree))
  return tree
}

/** Git does not write a blob that the repository has, though only its index or a stash may be keeping it. */
async function ownBlobs(store: CheckpointStore, changes: TreeChange[]): Promise<void> {
  const missing = await findMissingBlobs(
    store.own,
    changes.map(({ after }) => after),
  )
  const borrowed = missing.map((oid) => `${oid}\n`).join('')
  if (!borrowed) return
  const pack = await store.git(['pack-objects', '--stdout', '-q', '--window=0'], { input: borrowed })
  await store.own(['unpack-objects', '-q'], { input: pack.stdout })
}
