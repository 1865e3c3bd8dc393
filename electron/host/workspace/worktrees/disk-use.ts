import { execFile } from 'node:child_process'
import { join } from 'node:path'
import type { Session } from '#shared/session.ts'
import type { DiskUse } from '#shared/worktree.ts'
import type { DataLayout } from '../../base/store/layout.ts'
import { keptFolderOf } from './kept-files.ts'

/** Blocks that are shared with the checkout, by hard links or a copy-on-write disk, are counted in full. */
function bytesIn(...folders: string[]): Promise<number> {
  return new Promise((resolve) => {
    // It fails for a folder that is not there, and still prints the others.
    execFile('du', ['-sk', '--', ...folders], (_error, output) =>
      resolve(
        [...output.matchAll(/^\d+/gm)].reduce((total, [kilobytes]) => total + Number(kilobytes) * 1024, 0),
      ),
    )
  })
}

export async function measureDiskUse(layout: DataLayout, sessions: Session[]): Promise<DiskUse> {
  const use: DiskUse = { sessions: [], repositories: [] }
  for (const {
    id,
    workspace: { worktree },
  } of sessions)
    use.sessions.push({ id, bytes: await bytesIn(worktree, keptFolderOf(worktree), layout.session(id).root) })
  for (const id of new Set(sessions.map(({ workspace: { repositoryId } }) => repositoryId)))
    use.repositories.push({
      id,
      bytes: await bytesIn(layout.checkpointStore(id), join(layout.spares, id), join(layout.snapshots, id)),
    })
  return use
}
