import { lstatSync } from 'node:fs'
import { type BytePath, onDisk } from '../base/git/byte-path.ts'
import { withEnvironment } from '../base/git/run.ts'
import { diffTrees } from '../base/git/trees.ts'
import type { KnownRepository } from '../base/store/repository-table.ts'
import { hasRealAncestors, updateIndex } from '../workspace/checkpoints/scan.ts'
import { storeGit } from '../workspace/checkpoints/store.ts'
import {
  editTree,
  type FileTools,
  type Trees,
  withScratchIndex,
  writeTree,
} from '../workspace/checkpoints/workspace.ts'
import { openCheckout } from '../workspace/worktrees/worktree.ts'
/** A session's tools, turned to the user's checkout. */
export async function toolsOnCheckout(trees: Trees, repository: KnownRepository) {
  const worktree = await openCheckout(repository, '', 'write')
  const { store } = trees
  return {
    ...trees,
    worktree,
    raw: storeGit(store.path, repository.path),
    converting: withEnvironment(worktree.git, store.objectEnvironment),
  }
}

export const emptyTreeOf = ({ store }: Trees) => store.objects.write('tree', Buffer.alloc(0))

/** A tree of just those `paths` that are files there, as their bytes or as git would commit them. */
export async function readFiles(
  tools: FileTools,
  paths: BytePath[],
  form: 'raw' | 'canonical',
): Promise<string> {
  const root = tools.worktree.path
  const present: BytePath[] = []
  for (const path of paths)
    if (
      (await hasRealAncestors(root, path)) &&
      lstatSync(onDisk(root, path), { throwIfNoEntry: false })?.isDirectory() === false
    )
      present.push(path)
  return withScratchIndex(tools, async (bind) => {
    await updateIndex(bind(form === 'raw' ? tools.raw : tools.converting), present, [])
    return writeTree(bind(tools.store.own))
  })
}

/** `tree`, with `paths` as `source` has them. */
export async function takePaths(
  trees: Trees,
  tree: string,
  source: string,
  paths: BytePath[],
): Promise<string> {
  const wanted = new Set(paths)
  return editTree(
    trees,
    tree,
    (await diffTrees(trees.store.git, tree, source)).filter(({ path }) => wanted.has(path)),
  )
}

export const pathsBetween = async ({ store }: Trees, from: string, to: string) =>
  (await diffTrees(store.git, from, to)).map(({ path }) => path)
