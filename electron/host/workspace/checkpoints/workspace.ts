import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { WorktreeOrigin } from '#shared/events.ts'
import { outerAttributeFiles, userGitFile } from '../../base/git/attribute-files.ts'
import { readConfig } from '../../base/git/config.ts'
import { type Git, withEnvironment } from '../../base/git/run.ts'
import { stageChanges, type TreeChange } from '../../base/git/trees.ts'
import { followLinks } from '../../base/paths.ts'
import { newId } from '../../base/store/ids.ts'
import type { SessionFolders } from '../../base/store/layout.ts'
import type { Worktree } from '../worktrees/worktree.ts'
import { HardLinks } from './hard-links.ts'
import { Journal } from './journal/journal.ts'
import { LOCK } from './lock.ts'
import { type CheckpointStore, storeGit } from './store.ts'
import { Writers } from './writers.ts'

/** What it takes to work on a session's trees. An archived session still has this. */
export interface Trees {
  sessionId: string
  folders: SessionFolders
  store: CheckpointStore
  [LOCK]<Result>(work: () => Promise<Result>): Promise<Result>
}

/** A session's worktree together with the means to snapshot it. */
export interface Workspace extends Trees {
  worktree: Worktree
  origin: WorktreeOrigin
  /** Given to commands as `PORT`. */
  port: number
  folder?: string
  writers: Writers
  /** Git over the files as they are on disk, with its own index and no conversions. */
  raw: Git
  /** The user's conversions and filters, writing objects to the store. Always give it an index. */
  converting: Git
  /** Arguments that make `raw` ignore what the user's git ignores. */
  excludes: string[]
  journal: Journal
  hardLinks: HardLinks
  /** Undefined unless the user's git takes modes and names as the disk has them. */
  conventions(): Promise<CommitConventions | undefined>
}

interface CommitConventions {
  attributeFiles: string[]
}

const CONVENTIONS_MS = 10_000

async function readConventions({ git, path, repository }: Worktree): Promise<CommitConventions | undefined> {
  const [fileMode, attributeTree, attributeFiles] = await Promise.all([
    readConfig(git, 'core.fileMode', 'bool'),
    readConfig(git, 'attr.tree'),
    outerAttributeFiles(git, path, repository.commonDir),
  ])
  return fileMode === 'false' || attributeTree ? undefined : { attributeFiles }
}

export type FileTools = Trees & Pick<Workspace, 'worktree' | 'raw' | 'converting'>

export type WorkspaceTools = Omit<Workspace, 'origin' | 'port'>

/** Where the agent's commands and the user's shells start. */
export function startFolderOf({ worktree, folder = '' }: Workspace): string {
  const path = join(worktree.path, folder)
  // The agent may have removed it, or put a link there.
  return existsSync(path) && followLinks(path) === path ? path : worktree.path
}

export const unattendedMarkerOf = ({ state }: SessionFolders) => join(state, 'unattended')
export const rawIndexOf = ({ state }: SessionFolders) => join(state, 'raw.index')

export const localIndexOf = ({ state }: SessionFolders) => join(state, 'local.index')

export async function openWorkspace(trees: Trees, worktree: Worktree): Promise<WorkspaceTools> {
  const { repository, path } = worktree
  const { store, folders } = trees
  const index = rawIndexOf(folders)
  // Only this host writes the index, so a lock here is left from one that was killed.
  // The other index may name blobs that no event keeps.
  for (const file of [`${index}.lock`, localIndexOf(folders), `${localIndexOf(folders)}.lock`])
    await rm(file, { force: true })
  const excludeFiles = [
    await readConfig(worktree.git, 'core.excludesFile', 'path'),
    join(repository.commonDir, 'info/exclude'),
  ]
  const ruleFiles = [...excludeFiles, userGitFile('ignore')].filter((file) => file !== undefined)
  let conventions = { at: 0, read: Promise.resolve<CommitConventions | undefined>(undefined) }
  return {
    ...trees,
    worktree,
    journal: new Journal({ root: path, state: folders.state, ruleFiles }),
    hardLinks: new HardLinks(join(folders.state, 'hard-links'), path),
    conventions() {
      if (Date.now() - conventions.at > CONVENTIONS_MS)
        conventions = { at: Date.now(), read: readConventions(worktree) }
      return conventions.read
    },
    writers: new Writers(unattendedMarkerOf(folders)),
    raw: withEnvironment(storeGit(store.path, path), { GIT_INDEX_FILE: index }),
    converting: withEnvironment(worktree.git, store.objectEnvironment),
    excludes: [
      '--exclude-standard',
      ...excludeFiles.flatMap((file) => (file && existsSync(file) ? `--exclude-from=${file}` : [])),
    ],
  }
}

/** `raw`, able to read the repository's objects too. */
export function rawReader({ raw, store }: FileTools): Git {
  return withEnvironment(raw, store.objectEnvironment)
}

/** Lends an empty index. `bind` ties a git to it. */
export async function withScratchIndex<Result>(
  { folders }: Pick<Trees, 'folders'>,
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

export async function editTree(trees: Trees, tree: string, changes: TreeChange[]): Promise<string> {
  if (changes.length === 0) return tree
  return withScratchIndex(trees, async (bind) => {
    const git = bind(trees.store.git)
    await git(['read-tree', tree])
    await stageChanges(git, changes)
    return writeTree(bind(trees.store.own))
  })
}
