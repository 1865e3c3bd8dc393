// What would go with a session's folder that no commit holds, and that no install or build makes again.

import { existsSync, globSync, lstatSync } from 'node:fs'
import { readFile, rm, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { displayPath } from '../../base/git/byte-path.ts'
import { newId } from '../../base/store/ids.ts'
import type { SessionLog } from '../../base/store/session-log.ts'
import { findSubmoduleEdits } from '../../workspace/checkpoints/local-history.ts'
import type { Uncovered } from '../../workspace/checkpoints/scan.ts'
import type { TreesTransaction } from '../../workspace/checkpoints/transaction.ts'
import type { Workspace } from '../../workspace/checkpoints/workspace.ts'
import { runProgram } from '../../workspace/dependencies/copy.ts'
import { sharedFolders } from '../../workspace/dependencies/shared-folders.ts'
import { isDependencyFolder } from '../../workspace/worktrees/lacking.ts'
import { isRemakeable } from '../../workspace/worktrees/remakeable.ts'

/** What a package manager writes last. */
const INSTALL_MARKS = [
  '.{package-lock.json,modules.yaml,yarn-*}',
  'lib/*/site-packages/*.dist-info/RECORD',
  'autoload.php',
]
/** An install writes its files for a moment after that. */
const INSTALL_SLACK_MS = 2000

/** Whether a file in a dependency folder was written after its last install, as when a package is patched by hand. */
export async function wasEdited(log: SessionLog, workspace: Workspace, name: string): Promise<boolean> {
  const path = join(workspace.worktree.path, name).replace(/\/$/, '')
  const folder = sharedFolders(workspace).find((shared) => shared.path === path)?.upper ?? path
  const prepared = log.eventsOfType(workspace.sessionId, 'worktree.prepared').at(-1)?.at ?? 0
  // Bun leaves no mark in the folder.
  const marks = [
    ...globSync(INSTALL_MARKS, { cwd: folder }).map((mark) => join(folder, mark)),
    join(path, '../bun.lock'),
  ]
  const installs = marks.flatMap((mark) =>
    existsSync(mark) ? lstatSync(mark).mtimeMs + INSTALL_SLACK_MS : [],
  )
  // Something else has made it since, and there is no telling when that ended.
  if (!existsSync(folder) || (!installs[0] && lstatSync(folder).birthtimeMs > prepared)) return false
  // GNU's find and Apple's read a date differently, but both take a file's.
  const since = join(workspace.folders.state, `since-${newId()}`)
  const seconds = Math.ceil(Math.max(prepared, ...installs)) / 1000
  await writeFile(since, '')
  await using _removal = { [Symbol.asyncDispose]: () => rm(since) }
  await utimes(since, seconds, seconds)
  const caches = ['.cache', '.vite*', '.tmp', '.prisma', '__pycache__', '*.tsbuildinfo'].flatMap((cache) => [
    '-name',
    cache,
    '-prune',
    '-o',
  ])
  return Boolean(
    await runProgram('find', [folder, ...caches, '-type', 'f', '-newer', since, '-print', '-quit']).catch(
      () => 'unknown',
    ),
  )
}

async function isCopy(file: string, original: string, ...flags: string[]): Promise<boolean> {
  const [stats, theirs] = [file, original].map((path) => lstatSync(path, { throwIfNoEntry: false }))
  if (stats?.isDirectory() && theirs?.isDirectory())
    return runProgram('diff', ['-rq', '--no-dereference', ...flags, file, original]).then(
      () => true,
      () => false,
    )
  if (!stats?.isFile() || !theirs?.isFile() || stats.size !== theirs.size) return stats === undefined
  return (await readFile(file)).equals(await readFile(original))
}

/** `root` has the ignored files: the worktree, or what an archive has kept of it. */
export async function findIrreplaceable(
  transaction: TreesTransaction,
  uncovered: Uncovered[],
  { root, checkout, workspace }: { root: string; checkout: string; workspace?: Workspace },
): Promise<string[]> {
  const lost = (await findSubmoduleEdits(transaction, uncovered)).map(({ path }) => displayPath(path))
  const { log, trees } = transaction
  async function isLost(name: string, reason: Uncovered['reason']) {
    const [own, theirs] = [join(root, name), join(checkout, name)]
    // The files that it was filled with went with the lost checkpoints, so its edits may be unlisted.
    if (reason === 'submodule')
      return (
        log.get(trees.sessionId).workspace.checkpointsFrom && !(await isCopy(own, theirs, '--exclude=.git'))
      )
    if (reason !== 'ignored') return true
    if (!isRemakeable(name)) return !(await isCopy(own, theirs))
    return workspace && isDependencyFolder(name) && wasEdited(log, workspace, name)
  }
  for (const { path, reason } of uncovered)
    if (await isLost(displayPath(path), reason)) lost.push(displayPath(path))
  return lost
}
