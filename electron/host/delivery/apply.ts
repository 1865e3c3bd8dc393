import { existsSync } from 'node:fs'
import type { Selection } from '#shared/contract/delivery.ts'
import { CoppiceError } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { type BytePath, displayPath, joinNul, onDisk, splitNul } from '../base/git/byte-path.ts'
import { treeOf } from '../base/git/refs.ts'
import { createGit, GitError } from '../base/git/run.ts'
import { diffTrees } from '../base/git/trees.ts'
import { allCheckpoints } from '../workspace/checkpoints/checkpoints.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import { forkTreeOf } from './base-branch.ts'
import { pathsBetween, readFiles, takePaths, toolsOnCheckout } from './checkout-files.ts'
import { clearDelivery } from './deliver.ts'
import { conflictWith, mergeTrees } from './merge-trees.ts'
import type { Destination } from './plan.ts'
import { type DeliveryContext, nothingToDeliver } from './readiness.ts'

export const CHECKOUT: Destination = { kind: 'checkout', name: 'your checkout' }

/** Leaves the changes in the user's checkout, uncommitted and unstaged, beside their own. Returns the paths. */
export async function applyToCheckout(context: DeliveryContext, selection: Selection): Promise<string[]> {
  const { id, acceptedOnly } = selection
  const { workspace, files, tree: theirs } = await clearDelivery(context, selection, CHECKOUT)
  const git = checkoutGit(workspace.worktree.repository)
  const ours = await treeOf(git, 'HEAD')
  const base = await forkTreeOf(git, context.log.get(id), 'HEAD')
  const { tree, conflicts } = await mergeTrees(workspace.store, { base, ours, theirs })
  const { appliedTree } = context.log.get(id).workspace
  async function applyFirst() {
    if (conflicts.length > 0) throw conflictWith('the commit that you have checked out', conflicts)
    if (tree === ours) throw nothingToDeliver(acceptedOnly, 'apply')
    return patch(workspace, ours, tree).catch((error) => {
      // The checkout may still have the uncommitted changes that the session started with.
      const start = allCheckpoints(context.log, workspace.sessionId).find(
        ({ kind }) => kind === 'message',
      )?.files
      if (start?.baseTree !== files.baseTree || [start.baseTree, theirs].includes(start.canonicalTree))
        throw error
      return patch(workspace, start.canonicalTree, theirs)
    })
  }
  const paths = await (appliedTree
    ? applyAgain(workspace, { base, head: ours, applied: appliedTree, theirs })
    : applyFirst())
  context.log.append(id, { type: 'checkout.applied', tree: theirs })
  return paths
}

/** Brings what was `applied` up to date, whether the user has since edited it, committed it or taken it out. */
async function applyAgain(
  workspace: Workspace,
  { base, head, applied, theirs }: Record<'base' | 'head' | 'applied' | 'theirs', string>,
): Promise<string[]> {
  const tools = await toolsOnCheckout(workspace, workspace.worktree.repository)
  const paths = [
    ...new Set([...(await pathsBetween(tools, base, applied)), ...(await pathsBetween(tools, base, theirs))]),
  ]
  await checkOutSkipped(tools.worktree.path, paths)
  const onDiskNow = await takePaths(tools, head, await readFiles(tools, paths, 'canonical'), paths)
  const changed = new Set([
    ...(await pathsBetween(tools, head, onDiskNow)),
    ...(await pathsBetween(tools, base, head)),
  ])
  const stillThere = await takePaths(
    tools,
    base,
    applied,
    paths.filter((path) => changed.has(path)),
  )
  const { tree, conflicts } = await mergeTrees(workspace.store, { base: stillThere, ours: onDiskNow, theirs })
  if (conflicts[0]) throw meetsUncommitted(conflicts.map(displayPath))
  return tree === onDiskNow ? [] : patch(workspace, onDiskNow, tree)
}

const meetsUncommitted = (paths: string[], detail?: string) =>
  new CoppiceError(
    'uncommitted-work',
    `Nothing was applied: it meets your uncommitted work in ${listed(paths)}. Commit or stash that, then try again.`,
    detail,
  )

async function patch({ store, worktree }: Workspace, from: string, to: string): Promise<string[]> {
  const { stdout: input } = await store.git(['diff-tree', '-r', '-p', '--binary', '--full-index', from, to])
  const changed = (await diffTrees(store.git, from, to)).map(({ path }) => path)
  await checkOutSkipped(worktree.repository.path, changed)
  try {
    await createGit({ cwd: worktree.repository.path })(
      ['apply', '--whitespace=nowarn', '--no-ignore-whitespace'],
      { input },
    )
  } catch (error) {
    if (!(error instanceof GitError)) throw error
    const paths = new Set(
      [...error.output.matchAll(/^error: (?:patch failed: )?(.+?):(?:\d+$| )/gm)].map(
        ([, path = '']) => path,
      ),
    )
    throw meetsUncommitted([...paths], error.output)
  }
  return changed.map(displayPath)
}

/** A sparse checkout leaves files out, and a patch needs those that it changes. */
async function checkOutSkipped(checkout: string, paths: BytePath[]): Promise<void> {
  const git = createGit({ cwd: checkout, config: { 'core.hooksPath': '/dev/null' } })
  const entries = new Set<string>(splitNul((await git(['ls-files', '-t', '-z'])).stdout))
  const skipped = paths.filter((path) => entries.has(`S ${path}`) && !existsSync(onDisk(checkout, path)))
  if (skipped.length === 0) return
  const input = joinNul(skipped)
  await git(['update-index', '--no-skip-worktree', '-z', '--stdin'], { input })
  await git(['checkout-index', '--index', '-z', '--stdin'], { input })
}
