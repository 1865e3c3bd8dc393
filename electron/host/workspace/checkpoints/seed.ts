// Uncommitted work that a new session starts with. It is taken when the task is given, however long that then queues.

import type { Seed } from '#shared/worktree.ts'
import { type BytePath, displayPath, splitNul } from '../../base/git/byte-path.ts'
import { diffTrees, type TreeChange } from '../../base/git/trees.ts'
import type { KnownRepository } from '../../base/store/repository-table.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import { filesOf, type Records } from './checkpoints.ts'
import { updateIndex } from './scan.ts'
import { looksSecret } from './secrets-on-disk.ts'
import { storeGit } from './store.ts'
import { transact } from './transaction.ts'
import { type Trees, type Workspace, withScratchIndex, writeTree } from './workspace.ts'
import { planWrites, writeFiles } from './write-files.ts'

export async function seedFromCheckout(trees: Trees, repository: KnownRepository): Promise<Seed | undefined> {
  const flags = ['--porcelain=v1', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=all']
  const lines = splitNul((await checkoutGit(repository)(['status', ...flags])).stdout).filter(
    (line) => !line.endsWith('/'),
  )
  if (lines.length === 0) return undefined
  const isDeletion = (line: string) => /^(D |[^U]D)/.test(line)
  const pathsOf = (some: string[]) => some.map((line) => line.slice(3) as BytePath)
  const secrets = new Set<BytePath>()
  for (const path of pathsOf(lines.filter((line) => line.startsWith('??'))))
    if (await looksSecret(repository.path, path)) secrets.add(path)
  const tree = await withScratchIndex(trees, async (bind) => {
    const git = bind(storeGit(trees.store.path, repository.path))
    await updateIndex(
      git,
      pathsOf(lines.filter((line) => !isDeletion(line))).filter((path) => !secrets.has(path)),
      [],
    )
    return writeTree(git)
  })
  return { tree, deleted: pathsOf(lines.filter(isDeletion)), secrets: [...secrets].map(displayPath) }
}

/** For a session that starts at the other's `head`, or at its `base`. */
export function seedFromSession(
  records: Records,
  source: Workspace,
  from: 'head' | 'base' = 'head',
): Promise<Seed> {
  return transact(records, source, async (transaction) => {
    const { rawTree, canonicalTree, head } = await transaction.read()
    const changesFrom = (tree: string) => diffTrees(source.store.git, tree, canonicalTree)
    return {
      tree: rawTree,
      deleted: (await changesFrom(from === 'head' ? head : filesOf(records.log, source).baseTree))
        .filter(({ after }) => !after)
        .map(({ path }) => path),
      pending: (await changesFrom(filesOf(records.log, source).acceptedTree)).map(({ path }) => path),
    }
  })
}

export const CARRIED = 'Uncommitted changes carried over'

/** The user's part counts as their own edit, so no reject removes it. What they had not reviewed is still to review. */
export function plantSeed(records: Records, workspace: Workspace, seed: Seed): Promise<void> {
  return transact(records, workspace, async (transaction) => {
    const { rawTree } = await transaction.read()
    const [deleted, pending] = [new Set(seed.deleted), new Set(seed.pending)]
    const changes = (await diffTrees(workspace.store.git, rawTree, seed.tree)).filter(
      ({ path, after }) => after || deleted.has(path),
    )
    const { user = [], agent = [] } = Object.groupBy(changes, ({ path }) =>
      pending.has(path) ? 'agent' : 'user',
    )
    const plant = (some: TreeChange[]) => async () =>
      writeFiles(workspace, (await planWrites(workspace, some, [])).changes, 'raw')
    await transaction.write({ by: 'user', label: CARRIED }, plant(user))
    if (agent[0])
      await transaction.write({ by: 'agent', label: "Another session's unreviewed work" }, plant(agent))
    records.log.append(workspace.sessionId, { type: 'worktree.seeded' })
  })
}
