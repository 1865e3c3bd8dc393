// Keeps the list of what a worktree lacks in step with its files.
import { join } from 'node:path'
import type { MissingItem } from '#shared/worktree.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { hasFolder } from '../../workspace/dependencies/provide.ts'
import { folderKindOf } from '../../workspace/ecosystems/projects.ts'
import { exists } from '../../workspace/worktrees/ignored-files.ts'

interface Context {
  log: SessionLog
  workspaces: Workspaces
}

const ABOUT_A_PATH: MissingItem['kind'][] = ['ignored', 'dependencies', 'uncovered']

export async function refreshMissing({ log, workspaces }: Context, id: string): Promise<void> {
  const { readiness, gitDir, displacement } = log.get(id).workspace
  if (!readiness || !gitDir || displacement) return
  const all = [...readiness.missing, ...(readiness.supplied ?? [])]
  const paths = all.filter(({ kind }) => ABOUT_A_PATH.includes(kind))
  if (paths.length === 0) return
  const workspace = await workspaces.open(id)
  const supplied: MissingItem[] = []
  for (const lack of paths) {
    const { subject } = lack
    if (
      folderKindOf(subject)
        ? hasFolder(workspace, subject)
        : await exists(join(workspace.worktree.path, subject))
    )
      supplied.push(lack)
  }
  const missing = all.filter((lack) => !supplied.includes(lack))
  const isSame =
    missing.length === readiness.missing.length && missing.every((lack) => readiness.missing.includes(lack))
  if (!isSame && log.get(id).workspace.readiness === readiness)
    log.append(id, { type: 'worktree.prepared', readiness: { ...readiness, missing, supplied } })
}
