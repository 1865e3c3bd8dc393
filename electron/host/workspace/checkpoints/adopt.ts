import type { Files } from '#shared/checkpoint.ts'
import type { Session } from '#shared/session.ts'
import { resolveCommit, treeOf } from '../../base/git/refs.ts'
import { diffTrees } from '../../base/git/trees.ts'
import { branchTip, type Worktree } from '../worktrees/worktree.ts'
import { carryChanges } from './carry.ts'
import type { Records } from './checkpoints.ts'
import { withoutLeftOut } from './left-out.ts'
import { pinCommits } from './pins.ts'
import { indexCommit, scanFirstTime } from './scan.ts'
import { takeSnapshot } from './snapshot.ts'
import { transactOnTrees } from './transaction.ts'
import { openWorkspace, type Trees, type WorkspaceTools } from './workspace.ts'
import { planWrites, writeFiles } from './write-files.ts'

/** Starts checkpointing a fresh checkout. A fork, or a session that is coming back, gets its files put in first. */
export function adoptWorktree(
  records: Records,
  trees: Trees,
  worktree: Worktree,
  session: Session,
  indexedCommit?: string,
): Promise<void> {
  return transactOnTrees(records, trees, async () => {
    const { id } = session
    const { baseCommit } = session.workspace
    const tools = await openWorkspace(trees, worktree)
    const head = await branchTip(worktree)
    await pinCommits(worktree.git, id, [head, baseCommit])
    const [rawTree, canonicalTree, baseTree] = await Promise.all([
      scanFirstTime(tools, head, head === indexedCommit),
      treeOf(worktree.git, head),
      treeOf(worktree.git, baseCommit),
    ])
    const fresh = { rawTree, canonicalTree, acceptedTree: baseTree, head, baseCommit, baseTree }
    if (session.workspace.files) await putBack(records, tools, fresh, session.workspace.files)
    tools.writers.trustAgain()
    const origin = session.workspace.origin ?? { rawTree, baseTree: canonicalTree }
    records.log.append(id, {
      type: 'worktree.created',
      gitDir: worktree.gitDir,
      origin,
      files: session.workspace.files ?? fresh,
    })
  })
}

/** What is uncommitted there counts as accepted, so no reject removes it. For a session that is coming back, so does what has changed since. */
export function adoptCheckout(
  records: Records,
  trees: Trees,
  worktree: Worktree,
  session: Session,
): Promise<void> {
  return transactOnTrees(records, trees, async () => {
    const { id, workspace: known } = session
    const tools = await openWorkspace(trees, worktree)
    tools.writers.trustAgain()
    const { gitDir, git } = worktree
    if (known.files && known.origin)
      return void records.log.append(id, {
        type: 'worktree.created',
        gitDir,
        origin: known.origin,
        files: known.files,
      })
    const head = await branchTip(worktree)
    await pinCommits(git, id, [head])
    const baseTree = await treeOf(git, head)
    await indexCommit(tools, head)
    const committed = { rawTree: await withoutLeftOut(tools, baseTree), baseTree }
    const { rawTree, canonicalTree } = await takeSnapshot(
      { ...tools, origin: committed, port: 0 },
      records.settings,
    )
    const files = { rawTree, canonicalTree, acceptedTree: canonicalTree, head, baseCommit: head, baseTree }
    records.log.append(id, {
      type: 'worktree.created',
      gitDir,
      origin: { rawTree, baseTree: canonicalTree },
      files,
    })
  })
}

async function putBack(
  { settings }: Records,
  tools: WorkspaceTools,
  fresh: Files,
  saved: Files,
): Promise<void> {
  const write = async (from: string, to: string, form: 'raw' | 'canonical') =>
    writeFiles(tools, (await planWrites(tools, await diffTrees(tools.store.git, from, to), [])).changes, form)
  await write(fresh.rawTree, saved.rawTree, 'raw')
  if (fresh.head === saved.head || !(await resolveCommit(tools.worktree.git, saved.head))) return
  // The user has committed to the branch meanwhile. Their commits must not show as undone.
  const uncommitted = { from: await treeOf(tools.worktree.git, saved.head), to: saved.canonicalTree }
  await write(
    saved.canonicalTree,
    await carryChanges(tools, settings, { ...uncommitted, onto: fresh.canonicalTree }),
    'canonical',
  )
}
