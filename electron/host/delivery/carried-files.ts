// A session may have started with the checkout's uncommitted changes. Git would refuse to merge over them, though
// the merge has them.
import { lstat, readFile, rm, writeFile } from 'node:fs/promises'
import { type BytePath, joinNul, onDisk, splitNul } from '../base/git/byte-path.ts'
import { createGit } from '../base/git/run.ts'
import { diffTrees, isRegularFile, readBlob } from '../base/git/trees.ts'
import type { SessionLog } from '../base/store/session-log.ts'
import { allCheckpoints } from '../workspace/checkpoints/checkpoints.ts'
import { CARRIED } from '../workspace/checkpoints/seed.ts'
import type { Workspace } from '../workspace/checkpoints/workspace.ts'

export interface CarriedFile {
  path: BytePath
  content: Buffer
}

/** Those that the checkout still has byte for byte, so that nothing is lost when the merge replaces them. */
export async function findCarried(
  log: SessionLog,
  { sessionId, store, worktree }: Workspace,
): Promise<CarriedFile[]> {
  const step = allCheckpoints(log, sessionId).find(({ label }) => label === CARRIED)
  const carried: CarriedFile[] = []
  for (const { path, after } of step?.change
    ? await diffTrees(store.git, step.change.rawTree, step.files.rawTree)
    : []) {
    const file = onDisk(worktree.repository.path, path)
    if (!after || !isRegularFile(after) || !(await lstat(file).catch(() => undefined))?.isFile()) continue
    const content = await readFile(file)
    if (content.equals(await readBlob(store.git, after.oid))) carried.push({ path, content })
  }
  return carried
}

/** Gives the carried files the merge's content ahead of `merge`, and puts them back if that fails. */
export async function mergingOver(
  checkout: string,
  carried: CarriedFile[],
  move: { from: string; to: string },
  merge: () => Promise<unknown>,
): Promise<void> {
  const git = createGit({
    cwd: checkout,
    config: { 'core.hooksPath': '/dev/null' },
    env: { GIT_LITERAL_PATHSPECS: '1' },
  })
  const list = async (...args: string[]) => new Set(carried[0] ? splitNul((await git(args)).stdout) : [])
  const names = ['--name-only', '--no-renames', '-z']
  const [landing, staged, unstaged] = await Promise.all([
    list('diff-tree', '-r', '--diff-filter=AM', ...names, move.from, move.to),
    list('diff', '--cached', ...names),
    list('diff', ...names),
  ])
  // A version that is only in the index was not carried over.
  const files = carried.filter(({ path }) => landing.has(path) && !(staged.has(path) && unstaged.has(path)))
  if (!files[0]) return void (await merge())
  const onPaths = (args: string[], some: CarriedFile[]) =>
    some[0] &&
    git([...args, '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: joinNul(some.map(({ path }) => path)),
    })
  const modes = await Promise.all(files.map(async ({ path }) => (await lstat(onDisk(checkout, path))).mode))
  try {
    await onPaths(['checkout', '--quiet', move.to], files)
    await merge()
  } catch (error) {
    for (const [index, { path, content }] of files.entries()) {
      await rm(onDisk(checkout, path), { force: true })
      await writeFile(onDisk(checkout, path), content, { mode: modes[index] })
    }
    await onPaths(['reset', '--quiet'], files)
    await onPaths(
      ['add', '--force'],
      files.filter(({ path }) => staged.has(path)),
    )
    throw error
  }
}
