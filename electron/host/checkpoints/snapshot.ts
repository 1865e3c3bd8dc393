import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { BytePath } from '../git/byte-path.ts'
import {
  diffTrees,
  type Entry,
  isSubmoduleChange,
  listEntries,
  SUBMODULE_MODE,
  stageChanges,
  type TreeChange,
} from '../git/trees.ts'
import type { Settings } from '../settings/settings.ts'
import { branchTip } from '../worktrees/worktree.ts'
import { scan, type Uncovered, updateIndex } from './scan.ts'
import type { CheckpointStore } from './store.ts'
import { type Workspace, withScratchIndex, writeTree } from './workspace.ts'

export interface Snapshot {
  /** The bytes on disk. */
  rawTree: string
  /** What git would commit. */
  canonicalTree: string
  head: string
  uncovered: Uncovered[]
}

/** Snapshots do not look inside submodules, so these follow the branch's tip. */
interface Submodules {
  all: Entry[]
  sinceOrigin: TreeChange[]
}

const latest = new WeakMap<Workspace, Snapshot & { submodules: Submodules }>()

/** Call inside `workspace.exclusive`. */
export async function takeSnapshot(workspace: Workspace, settings: Settings): Promise<Snapshot> {
  const previous = latest.get(workspace)
  const head = await branchTip(workspace.worktree)
  const headMoved = head !== previous?.head
  const skipped = await scan(workspace, {
    head,
    headMoved,
    maxUntrackedBytes: settings.get('coppice.limits.untrackedFileBytes'),
  })
  const rawTree = await writeTree(workspace.raw)
  const submodules = previous && !headMoved ? previous.submodules : await readSubmodules(workspace, head)
  const unchanged = rawTree === previous?.rawTree && !headMoved
  const canonicalTree = unchanged ? previous.canonicalTree : await convert(workspace, rawTree, submodules)
  const folders = new Set(submodules.all.map(({ path }) => `${path}/` as BytePath))
  const uncovered: Uncovered[] = [
    ...skipped.filter(({ path }) => !folders.has(path)),
    ...[...folders].map((path) => ({ path, reason: 'submodule' as const })),
  ]
  const snapshot = { rawTree, canonicalTree, head, uncovered }
  latest.set(workspace, { ...snapshot, submodules })
  return snapshot
}

async function readSubmodules({ store, origin, worktree }: Workspace, head: string): Promise<Submodules> {
  const [entries, changes] = await Promise.all([
    existsSync(join(worktree.path, '.gitmodules')) ? listEntries(store.git, head) : [],
    diffTrees(store.git, origin.baseTree, head),
  ])
  const sinceOrigin = changes.filter(isSubmoduleChange).map(({ path, before, after }) => ({
    path,
    before,
    after: after?.mode === SUBMODULE_MODE ? after : undefined,
  }))
  return { all: entries.filter(({ mode }) => mode === SUBMODULE_MODE), sinceOrigin }
}

/** Only files whose bytes changed are converted, so an untouched file is never shown as changed. */
async function convert(workspace: Workspace, rawTree: string, { sinceOrigin }: Submodules): Promise<string> {
  const { origin, store } = workspace
  const changes = (await diffTrees(store.git, origin.rawTree, rawTree)).filter(
    ({ after }) => after?.mode !== SUBMODULE_MODE,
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
  const input = changes
    .flatMap(({ after }) => (after && after.mode !== SUBMODULE_MODE ? `${after.oid}\n` : []))
    .join('')
  const { text } = await store.own(['cat-file', '--batch-check'], { input })
  const borrowed = [...text.matchAll(/^(\w+) missing$/gm)].map(([, oid]) => `${oid}\n`).join('')
  if (!borrowed) return
  const pack = await store.git(['pack-objects', '--stdout', '-q', '--window=0'], { input: borrowed })
  await store.own(['unpack-objects', '-q'], { input: pack.stdout })
}
