import type { Checkpoint, RestoreStep } from '#shared/checkpoint.ts'
import { diffTrees, readBlob } from '../git/trees.ts'
import { moveBranch } from '../worktrees/worktree.ts'
import { type Records, saveCheckpoint } from './checkpoints.ts'
import type { Uncovered } from './scan.ts'
import { type Snapshot, takeSnapshot } from './snapshot.ts'
import type { Workspace } from './workspace.ts'
import { describePlan, planWrites, type WritePlan, writeFiles } from './write-files.ts'

async function planRestore(workspace: Workspace, now: Snapshot, target: Checkpoint): Promise<WritePlan> {
  const { git } = workspace.store
  const uncoveredThen: Uncovered[] = JSON.parse((await readBlob(git, target.uncoveredBlob)).toString())
  const changes = await diffTrees(git, now.rawTree, target.rawTree)
  return planWrites(workspace, changes, [...now.uncovered, ...uncoveredThen])
}

export function previewRestore(
  { settings }: Records,
  workspace: Workspace,
  target: Checkpoint,
): Promise<RestoreStep[]> {
  return workspace.exclusive(async () =>
    describePlan(await planRestore(workspace, await takeSnapshot(workspace, settings), target)),
  )
}

/** Call inside `workspace.exclusive`, with the agent stopped. */
export async function restoreCheckpoint(
  { log, settings }: Records,
  workspace: Workspace,
  target: Checkpoint,
  purpose: 'restore' | 'redo',
): Promise<RestoreStep[]> {
  const now = await takeSnapshot(workspace, settings)
  const plan = await planRestore(workspace, now, target)
  const safety = await saveCheckpoint(log, workspace, now, { kind: 'safety', label: `Before ${purpose}` })
  await writeFiles(workspace, plan.changes, 'raw')
  if (now.head !== target.head)
    await moveBranch(workspace.worktree, { from: now.head, to: target.head, why: purpose })
  log.append(workspace.sessionId, {
    type: 'checkpoint.restored',
    checkpointId: target.id,
    acceptedTree: target.acceptedTree,
    redoId: purpose === 'restore' ? safety.id : undefined,
  })
  return describePlan(plan)
}
