// Uncommitted work that a new session starts with. It is taken when the task is given, however long that then queues.
import type { Seed } from '#shared/worktree.ts'
import { type BytePath, splitNul } from '../git/byte-path.ts'
import { diffTrees } from '../git/trees.ts'
import type { KnownRepository } from '../store/repository-table.ts'
import { checkoutGit } from '../worktrees/repositories.ts'
import type { Records } from './checkpoints.ts'
import { settle, writeAs } from './record.ts'
import { updateIndex } from './scan.ts'
import { storeGit } from './store.ts'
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
  const tree = await withScratchIndex(trees, async (bind) => {
    const git = bind(storeGit(trees.store.path, repository.path))
    await updateIndex(git, pathsOf(lines.filter((line) => !isDeletion(line))), [])
    return writeTree(git)
  })
  return { tree, deleted: pathsOf(lines.filter(isDeletion)) }
}

export function seedFromSession(records: Records, source: Workspace): Promise<Seed> {
  return source.exclusive(async () => {
    const { rawTree, canonicalTree, head } = await settle(records, source)
    const changes = await diffTrees(source.store.git, head, canonicalTree)
    return { tree: rawTree, deleted: changes.filter(({ after }) => !after).map(({ path }) => path) }
  })
}

/** The seed counts as the user's own edit, so no reject removes it. */
export function plantSeed(records: Records, workspace: Workspace, seed: Seed): Promise<void> {
  return workspace.exclusive(async () => {
    const { rawTree } = await settle(records, workspace)
    const deleted = new Set(seed.deleted)
    const changes = (await diffTrees(workspace.store.git, rawTree, seed.tree)).filter(
      ({ path, after }) => after || deleted.has(path),
    )
    await writeAs(records, workspace, { by: 'user', label: 'Uncommitted changes carried over' }, async () =>
      writeFiles(workspace, (await planWrites(workspace, changes, [])).changes, 'raw'),
    )
    records.log.append(workspace.sessionId, { type: 'worktree.seeded' })
  })
}
