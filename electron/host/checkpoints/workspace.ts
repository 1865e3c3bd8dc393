import { existsSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { WorktreeOrigin } from '#shared/events.ts'
import { readConfig } from '../git/config.ts'
import { type Git, withEnvironment } from '../git/run.ts'
import { stageChanges, type TreeChange } from '../git/trees.ts'
import { newId } from '../store/ids.ts'
import type { DataLayout, SessionFolders } from '../store/layout.ts'
import type { Worktree } from '../worktrees/worktree.ts'
import { type CheckpointStore, openStore } from './store.ts'

/** A session's worktree together with the means to snapshot it. */
export interface Workspace {
  sessionId: string
  worktree: Worktree
  origin: WorktreeOrigin
  folders: SessionFolders
  store: CheckpointStore
  /** Git over the files as they are on disk, with its own index and no conversions. */
  raw: Git
  /** The user's conversions and filters, writing objects to the store. Always give it an index. */
  converting: Git
  /** Arguments that make `raw` ignore what the user's git ignores. */
  excludes: string[]
  /** Snapshots, decisions and restores take turns. */
  exclusive<Result>(work: () => Promise<Result>): Promise<Result>
}

export type WorkspaceTools = Omit<Workspace, 'origin'>

export async function openWorkspace(
  layout: DataLayout,
  sessionId: string,
  worktree: Worktree,
): Promise<WorkspaceTools> {
  const { repository, path } = worktree
  const folders = layout.session(sessionId)
  await mkdir(folders.state, { recursive: true })
  const index = join(folders.state, 'raw.index')
  // Only this host writes the index, so a lock here is left from one that was killed.
  await rm(`${index}.lock`, { force: true })
  const store = await openStore(layout.checkpointStore(repository.id), repository, path)
  const excludeFiles = [
    await readConfig(worktree.git, 'core.excludesFile', 'path'),
    join(repository.commonDir, 'info/exclude'),
  ]
  return {
    sessionId,
    worktree,
    folders,
    store,
    raw: withEnvironment(store.own, { GIT_WORK_TREE: path, GIT_INDEX_FILE: index }),
    converting: withEnvironment(worktree.git, store.objectEnvironment),
    excludes: [
      '--exclude-standard',
      ...excludeFiles.flatMap((file) => (file && existsSync(file) ? `--exclude-from=${file}` : [])),
    ],
    exclusive: pLimit(1),
  }
}

/** `raw`, able to read the repository's objects too. */
export function rawReader({ raw, store }: WorkspaceTools): Git {
  return withEnvironment(raw, store.objectEnvironment)
}

/** Lends an empty index. `bind` ties a git to it. */
export async function withScratchIndex<Result>(
  { folders }: WorkspaceTools,
  work: (bind: (git: Git) => Git) => Promise<Result>,
): Promise<Result> {
  const file = join(folders.state, `${newId()}.index`)
  try {
    return await work((git) => withEnvironment(git, { GIT_INDEX_FILE: file }))
  } finally {
    await rm(file, { force: true })
  }
}

export async function writeTree(git: Git): Promise<string> {
  return (await git(['write-tree', '--missing-ok'])).text
}

export function editTree(workspace: Workspace, tree: string, changes: TreeChange[]): Promise<string> {
  return withScratchIndex(workspace, async (bind) => {
    const git = bind(workspace.store.git)
    await git(['read-tree', tree])
    await stageChanges(git, changes)
    return writeTree(bind(workspace.store.own))
  })
}
