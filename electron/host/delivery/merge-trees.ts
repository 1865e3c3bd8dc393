// Merges that touch no worktree. They run in the checkpoint store, so no setting or merge driver of the user's applies.

import type { Clash } from '#shared/landing.ts'
import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { type BytePath, displayPath, splitNul } from '../base/git/byte-path.ts'
import { diffTrees } from '../base/git/trees.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import { fetchChanges } from '../workspace/checkpoints/fetch-changes.ts'
import type { CheckpointStore } from '../workspace/checkpoints/store.ts'
import { editTree, type Trees } from '../workspace/checkpoints/workspace.ts'
import { takePaths } from './checkout-files.ts'

export interface TreeMerge {
  /** With conflict markers where there are conflicts. */
  tree: string
  conflicts: BytePath[]
}

const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Coppice'],
    [`GIT_${role}_EMAIL`, ''],
    [`GIT_${role}_DATE`, '@0 +0000'],
  ]),
)

export async function mergeTrees(
  store: CheckpointStore,
  { base, ours, theirs }: { base: string; ours: string; theirs: string },
): Promise<TreeMerge> {
  const { git } = store
  await fetchChanges(store, base, ours, theirs)
  if (base === ours || ours === theirs) return { tree: theirs, conflicts: [] }
  if (base === theirs) return { tree: ours, conflicts: [] }
  // Before git 2.40, merge-tree takes only commits, and finds their base itself.
  const commit = async (tree: string, ...parent: string[]) =>
    (await git(['commit-tree', '-m', 'merge', ...parent, tree], { env: NOBODY })).text
  const root = await commit(base)
  const sides = await Promise.all([ours, theirs].map((tree) => commit(tree, '-p', root)))
  const flags = ['--write-tree', '-z', '--name-only', '--no-messages']
  const { stdout, exitCode } = await git(['merge-tree', ...flags, ...sides], { okCodes: [1] })
  const [tree = '', ...named] = splitNul(stdout)
  // A file that meets a folder is moved aside, with its side's commit added to its name.
  const conflicts = [...new Set(named.map((path) => path.replace(/~[0-9a-f]{40,}$/, '') as BytePath))]
  // Some conflicts, such as a folder renamed two ways, belong to no file.
  return { tree, conflicts: exitCode === 1 && conflicts.length === 0 ? ['.' as BytePath] : conflicts }
}

/** A merge with no markers: a file that conflicts is as `theirs` has it. */
export async function mergeYielding(
  workspace: Trees,
  trees: Parameters<typeof mergeTrees>[1],
): Promise<string> {
  const merge = await mergeTrees(workspace.store, trees)
  const clashing = (await diffTrees(workspace.store.git, merge.tree, trees.theirs)).filter(({ path }) =>
    merge.conflicts.some((conflict) => path === conflict || path.startsWith(`${conflict}~`)),
  )
  return editTree(workspace, merge.tree, clashing)
}

const MARKED = /^<{7} [0-9a-f]{40,}.*\n((?:.*\r?\n)*?)={7}\r?\n((?:.*\r?\n)*?)>{7} [0-9a-f]{40,}/gm

export function clashesIn(text: string): Clash[] {
  return [...text.replaceAll('\r\n', '\n').matchAll(MARKED)].map(([, ours = '', theirs = '']) => ({
    ours,
    theirs,
  }))
}

export const conflictWith = (
  name: string,
  paths: BytePath[],
  fix = 'Update the session from its base, then try again.',
) =>
  new CoppiceError(
    'merge-conflict',
    `Nothing was changed: this conflicts with ${name} in ${listed(paths.map(displayPath))}. ${fix}`,
  )

/**
 * For a session that started from another's result, which has landed. Where it has changed that one's lines
 * again, its changes count from that result.
 */
export async function mergeOnTop(
  workspace: Trees,
  trees: Parameters<typeof mergeTrees>[1],
  result?: string,
): Promise<TreeMerge> {
  const merge = await mergeTrees(workspace.store, trees)
  if (!result || merge.conflicts.length === 0) return merge
  return mergeTrees(workspace.store, {
    ...trees,
    base: await takePaths(workspace, trees.base, result, merge.conflicts),
  })
}

/** That result, if it has landed or lands `alongside`. Accepted hunks alone may lack it without meaning to take it back. */
export function landedResultOf(
  log: SessionLog,
  id: string,
  alongside: string[],
  acceptedOnly?: boolean,
): string | undefined {
  const { builtOn } = log.get(id).workspace
  const hasLanded = builtOn && (alongside.includes(builtOn.id) || log.find(builtOn.id)?.workspace.merged)
  return hasLanded && !acceptedOnly ? builtOn.tree : undefined
}
