import { diffTrees } from '../git/trees.ts'
import type { Settings } from '../settings/settings.ts'
import { branchTip } from '../worktrees/worktree.ts'
import { scan, type Uncovered, updateIndex } from './scan.ts'
import { type Workspace, withScratchIndex, writeTree } from './workspace.ts'

export interface Snapshot {
  /** The bytes on disk. */
  rawTree: string
  /** What git would commit. */
  canonicalTree: string
  head: string
  uncovered: Uncovered[]
}

const latest = new WeakMap<Workspace, Snapshot>()

/** Call inside `workspace.exclusive`. */
export async function takeSnapshot(workspace: Workspace, settings: Settings): Promise<Snapshot> {
  const previous = latest.get(workspace)
  const head = await branchTip(workspace.worktree)
  const uncovered = await scan(workspace, {
    head,
    headMoved: head !== previous?.head,
    maxUntrackedBytes: settings.get('coppice.limits.untrackedFileBytes'),
  })
  const rawTree = await writeTree(workspace.raw)
  const canonicalTree =
    rawTree === previous?.rawTree ? previous.canonicalTree : await convert(workspace, rawTree)
  const snapshot = { rawTree, canonicalTree, head, uncovered }
  latest.set(workspace, snapshot)
  return snapshot
}

/** Only files whose bytes changed are converted, so an untouched file is never shown as changed. */
async function convert(workspace: Workspace, rawTree: string): Promise<string> {
  const { origin, store } = workspace
  const changes = await diffTrees(store.git, origin.rawTree, rawTree)
  if (changes.length === 0) return origin.baseTree
  return withScratchIndex(workspace, async (bind) => {
    const git = bind(workspace.converting)
    await git(['read-tree', origin.baseTree])
    await updateIndex(
      git,
      changes.filter(({ after }) => after).map(({ path }) => path),
      changes.filter(({ after }) => !after).map(({ path }) => path),
    )
    return writeTree(bind(store.own))
  })
}
